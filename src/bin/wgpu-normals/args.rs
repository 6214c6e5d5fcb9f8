use std::path::PathBuf;

use clap::{
    ArgGroup, CommandFactory, Parser, Subcommand, ValueEnum,
    builder::{PathBufValueParser, TypedValueParser},
    error::ErrorKind,
};
use glam::Vec3;
use wgpu_normals::{
    Options, Weight, Winding,
    formats::{Settings, Tangents, Tolerance},
};

use crate::backend::Choice;

const EXAMPLES: &str = "Examples:
  wgpu-normals scan.ply -o lit.ply --preview lit.png    add the normals that are missing, and look
  wgpu-normals part.stl -o part.glb                     smooth a CAD part, with its sharp edges kept
  wgpu-normals hero.glb --in-place --tangents --outline
  wgpu-normals models/ -o lit/ --crease 40              a folder, mirrored
  wgpu-normals tiles/ -o lit/ --weld-across             a scan in tiles, with no seams
  wgpu-normals check models/";

/// Adds vertex normals to PLY, OBJ, STL, glTF, GLB and .tmesh files, and changes nothing else in them.
///
/// Existing normals are kept unless --recompute, --weight, --weld, --weld-across, --crease or --flip is given.
/// Those that are zero or NaN count as missing.
#[derive(Parser)]
#[command(version, after_help = EXAMPLES, args_conflicts_with_subcommands = true, subcommand_negates_reqs = true, arg_required_else_help = true)]
#[command(group = ArgGroup::new("destination").required(true))]
pub struct Args {
    #[command(subcommand)]
    pub command: Option<Command>,

    /// Meshes, or folders to search for them
    #[arg(required = true, value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,

    /// The file to write, or the folder for several inputs
    #[arg(short, long, group = "destination", value_parser = PathBufValueParser::new().try_map(output_path))]
    pub output: Option<PathBuf>,

    /// Replace each input
    #[arg(long, group = "destination")]
    in_place: bool,

    /// Replace existing normals, and refresh existing tangents
    #[arg(long)]
    recompute: bool,

    /// How much a face counts at its corners [default: area]
    #[arg(long, ignore_case = true)]
    weight: Option<WeightName>,

    /// Smooth across vertices at one position [default tolerance: 2^-22 of the mesh's extent]
    #[arg(long, value_name = "TOLERANCE", require_equals = true, value_parser = tolerance)]
    weld: Option<Option<f64>>,

    /// The inputs are tiles of one surface: weld, and smooth across their borders too
    #[arg(long)]
    pub weld_across: bool,

    /// Weld, then keep edges sharper than this hard; 0 is flat
    #[arg(long, value_name = "DEGREES", value_parser = degrees, allow_negative_numbers = true)]
    crease: Option<f32>,

    /// The faces are clockwise; their winding is left as it is
    #[arg(long)]
    flip: bool,

    /// Write tangents [default: mikktspace for glTF, fast for .tmesh]
    #[arg(long, value_name = "METHOD", require_equals = true, ignore_case = true)]
    tangents: Option<Option<TangentsName>>,

    /// glTF: write angle-weighted _OUTLINE_NORMAL, on unlit materials too
    #[arg(long)]
    outline: bool,

    /// The direction for a vertex with no usable face
    #[arg(long, value_name = "X,Y,Z", default_value = "0,1,0", value_parser = direction, allow_hyphen_values = true)]
    fallback: [f32; 3],

    /// Where to compute
    #[arg(long, default_value = "auto", ignore_case = true)]
    pub backend: Choice,

    /// Also draw a lit picture of the result
    #[arg(long, value_name = "FILE.png", value_parser = png_path)]
    pub preview: Option<PathBuf>,

    /// Print the report as JSON, for scripts
    #[arg(long)]
    pub json: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Audit stored normals, winding and degenerate faces; exit with 1 on faults
    Check {
        /// Meshes, or folders to search for them
        #[arg(required = true, value_name = "INPUT")]
        inputs: Vec<PathBuf>,

        /// Print the report as JSON, for scripts
        #[arg(long)]
        json: bool,
    },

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

#[derive(Clone, Copy, ValueEnum)]
enum TangentsName {
    Mikktspace,
    Fast,
}

impl Args {
    /// Exits if the options are wrong. In `--weld 0.01` the number would be an input, and the weld the default one.
    pub fn parse_checked() -> Self {
        // Windows shells leave `*.obj` for the program to expand.
        let args = Self::parse_from(wild::args_os());
        for word in args.inputs.iter().filter(|input| !input.exists()).filter_map(|input| input.to_str()) {
            let option = match (args.weld, args.tangents) {
                (Some(None), _) if tolerance(word).is_ok() => "--weld",
                (_, Some(None)) if TangentsName::from_str(word, true).is_ok() => "--tangents",
                _ => continue,
            };
            let message = format!("there is no file named {word}; for the option's value, write {option}={word}");
            Self::command().error(ErrorKind::NoEquals, message).exit();
        }
        args
    }

    pub fn settings(&self) -> Settings {
        let weight = match self.weight {
            None | Some(WeightName::Area) => Weight::Area,
            Some(WeightName::Angle) => Weight::Angle,
            Some(WeightName::Equal) => Weight::Equal,
        };
        let winding = if self.flip { Winding::Clockwise } else { Winding::CounterClockwise };
        let mut settings = Settings::default();
        settings.options = Options::default().weight(weight).winding(winding).fallback(self.fallback);
        settings.recompute = self.recompute || self.weight.is_some();
        settings.weld = self.weld.map(|tolerance| tolerance.map_or(Tolerance::Relative, Tolerance::Absolute));
        settings.crease = self.crease.map(f32::to_radians);
        settings.tangents = self.tangents.map(|name| match name {
            None => Tangents::Usual,
            Some(TangentsName::Mikktspace) => Tangents::MikkTSpace,
            Some(TangentsName::Fast) => Tangents::Fast,
        });
        settings.outline = self.outline;
        settings
    }
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    text.trim()
        .parse()
        .ok()
        .filter(|value| (0.0..f64::INFINITY).contains(value))
        .ok_or("expected a distance, such as 0.001")
}

fn degrees(text: &str) -> Result<f32, &'static str> {
    text.trim().parse().ok().filter(|value| (0.0..=180.0).contains(value)).ok_or("expected an angle from 0 to 180")
}

/// A unit vector, or zero.
fn direction(text: &str) -> Result<[f32; 3], String> {
    let numbers: Option<Vec<f32>> = text.split(',').map(|number| number.trim().parse().ok()).collect();
    let vector = numbers.and_then(|numbers| <[f32; 3]>::try_from(numbers).ok()).map(Vec3::from);
    let vector = vector.filter(|vector| vector.is_finite()).ok_or("expected three finite numbers, such as 0,0,1")?;
    Ok(vector.as_dvec3().normalize_or_zero().as_vec3().into())
}

fn output_path(path: PathBuf) -> Result<PathBuf, &'static str> {
    match path.to_str() {
        Some("-") if cfg!(unix) => Ok("/dev/stdout".into()),
        Some("-") => Err("this system has no name for standard output; name a file"),
        _ => Ok(path),
    }
}

/// Refusing other names keeps a slip on the command line from drawing over a mesh.
fn png_path(text: &str) -> Result<PathBuf, &'static str> {
    text.to_ascii_lowercase().ends_with(".png").then(|| text.into()).ok_or("the picture's name must end in .png")
}
