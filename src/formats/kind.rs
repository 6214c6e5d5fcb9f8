use std::{fmt, path::Path};

use super::Settings;
use crate::{Error, Result};

/// A file format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names are those of the formats")]
pub enum Kind {
    Ply,
    Obj,
    Stl,
    Gltf,
    Glb,
    Tmesh,
}

impl Kind {
    /// The format that a path's extension names, in any letter case.
    pub fn of(path: impl AsRef<Path>) -> Option<Self> {
        let extension = path.as_ref().extension()?;
        let kinds = [Self::Ply, Self::Obj, Self::Stl, Self::Gltf, Self::Glb, Self::Tmesh];
        kinds.into_iter().find(|kind| extension.eq_ignore_ascii_case(&kind.to_string()[1..]))
    }

    pub(crate) fn named_by(path: &Path, what: &str) -> Result<Self> {
        Self::of(path)
            .ok_or_else(|| Error::Unsupported(format!("{what} must end in .ply, .obj, .stl, .gltf, .glb or .tmesh")))
    }

    /// Refuses what this format cannot become, and what the `output` cannot hold.
    pub(crate) fn check(self, output: Self, settings: &Settings) -> Result<()> {
        let is_gltf = matches!(self, Self::Gltf | Self::Glb);
        let refusal = if output != self && !(self == Self::Stl && matches!(output, Self::Ply | Self::Obj | Self::Glb)) {
            format!("{self} cannot become {output}: files keep their format, but .stl can become .ply, .obj or .glb")
        } else if settings.tangents.is_some() && !is_gltf && self != Self::Tmesh {
            format!("{self} cannot hold tangents: --tangents is for glTF and .tmesh")
        } else if settings.outline && !is_gltf && output != Self::Glb {
            format!("{output} cannot hold outline normals: --outline is for glTF")
        } else if (is_gltf || output == Self::Glb) && !glam::Vec3::from(settings.options.fallback).is_normalized() {
            format!("{output} holds only unit normals, and the fallback is not one")
        } else {
            return Ok(());
        };
        Err(Error::Unsupported(refusal))
    }
}

/// The extension, with its dot.
impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str([".ply", ".obj", ".stl", ".gltf", ".glb", ".tmesh"][*self as usize])
    }
}
