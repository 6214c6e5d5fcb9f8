//! The parts of a shader that are particular to normals.

use super::{
    Attribute, Geometry,
    attribute::Role,
    step::{Step, shader},
};
use crate::{Format, Options, Result, Weight};

const OUTPUT: Role = Role { name: "output", formats: &[Format::Float32x3], requirement: "Float32x3" };

/// What a reducer sums, and what it does with each sum.
pub(super) struct Quantity {
    /// Gives a shader `terms`.
    pub terms: Step,
    /// Gives a shader `finish`.
    pub finish: Step,
}

pub(super) fn quantity(geometry: &Geometry, output: &Attribute, options: &Options) -> Result<Quantity> {
    options.check()?;
    let terms = geometry
        .positions_part()?
        .file(shader!("normal"))
        .constant("WEIGHT", options.weight as u32)
        .constant("AREA", Weight::Area as u32)
        .constant("EQUAL", Weight::Equal as u32);
    let (window, _) = output.window(&OUTPUT, &geometry.vertices)?;
    let [x, y, z] = options.fallback;
    let finish = Step::default()
        .file(shader!("store"))
        .file(shader!("finish_normal"))
        .param("winding", options.winding.sign())
        .param("fallback_x", x)
        .param("fallback_y", y)
        .param("fallback_z", z)
        .writes(window);
    Ok(Quantity { terms, finish })
}
