use super::{Generator, readback::Counters, step::Step};
use crate::{Error, Report, Result};

/// Work that is checked, compiled and bound, to be recorded any number of times.
#[derive(Debug)]
pub struct Job {
    generator: Generator,
    dispatches: Vec<Dispatch>,
    counters: Counters,
}

#[derive(Debug)]
pub(super) struct Dispatch {
    pub pipeline: wgpu::ComputePipeline,
    pub bind_group: wgpu::BindGroup,
    pub workgroups: [u32; 2],
}

impl Job {
    pub(super) fn new(generator: &Generator, steps: &[Step], counters: Counters) -> Result<Self> {
        let windows = || steps.iter().flat_map(|step| &step.windows).filter(|window| window.buffer.is_some());
        for output in windows().filter(|window| window.is_written) {
            let mut neighbours = windows().filter(|input| !input.is_written && input.buffer == output.buffer);
            neighbours.try_for_each(|input| output.elements.check_apart_from(&input.elements))?;
        }
        let busy = steps.iter().filter(|step| step.workgroups[0] > 0);
        let dispatches = busy.map(|step| generator.dispatch(step)).collect::<Result<_, Error>>()?;
        Ok(Self { generator: generator.clone(), dispatches, counters })
    }

    /// Adds the job to `pass`. It allocates, submits and reads back nothing.
    ///
    /// The pass's pipeline and bind group 0 are left changed.
    pub fn record(&self, pass: &mut wgpu::ComputePass<'_>) {
        for Dispatch { pipeline, bind_group, workgroups: [x, y] } in &self.dispatches {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, bind_group, &[]);
            pass.dispatch_workgroups(*x, *y, 1);
        }
    }

    /// Submits the job by itself, waits for it, and returns its report.
    ///
    /// # Errors
    /// If the device is lost.
    pub async fn run(&self, queue: &wgpu::Queue) -> Result<Report> {
        let mut encoder = self.generator.device.create_command_encoder(&Default::default());
        self.counters.clear(&mut encoder);
        self.record(&mut encoder.begin_compute_pass(&Default::default()));
        queue.submit([encoder.finish()]);
        self.counters.read(&self.generator, queue).await
    }

    /// [`run`](Self::run), blocking.
    ///
    /// # Errors
    /// If the device is lost.
    #[cfg(not(target_family = "wasm"))]
    pub fn run_blocking(&self, queue: &wgpu::Queue) -> Result<Report> {
        pollster::block_on(self.run(queue))
    }
}
