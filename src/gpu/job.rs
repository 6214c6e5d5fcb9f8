use super::wgpu;
use super::{
    Attribute, Generator, Plan,
    heightfield::Regions,
    readback::Counters,
    step::{Step, Window, Workgroups},
};
use crate::{Dirty, Error, Region, Report, Result};

/// Work that is checked, compiled and bound, to be recorded any number of times.
pub struct Job {
    generator: Generator,
    steps: Vec<Step>,
    dispatches: Vec<Dispatch>,
    kind: Kind,
    pub(super) counters: Counters,
}

/// How a job can be narrowed to a part of its output.
#[derive(Clone)]
pub(super) enum Kind {
    Whole,
    Planned(Plan),
    Heightfield(Regions),
}

pub(super) struct Dispatch {
    pub pipeline: wgpu::ComputePipeline,
    pub bind_group: wgpu::BindGroup,
    pub workgroups: Workgroups,
}

impl Dispatch {
    pub fn record(&self, pass: &mut wgpu::ComputePass<'_>, dynamic_offsets: &[u32], workgroups: &Workgroups) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bind_group, dynamic_offsets);
        match *workgroups {
            Workgroups::Fixed([x, y]) => pass.dispatch_workgroups(x, y, 1),
            Workgroups::Indirect(ref buffer, offset) => pass.dispatch_workgroups_indirect(buffer, offset),
        }
    }
}

impl Job {
    pub(super) fn new(generator: &Generator, steps: Vec<Step>, kind: Kind, counters: Counters) -> Result<Self> {
        let windows = || steps.iter().flat_map(|step| &step.windows).filter(|window| window.buffer.is_some());
        for output in windows().filter(|window| window.is_written) {
            let mut neighbours = windows().filter(|input| !input.is_written && input.buffer == output.buffer);
            neighbours.try_for_each(|input| output.elements.check_apart_from(&input.elements))?;
        }
        let busy = steps.iter().filter(|step| !matches!(step.workgroups, Workgroups::Fixed([0, _])));
        let dispatches = busy.map(|step| generator.dispatch(step)).collect::<Result<_, Error>>()?;
        Ok(Self { generator: generator.clone(), steps, dispatches, kind, counters })
    }

    /// Adds the job to `pass`. It allocates, submits and reads back nothing.
    ///
    /// The pass's pipeline and bind group 0 are left changed.
    pub fn record(&self, pass: &mut wgpu::ComputePass<'_>) {
        for dispatch in &self.dispatches {
            match &self.kind {
                Kind::Heightfield(regions) => regions.record(dispatch, pass, &regions.field.whole()),
                _ => dispatch.record(pass, &[], &dispatch.workgroups),
            }
        }
    }

    /// Adds the dispatches with the given numbers.
    pub(super) fn record_some(&self, pass: &mut wgpu::ComputePass<'_>, numbers: impl Iterator<Item = usize>) {
        numbers
            .map(|number| &self.dispatches[number])
            .for_each(|dispatch| dispatch.record(pass, &[], &dispatch.workgroups));
    }

    /// Adds to `pass` only the normals of a heightfield that the heights in `region` affect: those
    /// in it, and one more all round. Any number of regions can share a submit.
    ///
    /// # Errors
    /// If the region is outside the field, or this is not a heightfield's job.
    pub fn record_region(&self, pass: &mut wgpu::ComputePass<'_>, region: &Region) -> Result<()> {
        let Kind::Heightfield(regions) = &self.kind else {
            return Err(Error::Invalid { what: "a job that records a region", requirement: "a heightfield's" });
        };
        regions.record(&self.dispatches[0], pass, &regions.field.affected_by(region)?);
        Ok(())
    }

    /// A job that redoes only the `dirty` blocks of this planned one, in one dispatch. Keep it for
    /// as long as the same vertices move.
    ///
    /// # Errors
    /// If this job has no plan, or `dirty` is from another.
    pub fn only(&self, dirty: &Dirty) -> Result<Self> {
        let Kind::Planned(plan) = &self.kind else {
            return Err(Error::Invalid { what: "a job that redoes dirty blocks", requirement: "built on a plan" });
        };
        let step = plan.narrowed(&self.generator, self.steps[0].clone(), dirty)?;
        Self::new(&self.generator, vec![step], self.kind.clone(), self.counters.clone())
    }

    /// The same job on other positions (or heights) and another output, for ping-pong buffers. The
    /// two share their plan and scratch, and the formats stay as they were. So do other inputs, such
    /// as texture coordinates, which [`rebind_buffer`](Self::rebind_buffer) can move.
    ///
    /// # Errors
    /// If the new attributes fail the checks that the first ones passed, or the job uses a texture.
    pub fn rebind(&self, input: impl Into<Attribute>, output: impl Into<Attribute>) -> Result<Self> {
        Error::require(self.steps.iter().all(|step| step.textures.is_empty()), "a job to rebind", "on buffers only")?;
        let (input, output) = (input.into(), output.into());
        self.with_windows(|window| match window.elements.what {
            "positions" | "heights" => input.window_like(window),
            "output" => output.window_like(window),
            _ => Ok(window.clone()),
        })
    }

    /// The same job with all that it finds in `old` at the same offsets in `new`, for a slab that
    /// has grown.
    ///
    /// # Errors
    /// If `new` lacks `STORAGE` or is too small.
    pub fn rebind_buffer(&self, old: &wgpu::Buffer, new: &wgpu::Buffer) -> Result<Self> {
        self.with_windows(|window| {
            let buffer = if window.buffer.as_ref() == Some(old) {
                Window::new(new, window.elements)?.buffer
            } else {
                window.buffer.clone()
            };
            Ok(Window { buffer, ..window.clone() })
        })
    }

    fn with_windows(&self, replace: impl Fn(&Window) -> Result<Window>) -> Result<Self> {
        let mut steps = self.steps.clone();
        for window in steps.iter_mut().flat_map(|step| &mut step.windows) {
            *window = replace(window)?;
        }
        Self::new(&self.generator, steps, self.kind.clone(), self.counters.clone())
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

impl std::fmt::Debug for Job {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Job")?;
        f.debug_list().entries(self.steps.iter().map(|step| step.label)).finish()
    }
}
