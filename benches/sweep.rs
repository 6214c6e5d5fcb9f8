//! Every CPU interface on many kinds of mesh, as a table of how many times faster it is than its
//! peer: the plain loop, or meshoptimizer. `SCAN=dragon.ply` adds a real scan in four
//! forms, and `FILES=a.obj:b.stl` adds files as they are.
//!
//! An argument such as `grid,CAD` keeps only the meshes whose names start so, and a second only those columns.

#[path = "../tests/common/meshes.rs"]
mod meshes;
#[path = "common/plain.rs"]
mod plain;

use std::{hint::black_box, time::Instant};

use glam::Vec3;
use meshes::Mesh;
use wgpu_normals::{
    Creased, Element, Faces, Geometry, Heightfield, Layout, Options, Plan, Report, UvOrigin, Weight, Weld, cpu,
};

/// meshoptimizer would take minutes on larger meshes.
const MOST_FOR_MESHOPT: usize = 3_000_000;

const COLUMNS: [&str; 20] = [
    "normals",
    "angle",
    "equal",
    "f64",
    "u16",
    "interleaved",
    "snorm8",
    "octahedral",
    "polygons",
    "by angle",
    "welded",
    "outline",
    "Mesh",
    "plan",
    "brush",
    "seam brush",
    "weld",
    "crease",
    "tangents",
    "new plan",
];

/// The peer's time over ours. They take turns, so that a change in the machine's load hits both.
fn ratio<A, B>(mut peer: impl FnMut() -> A, mut ours: impl FnMut() -> B) -> f64 {
    fn seconds<R>(repeats: u32, work: &mut impl FnMut() -> R) -> f64 {
        let start = Instant::now();
        (0..repeats).for_each(|_| drop(black_box(work())));
        start.elapsed().as_secs_f64()
    }
    let (start, repeats) = (Instant::now(), (1e-3 / seconds(1, &mut peer)).ceil() as u32);
    let mut ratios = Vec::new();
    while ratios.len() < 3 || start.elapsed().as_secs_f64() < 0.8 {
        ratios.push(seconds(repeats, &mut peer) / seconds(repeats, &mut ours));
    }
    ratios.sort_by(f64::total_cmp);
    ratios[ratios.len() / 2]
}

/// Finds and redoes what a ball of one vertex in twenty affects.
fn brush(mesh: &Mesh, plan: Plan) -> impl FnMut() -> wgpu_normals::Result<Report> {
    let (mut normals, count) = (mesh.positions.clone(), mesh.positions.len());
    let (mut moved, point): (Vec<_>, _) =
        ((0..count as u32).collect(), |vertex: usize| Vec3::from(mesh.positions[vertex]));
    moved.select_nth_unstable_by_key(count / 20, |&vertex| point(vertex as usize).distance(point(count / 3)).to_bits());
    moved.truncate(count / 20);
    moved.sort_unstable();
    move || {
        let dirty = plan.affected_by(moved.iter().copied())?;
        plan.update(mesh.geometry().positions(), &dirty, &mut normals, &Options::default())
    }
}

fn packed<T: Element>(mesh: &Mesh, pack: impl Fn(Vec3) -> T) -> f64 {
    let [mut theirs, mut ours] = [(); 2].map(|()| vec![T::zeroed(); mesh.positions.len()]);
    ratio(
        || plain::packed(&plain::normals(mesh, Weight::Area), black_box(&mut theirs), &pack),
        || cpu::normals_into(&mesh.geometry(), &mut ours, &Options::default()),
    )
}

fn of_heights<T: Element>(heights: &[f32], side: u32, pack: impl Fn(Vec3) -> T) -> f64 {
    let [mut theirs, mut ours] = [(); 2].map(|()| vec![T::zeroed(); heights.len()]);
    ratio(
        || plain::of_heights(heights, side as usize, black_box(&mut theirs), &pack),
        || cpu::heightfield_into(&Heightfield::new(side, side), heights, &mut ours, &Options::default()),
    )
}

