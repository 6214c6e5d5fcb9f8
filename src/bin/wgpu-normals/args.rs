use std::path::PathBuf;

use clap::{Parser, Subcommand, ValueEnum};
use glam::Vec3;
use wgpu_normals::{Options, Weight, Winding};

use crate::backend::Choice;

/// Adds vertex normals to a PLY file, and changes nothing else in it.
#[derive(Parser)]
#[command(
    version,
    args_conflicts_with_subcommands = true,
    subcommand_negates_reqs = true,
    arg_required_else_help = true
)]
pub struct Args {
    #[command(subcommand)]
    pub command: Option<Command>,

    /// The mesh to read
    #[arg(required = true)]
    pub input: Option<PathBuf>,

    /// The file to write
    #[arg(short, long, required = true)]
    pub output: Option<PathBuf>,

    /// Replace existing normals, as --weight and --flip also do
    #[arg(long)]
    recompute: bool,

    /// How much a face counts at its corners [default: area]
    #[arg(long, ignore_case = true)]
    weight: Option<WeightName>,

    /// The faces are clockwise; their winding is left as it is
    #[arg(long)]
    flip: bool,

    /// The direction for a vertex with no usable face
    #[arg(long, value_name = "X,Y,Z", default_value = "0,1,0", value_parser = direction, allow_hyphen_values = true)]
    fallback: [f32; 3],

    /// Where to compute
    #[arg(long, default_value = "auto", ignore_case = true)]
    pub backend: Choice,

    /// Also draw a lit picture of the result
    #[arg(long, value_name = "FILE.png", value_parser = png_path)]
    pub preview: Option<PathBuf>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Deform a terrain on the GPU, validate its normals against the CPU, and draw it
    Demo {
        /// The picture to write
        #[arg(short, long, value_name = "FILE.png", value_parser = png_path, default_value = "demo.png")]
        output: PathBuf,
    },
}

#[derive(Clone, Copy, ValueEnum)]
enum WeightName {
    Area,
    Angle,
    Equal,
}

impl Args {
    pub fn options(&self) -> Options {
        let weight = match self.weight {
            None | Some(WeightName::Area) => Weight::Area,
            Some(WeightName::Angle) => Weight::Angle,
            Some(WeightName::Equal) => Weight::Equal,
        };
        let winding = if self.flip { Winding::Clockwise } else { Winding::CounterClockwise };
        Options::default().weight(weight).winding(winding).fallback(self.fallback)
    }

    pub fn replaces_normals(&self) -> bool {
        self.recompute || self.weight.is_some() || self.flip
    }
}

/// A unit vector, or zero.
fn direction(text: &str) -> Result<[f32; 3], String> {
    let numbers: Option<Vec<f32>> = text.split(',').map(|number| number.trim().parse().ok()).collect();
    let vector = numbers.and_then(|numbers| <[f32; 3]>::try_from(numbers).ok()).map(Vec3::from);
    let vector = vector.filter(|vector| vector.is_finite()).ok_or("expected three finite numbers, such as 0,0,1")?;
    Ok(vector.as_dvec3().normalize_or_zero().as_vec3().into())
}

/// Refusing other names keeps a slip on the command line from drawing over a mesh.
fn png_path(text: &str) -> Result<PathBuf, &'static str> {
    text.to_ascii_lowercase().ends_with(".png").then(|| text.into()).ok_or("the picture's name must end in .png")
}
