//! The parts of a shader that are particular to normals, to tangents and to outline normals.

use super::{
    Attribute, Geometry,
    attribute::Role,
    step::{Step, shader},
    store,
};
use crate::{Format, Options, Result, UvOrigin, Weight};

const NORMALS: Role = Role { name: "normals", formats: (&[Format::Float32x3], "Float32x3") };
const UVS: Role = Role { name: "uvs", formats: (&[Format::Float32x2], "Float32x2") };

/// What a reducer sums, and what it does with each sum.
pub(super) struct Quantity {
    /// Gives a shader `terms`.
    pub terms: Step,
    /// Gives a shader `finish`.
    pub finish: Step,
    /// How many sums a vertex has: one or two.
    pub channels: u32,
    /// Whether a term is the plain cross product, which a plan has a shortcut for.
    pub sums_rings: bool,
}

pub(super) fn normals(geometry: &Geometry, output: &Attribute, options: &Options) -> Result<Quantity> {
    options.check()?;
    let terms = geometry
        .positions_part()?
        .file(shader!("terms"))
        .file(shader!("normal"))
        .constant("WEIGHT", options.weight as u32)
        .constant("AREA", Weight::Area as u32)
        .constant("EQUAL", Weight::Equal as u32);
    let finish = finish_normal(options).with(&store::in_buffer(output, &store::NORMALS, &geometry.written()?)?);
    Ok(Quantity { terms, finish, channels: 1, sums_rings: options.weight == Weight::Area })
}

/// Gives a shader `finish`, given `store`.
pub(super) fn finish_normal(options: &Options) -> Step {
    let [x, y, z] = options.fallback;
    Step::default()
        .file(shader!("finish_normal"))
        .param("winding", options.winding.sign())
        .param("fallback_x", x)
        .param("fallback_y", y)
        .param("fallback_z", z)
}

pub(super) fn tangents(
    geometry: &Geometry,
    [normals, uvs, output]: &[Attribute; 3],
    origin: UvOrigin,
) -> Result<Quantity> {
    let terms = geometry.positions_part()?.file(shader!("terms")).file(shader!("tangent"));
    let finish = given_normals(geometry, normals)?
        .with(&store::in_buffer(output, &store::TANGENTS, &geometry.written()?)?)
        .file(shader!("finish_tangent"))
        .param("sign", origin.sign());
    Ok(Quantity { terms: terms.reads(uvs.window(&UVS, &geometry.vertices)?.0), finish, channels: 2, sums_rings: false })
}

pub(super) fn outline(geometry: &Geometry, normals: &Attribute, output: &Attribute) -> Result<Quantity> {
    let normals = given_normals(geometry, normals)?;
    let store = store::in_buffer(output, &store::NORMALS, &geometry.written()?)?;
    let finish = normals.clone().with(&store).file(shader!("finish_outline"));
    Ok(Quantity {
        terms: normals.file(shader!("terms")).file(shader!("outline")),
        finish,
        channels: 1,
        sums_rings: false,
    })
}

fn given_normals(geometry: &Geometry, normals: &Attribute) -> Result<Step> {
    Ok(Step::default().file(shader!("given_normals")).reads(normals.window(&NORMALS, &geometry.vertices)?.0))
}