fn measure(mesh: &Mesh, column: &str) -> Option<f64> {
    let (geometry, options, count) = (mesh.geometry(), Options::default(), mesh.positions.len());
    let (plain, positions) = (|| plain::normals(mesh, Weight::Area), geometry.positions());
    let weighted = |weight| ratio(|| plain::normals(mesh, weight), || cpu::normals(&geometry, &options.weight(weight)));
    let polygons = |weight| {
        let (indices, starts) = mesh.with_quads();
        let polygons = Geometry::from_views(positions, Faces::polygons(&indices, &starts).ok()?);
        let peer = if weight == Weight::Angle { plain::of_polygons::<true> } else { plain::of_polygons::<false> };
        Some(ratio(|| peer(&mesh.positions, &indices, &starts), || cpu::normals(&polygons, &options.weight(weight))))
    };
    let adapter = meshopt::VertexDataAdapter::new(bytemuck::cast_slice(&mesh.positions), 12, 0).ok()?;
    Some(match column {
        "normals" => ratio(plain, || wgpu_normals::normals(&mesh.positions, &mesh.indices)),
        "angle" => weighted(Weight::Angle),
        "equal" => weighted(Weight::Equal),
        "f64" => {
            let doubles: Vec<_> = mesh.positions.iter().map(|position| position.map(f64::from)).collect();
            ratio(
                || plain::of_doubles(&doubles, mesh),
                || cpu::normals(&Geometry::new(&doubles, &mesh.indices), &options),
            )
        }
        "interleaved" => {
            let mut vertices: Vec<_> =
                mesh.positions.iter().map(|&[x, y, z]| [x, y, z, 0.0, 0.0, 0.0, 0.0, 0.0]).collect();
            let mut theirs: Vec<_> =
                mesh.positions.iter().map(|&point| (point.into(), point.into(), [0.0; 2])).collect();
            let layout = Layout { offset: 0, stride: 32, count };
            ratio(
                || plain::in_place(&mut theirs, mesh),
                || {
                    cpu::normals_in_place(
                        bytemuck::cast_slice_mut(&mut vertices),
                        layout,
                        12,
                        Faces::triangles(&mesh.indices),
                        &options,
                    )
                },
            )
        }
        "snorm8" => packed(mesh, plain::snorm8),
        "octahedral" => packed(mesh, plain::octahedral),
        "u16" => {
            let short: Vec<u16> = mesh.indices.iter().map(|&index| index.try_into().ok()).collect::<Option<_>>()?;
            ratio(plain, || cpu::normals(&Geometry::new(&mesh.positions, &short), &options))
        }
        "polygons" => polygons(Weight::Area)?,
        "by angle" => polygons(Weight::Angle)?,
        "welded" => {
            let weld = Weld::exact(positions).ok()?;
            ratio(|| plain::welded(mesh, &weld), || cpu::normals(&geometry.welded(&weld), &options))
        }
        "outline" => {
            let (weld, normals) = (Weld::exact(positions).ok()?, cpu::normals(&geometry, &options).ok()?);
            let (mut theirs, mut ours) = (vec![Vec3::ZERO; count], normals.clone());
            ratio(
                || plain::outline(&normals, &weld, black_box(&mut theirs)),
                || cpu::outline_into(&weld, &normals, &mut ours),
            )
        }
        "Mesh" => {
            let mut lit = wgpu_normals::Mesh::new(mesh.positions.clone(), mesh.indices.clone()).ok()?.lit(true);
            ratio(plain, || (lit.positions_mut().len(), lit.update()))
        }
        "plan" => {
            let (plan, mut normals) = (Plan::new(geometry.faces(), count).ok()?, mesh.positions.clone());
            ratio(plain, || plan.normals_into(positions, &mut normals, &options))
        }
        "brush" => ratio(plain, brush(mesh, Plan::new(geometry.faces(), count).ok()?)),
        "seam brush" => {
            let weld = Weld::exact(positions).ok()?;
            ratio(|| plain::welded(mesh, &weld), brush(mesh, Plan::welded(geometry.faces(), &weld).ok()?))
        }
        "new plan" => ratio(plain, || Plan::new(geometry.faces(), count)),
        _ if mesh.triangles().len() > MOST_FOR_MESHOPT => return None,
        "weld" => ratio(|| meshopt::generate_position_remap(&adapter), || Weld::exact(positions)),
        "crease" => ratio(
            || meshopt::generate_normals(Some(&mesh.indices), &adapter, 0.52, 0.0),
            || cpu::normals(&Creased::new(&geometry.welded(&Weld::exact(positions)?), 0.52)?.geometry(), &options),
        ),
        _ => {
            let (normals, uvs) = (cpu::normals(&geometry, &options).ok()?, mesh.uvs());
            ratio(
                || {
                    meshopt::generate_tangents(
                        Some(&mesh.indices),
                        &mesh.positions,
                        &normals,
                        &uvs,
                        meshopt::TangentOptions::empty(),
                    )
                },
                || cpu::tangents_into(&geometry, &normals, &uvs, &mut vec![[0.0; 4]; count], UvOrigin::TopLeft),
            )
        }
    })
}

