//! Puts a unit's new attributes, and the vertices of its split, into the document.

use serde_json::Value;

use super::{
    Builder, Gltf, OUTLINE,
    accessor::{Component, Data},
    compressed::{DRACO, meshopt_extension},
    json::Node,
    unit::{Set, TRIANGLES, Unit},
    uses::Uses,
};
use crate::{
    Result,
    shading::{Shaded, Shader},
};

pub struct Editor<'a> {
    gltf: &'a Gltf<'a>,
    builder: Builder,
    uses: Uses,
}

/// One set's vertices after the split.
struct Vertices<'s, 'a> {
    set: &'s Set<'a>,
    /// The unit's numbers for the set's copies.
    copies: Vec<usize>,
    /// Each attribute that now has another accessor: its morph target, its name, and the accessor.
    changes: Vec<(Option<usize>, &'a str, usize)>,
    is_changed: bool,
}

impl<'a> Editor<'a> {
    pub fn new(gltf: &'a Gltf<'a>) -> Self {
        Self { gltf, builder: Builder::for_patch_of(gltf), uses: Uses::new(&gltf.json) }
    }

    pub fn apply(&mut self, unit: &Unit<'a>, shaded: &Shaded, shader: &mut Shader<'_>) -> Result<()> {
        let mut sets: Vec<_> = unit
            .sets
            .iter()
            .map(|set| Vertices { set, copies: Vec::new(), changes: Vec::new(), is_changed: false })
            .collect();
        // Each copy's number in its own set.
        let mut numbers = Vec::with_capacity(shaded.copies().len());
        for (copy, &original) in (unit.vertex_count()..).zip(shaded.copies()) {
            let Vertices { set, copies, .. } =
                &mut sets[unit.sets.partition_point(|set| set.vertices.end <= original as usize)];
            numbers.push(if set.is_lit {
                set.vertices.len() + copies.len()
            } else {
                original as usize - set.vertices.start
            } as u32);
            copies.extend(set.is_lit.then_some(copy));
        }
        for vertices in sets.iter_mut().filter(|vertices| !vertices.set.vertices.is_empty()) {
            self.put_results(vertices, shaded, shader)?;
            let (set, is_split) = (vertices.set, !vertices.copies.is_empty());
            shader.summary.added_vertices += vertices.copies.len() as u64;
            shader.summary.wrote_uncompressed |= vertices.is_changed && self.is_packed(set)?;
            let drops_draco = vertices.is_changed && set.draco.is_some();
            if is_split || drops_draco {
                self.copy_the_rest(vertices, shaded)?;
            }
            for primitive in set.primitives.iter().filter(|primitive| !primitive.corners.is_empty()) {
                let corners = &shaded.split.as_ref().map_or(&unit.indices[..], |split| split.indices())
                    [primitive.corners.clone()];
                let is_moved = is_split
                    && (primitive.node.value["indices"].is_null()
                        || corners != &unit.indices[primitive.corners.clone()]);
                if is_moved || drops_draco {
                    let local = |&index: &u32| {
                        (index as usize)
                            .checked_sub(unit.vertex_count())
                            .map_or(index.wrapping_sub(set.vertices.start as u32), |copy| numbers[copy])
                    };
                    self.put_indices(&primitive.node, &corners.iter().map(local).collect::<Vec<_>>())?;
                }
                let json = self.primitive(&primitive.node);
                for &(target, name, accessor) in &vertices.changes {
                    let attributes =
                        if let Some(target) = target { &mut json["targets"][target] } else { &mut json["attributes"] };
                    attributes[name] = accessor.into();
                }
                if drops_draco {
                    remove(json, "extensions", DRACO);
                }
            }
        }
        Ok(())
    }

    fn put_results(&mut self, vertices: &mut Vertices<'_, 'a>, shaded: &Shaded, shader: &mut Shader<'_>) -> Result<()> {
        let (set, settings, summary) = (vertices.set, &shader.settings, &mut shader.summary);
        if let Some(outline) = &shaded.outline {
            self.put(vertices, None, OUTLINE, outline)?;
        }
        if !set.is_lit {
            return Ok(());
        }
        self.put(vertices, None, "NORMAL", &shaded.normals)?;
        let is_wanted =
            settings.tangents.is_some() && set.uvs.is_some() || settings.replaces_normals() && set.has(None, "TANGENT");
        if let Some(tangents) = shaded.tangents.as_ref().filter(|_| is_wanted) {
            self.put(vertices, None, "TANGENT", tangents)?;
            summary.tangents += (set.vertices.len() + vertices.copies.len()) as u64;
        }
        for (target, deltas) in (0..set.target_count()).map(Some).zip(&shaded.targets) {
            let is_due = |name| set.has(target, "POSITION") || set.has(target, name);
            if is_due("NORMAL")
                && (settings.replaces_normals() || !set.has(None, "NORMAL") || !set.has(target, "NORMAL"))
            {
                self.put(vertices, target, "NORMAL", &deltas.normals)?;
                summary.morph_targets += 1;
            }
            if let Some(tangents) =
                deltas.tangents.as_ref().filter(|_| is_wanted && set.uvs.is_some() && is_due("TANGENT"))
            {
                self.put(vertices, target, "TANGENT", tangents)?;
            }
        }
        Ok(())
    }

