use anyhow::{Context, Result};
use clap::ValueEnum;
use wgpu_normals::{Geometry, Options, Report, cpu, gpu::Gpu};

#[derive(Clone, Copy, ValueEnum)]
pub enum Choice {
    /// The faster from end to end. For a file that is the CPU: a GPU takes longer to start
    Auto,
    /// All cores
    Cpu,
    /// The fastest adapter, even a software one
    Gpu,
}

pub enum Backend {
    Cpu,
    Gpu(Box<Gpu>),
}

impl Backend {
    pub fn open(choice: Choice) -> Result<Self> {
        Ok(match choice {
            Choice::Auto | Choice::Cpu => Self::Cpu,
            Choice::Gpu => Self::Gpu(Box::new(Gpu::open_blocking().context("--backend gpu")?)),
        })
    }

    pub fn normals_into(
        &self,
        geometry: &Geometry<'_>,
        normals: &mut [[f32; 3]],
        options: &Options,
    ) -> wgpu_normals::Result<Report> {
        match self {
            Self::Cpu => cpu::normals_into(geometry, normals, options),
            Self::Gpu(gpu) => gpu.normals_into_blocking(geometry, normals, options),
        }
    }

    pub fn name(&self) -> String {
        match self {
            Self::Cpu => "the CPU".into(),
            Self::Gpu(gpu) => describe(gpu),
        }
    }
}

pub fn describe(gpu: &Gpu) -> String {
    let info = gpu.adapter_info();
    let kind = if info.device_type == wgpu::DeviceType::Cpu { "a software driver, not a real GPU" } else { "GPU" };
    format!("{} ({}, {kind})", info.name, info.backend)
}
