//! glTF 2.0, as text or as GLB. New data is appended, so existing indices keep their numbers.

mod accessor;
mod builder;
mod compressed;
mod container;
mod edit;
mod json;
mod scene;
mod unit;
mod uris;
mod uses;

use std::cell::OnceCell;

use serde_json::Value;

pub use self::builder::Builder;
use self::{container::Container, json::Node};
use super::{Bytes, Document, Kind, Loader, Writer};
use crate::{
    Result,
    shading::{Shader, Surface},
};

pub const OUTLINE: &str = "_OUTLINE_NORMAL";

pub struct Gltf<'a> {
    container: Container<'a>,
    json: Value,
    /// Of the files that it refers to.
    paths: Vec<String>,
    buffers: Vec<Bytes<'a>>,
    /// The bytes of each buffer view that meshopt compressed, once they are needed.
    decompressed: Vec<OnceCell<Vec<u8>>>,
}

impl<'a> Gltf<'a> {
    pub fn parse(bytes: &'a [u8], load: Loader<'_>) -> Result<Self> {
        let container = Container::parse(bytes)?;
        let mut json = container.json()?;
        let paths = uris::of_files(&mut json).into_iter().map(|(_, path)| path).collect();
        let root = Node::root(&json);
        let version = root.get("asset").get("version");
        if !version.value.as_str().is_some_and(|version| version.starts_with("2.")) {
            return Err(version.error("only glTF 2 is supported"));
        }
        let buffers =
            root.get("buffers").items()?.enumerate().map(|(number, buffer)| container.buffer(number, &buffer, load));
        let buffers = buffers.collect::<Result<_>>()?;
        let decompressed = root.get("bufferViews").items()?.map(|_| OnceCell::new()).collect();
        Ok(Self { container, json, paths, buffers, decompressed })
    }

    fn root(&self) -> Node<'_> {
        Node::root(&self.json)
    }
}

impl Document for Gltf<'_> {
    fn for_each_surface(&self, visit: &mut dyn FnMut(&Surface<'_>) -> Result<()>) -> Result<()> {
        let instances = scene::instances(&self.root())?;
        unit::group(self)?
            .into_iter()
            .try_for_each(|sets| unit::Unit::load(self, sets, None)?.with_surface(&instances, &mut *visit))
    }

    fn references(&self) -> Vec<String> {
        self.paths.clone()
    }

    fn patch(&self, shader: &mut Shader<'_>, _: Kind, moved: &[Option<String>]) -> Result<Writer<'_>> {
        let mut editor = edit::Editor::new(self);
        for sets in unit::group(self)? {
            let unit = unit::Unit::load(self, sets, Some(&shader.settings))?;
            let shaded = unit.with_surface(&[], |surface| shader.shade(surface))?;
            editor.apply(&unit, &shaded, shader)?;
        }
        let mut builder = editor.finish();
        if shader.settings.tangents.is_some() && shader.summary.tangents == 0 {
            shader
                .summary
                .warnings
                .push("no lit triangles have texture coordinates, so there are no tangents to make".into());
        }
        if shader.summary.computed + shader.summary.kept + shader.summary.outline_normals == 0 {
            shader.summary.warnings.push("there are no lit triangles, so nothing needs normals".into());
        }
        if moved.iter().any(Option::is_some) {
            for ((uri, _), path) in uris::of_files(&mut builder.json).into_iter().zip(moved) {
                path.iter().for_each(|path| *uri = uris::spelling(path).into());
            }
        }
        if builder.is_empty() && builder.json == self.json {
            Ok(Box::new(|out| out.write_all(self.container.bytes)))
        } else {
            builder.into_patch_of(self)
        }
    }
}