    /// Stores a set's part of the unit's `values`, unless the file has just those.
    fn put<const N: usize>(
        &mut self,
        vertices: &mut Vertices<'_, 'a>,
        target: Option<usize>,
        name: &'a str,
        values: &[[f32; N]],
    ) -> Result<()> {
        let (set, stored) = (vertices.set, vertices.set.data(target, name)?);
        let mut own = values[set.vertices.clone()].to_vec();
        own.extend(vertices.copies.iter().map(|&copy| values[copy]));
        if stored.as_ref().map(Data::floats).transpose()?.as_ref() == Some(&own) {
            return Ok(());
        }
        vertices.is_changed = true;
        let is_same_shape = set.draco.is_none() && vertices.copies.is_empty();
        let room = |stored| self.uses.room(self.gltf, &set.attributes(target).get(name), &stored, set.primitives.len());
        match stored.filter(|_| is_same_shape).and_then(room) {
            Some((buffer, offset)) => self.builder.overwrite(buffer, offset, &own),
            None => vertices.changes.push((target, name, self.builder.add_floats(&own)?)),
        }
        Ok(())
    }

    /// Extends the attributes that were not replaced to the copies, in their own number types.
    fn copy_the_rest(&mut self, vertices: &mut Vertices<'_, 'a>, shaded: &Shaded) -> Result<()> {
        let (set, remap) = (vertices.set, shaded.split.as_ref().map_or(&[][..], |split| split.remap()));
        let originals: Vec<_> = (0..set.vertices.len())
            .chain(vertices.copies.iter().map(|&copy| remap[copy] as usize - set.vertices.start))
            .collect();
        let targets = if vertices.copies.is_empty() { 0 } else { set.target_count() };
        for target in [None].into_iter().chain((0..targets).map(Some)) {
            for name in set.attributes(target).keys()? {
                if !vertices.changes.iter().any(|change| (change.0, change.1) == (target, name))
                    && let Some(data) = set.data(target, name)?
                {
                    vertices.changes.push((target, name, self.builder.add_copy(&data, &originals)?));
                }
            }
        }
        Ok(())
    }

    fn put_indices(&mut self, primitive: &Node<'_>, indices: &[u32]) -> Result<()> {
        let old = primitive
            .get("indices")
            .present()
            .map(|index| Data::described_by(self.gltf.item(&index, "accessors")?))
            .transpose()?;
        let accessor = self.builder.add_indices(indices, old.map_or(2, |old| old.component.size()))?;
        let json = self.primitive(primitive);
        json["indices"] = accessor.into();
        json.get_mut("mode").into_iter().for_each(|mode| *mode = TRIANGLES.into());
        Ok(())
    }

    fn primitive(&mut self, node: &Node<'_>) -> &mut Value {
        self.builder.json.pointer_mut(&node.pointer).expect("primitives are never moved")
    }

    fn is_packed(&self, set: &Set<'_>) -> Result<bool> {
        let accessor = self.gltf.item(&set.attributes(None).get("POSITION"), "accessors")?;
        let is_meshopt = self
            .gltf
            .item(&accessor.get("bufferView"), "bufferViews")
            .is_ok_and(|view| meshopt_extension(&view).is_some());
        Ok(set.draco.is_some() || is_meshopt || Data::described_by(accessor)?.component != Component::F32)
    }

    pub fn finish(mut self) -> Builder {
        let uses_draco = |json: &Value| {
            let mut primitives = json["meshes"]
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(|mesh| mesh["primitives"].as_array())
                .flatten();
            primitives.any(|primitive| primitive["extensions"][DRACO].is_object())
        };
        if uses_draco(&self.gltf.json) && !uses_draco(&self.builder.json) {
            ["extensionsUsed", "extensionsRequired"]
                .iter()
                .for_each(|list| remove(&mut self.builder.json, list, DRACO));
        }
        self.builder
    }
}

/// Removes `name` from an array or an object, and that too if it is then empty.
fn remove(owner: &mut Value, key: &str, name: &str) {
    let is_empty = match owner.get_mut(key) {
        Some(Value::Array(items)) => {
            items.retain(|item| item != name);
            items.is_empty()
        }
        Some(Value::Object(members)) => members.remove(name).is_some() && members.is_empty(),
        _ => false,
    };
    owner.as_object_mut().filter(|_| is_empty).map(|members| members.remove(key));
}