fn matches(name: &str, filter: &str) -> bool {
    filter.split(',').any(|part| name.starts_with(part))
}

fn main() {
    let mut filters = std::env::args().skip(1).filter(|argument| argument != "--bench");
    let [rows, columns] = [(); 2].map(|()| filters.next().unwrap_or_default());
    let columns: Vec<_> = COLUMNS.into_iter().filter(|column| matches(column, &columns)).collect();
    println!("| Mesh | Triangles | {} |\n|---|--:|{}", columns.join(" | "), "--:|".repeat(columns.len()));
    let row = |name: &str, make: &dyn Fn() -> Mesh| {
        if matches(name, &rows) {
            let mesh = make();
            let cells =
                columns.iter().map(|column| measure(&mesh, column).map_or("".into(), |ratio| format!("{ratio:.2}")));
            println!("| {name} | {} | {} |", mesh.triangles().len(), cells.collect::<Vec<_>>().join(" | "));
        }
    };
    for (width, depth) in [(9, 7), (26, 21), (110, 93), (1001, 1001), (3900, 3850)] {
        row(&format!("grid {width}"), &|| Mesh::grid(width, depth));
    }
    row("CAD soup", &|| Mesh::cylinder(48).soup().repeated(1500));
    row("fans of 300", &|| Mesh::fan(300, 1.0, || 0.0).moved(|[x, y, z]| [x, z, y]).repeated(1000));
    row("two-sided sheet", &|| {
        let (mut front, mut back) = (Mesh::grid(60, 50), Mesh::grid(60, 50));
        back.indices.reverse();
        front.append(&back);
        front
    });
    if matches("many", &rows) {
        let small = Mesh::grid(12, 11);
        let lit = wgpu_normals::Mesh::new(small.positions.clone(), small.indices.clone())
            .expect("the grid is valid")
            .lit(true);
        let mut model = wgpu_normals::Model::new(vec![lit; 5000]);
        let copies = vec![small; 5000];
        let ours =
            || (model.surfaces_mut().iter_mut().map(|mesh| mesh.positions_mut().len()).sum::<usize>(), model.update());
        let ratio = ratio(|| copies.iter().map(|mesh| plain::normals(mesh, Weight::Area)).collect::<Vec<_>>(), ours);
        eprintln!("a Model of 5000 meshes of 220 triangles: {ratio:.2}");
    }
    for side in [8, 33, 129, 1025, 4097].into_iter().filter(|_| matches("heights", &rows)) {
        let heights: Vec<_> = Mesh::grid(side, side).positions.iter().map(|position| position[1]).collect();
        let floats = of_heights(&heights, side, <[f32; 3]>::from);
        let (snorm8, octahedral) =
            (of_heights(&heights, side, plain::snorm8), of_heights(&heights, side, plain::octahedral));
        eprintln!("a heightfield of {side} x {side}: {floats:.2}, snorm8 {snorm8:.2}, octahedral {octahedral:.2}");
    }
    for path in std::env::var_os("FILES").iter().flat_map(std::env::split_paths) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        row(&name, &|| Mesh::load(&path).expect("FILES should name mesh files"));
    }
    if let Some(path) = std::env::var_os("SCAN") {
        let scan = Mesh::load(path).expect("SCAN should name a mesh file");
        row("scan", &|| scan.clone());
        row("scan with seams", &|| scan.with_seams(2000));
        row("scan as a soup", &|| scan.soup());
        row("scan shuffled", &|| scan.shuffled(1));
    }
}
