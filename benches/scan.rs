//! Writes a binary PLY that is like a terrain scan, of any size, so that no large file need be stored.

use std::{
    fs::File,
    io::{BufWriter, Write},
    path::PathBuf,
};

use clap::Parser;

#[derive(Parser)]
struct Args {
    /// The file to write. With none, nothing is done
    output: Option<PathBuf>,
    /// About how many triangles
    #[arg(default_value = "2e6")]
    triangles: f64,
    /// Doubles at UTM offsets, and not floats
    #[arg(long)]
    doubles: bool,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> std::io::Result<()> {
    let args = Args::parse();
    let Some(path) = args.output else { return Ok(()) };
    let (side, kind) = ((args.triangles / 2.0).sqrt() as u32 + 1, if args.doubles { "double" } else { "float" });
    let (mut out, mut random) = (BufWriter::with_capacity(1 << 20, File::create(path)?), fastrand::Rng::with_seed(1));
    writeln!(out, "ply\nformat binary_little_endian 1.0\nelement vertex {}", side * side)?;
    ["x", "y", "z"].iter().try_for_each(|axis| writeln!(out, "property {kind} {axis}"))?;
    writeln!(
        out,
        "element face {}\nproperty list uchar int vertex_indices\nend_header",
        2 * u64::from(side - 1).pow(2)
    )?;
    for vertex in 0..side * side {
        let [x, y] = [vertex % side, vertex / side].map(|step| 0.05 * (f64::from(step) + 0.4 * random.f64()));
        let z = 3.0 * (x / 7.0).sin() * (y / 11.0).cos() + 0.01 * random.f64();
        if args.doubles {
            out.write_all([x + 500_000.0, y + 5_400_000.0, z].map(f64::to_le_bytes).as_flattened())?;
        } else {
            out.write_all([x, y, z].map(|value| (value as f32).to_le_bytes()).as_flattened())?;
        }
    }
    // Random diagonals give the uneven valences of a scan.
    for a in (0..side * (side - 1)).filter(|vertex| vertex % side < side - 1) {
        let [b, c, d] = [a + 1, a + side + 1, a + side];
        for triangle in if random.bool() { [[a, b, c], [a, c, d]] } else { [[a, b, d], [b, c, d]] } {
            out.write_all(&[3])?;
            out.write_all(triangle.map(u32::to_le_bytes).as_flattened())?;
        }
    }
    out.flush()
}
