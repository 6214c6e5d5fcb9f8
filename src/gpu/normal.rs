//! The parts of a shader that are particular to normals.

use super::{
    Attribute, Geometry,
    step::{Step, shader},
    store,
};
use crate::{Options, Result, Weight};

/// What a reducer sums, and what it does with each sum.
pub(super) struct Quantity {
    /// Gives a shader `terms`.
    pub terms: Step,
    /// Gives a shader `finish`.
    pub finish: Step,
    /// Whether a term is the plain cross product, which a plan has a shortcut for.
    pub sums_rings: bool,
}

pub(super) fn quantity(geometry: &Geometry, output: &Attribute, options: &Options) -> Result<Quantity> {
    options.check()?;
    let terms = geometry
        .positions_part()?
        .file(shader!("normal"))
        .constant("WEIGHT", options.weight as u32)
        .constant("AREA", Weight::Area as u32)
        .constant("EQUAL", Weight::Equal as u32);
    let finish = finish_part(options).with(&store::in_buffer(output, &store::NORMALS, &geometry.written()?)?);
    Ok(Quantity { terms, finish, sums_rings: options.weight == Weight::Area })
}

/// Gives a shader `finish`, given `store`.
pub(super) fn finish_part(options: &Options) -> Step {
    let [x, y, z] = options.fallback;
    Step::default()
        .file(shader!("finish_normal"))
        .param("winding", options.winding.sign())
        .param("fallback_x", x)
        .param("fallback_y", y)
        .param("fallback_z", z)
}
