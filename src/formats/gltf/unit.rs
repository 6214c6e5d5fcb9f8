//! Gathers primitives into surfaces.
//!
//! Primitives with the same attributes form a **set**, which is read and written once. Sets that
//! are in one mesh, or have the same positions, form a **unit**, which is shaded as one surface.

use std::{collections::HashMap, ops::Range};

use glam::DAffine3;

use super::{
    Gltf,
    accessor::Data,
    compressed::{DRACO, Draco},
    json::Node,
};
use crate::{
    Error, Geometry, Result, UvOrigin, Weld,
    formats::{Settings, face_list::strip_triangles},
    shading::{Morphed, Placement, Stored, Surface},
    topology::weld::Sets,
};

pub const TRIANGLES: usize = 4;
const STRIP: usize = 5;
const FAN: usize = 6;

pub struct Primitive<'a> {
    pub node: Node<'a>,
    mesh: usize,
    /// Its part of the unit's indices.
    pub corners: Range<usize>,
}

pub struct Set<'a> {
    gltf: &'a Gltf<'a>,
    pub primitives: Vec<Primitive<'a>>,
    pub is_lit: bool,
    /// The attribute that tangents are made from.
    pub uvs: Option<String>,
    /// The same for sets whose positions are the same, morphed too.
    shape: usize,
    pub draco: Option<Draco<'a>>,
    /// Its part of the unit's vertices.
    pub vertices: Range<usize>,
}

#[derive(Default)]
pub struct Unit<'a> {
    /// The lit ones first.
    pub sets: Vec<Set<'a>>,
    pub indices: Vec<u32>,
    positions: Vec<[f32; 3]>,
    weld: Option<Weld>,
    normals: Option<Vec<[f32; 3]>>,
    tangents: Option<Vec<[f32; 4]>>,
    uvs: Option<Vec<[f32; 2]>>,
    /// How many morph targets need work.
    target_count: usize,
}

/// The sets of each unit.
pub fn group<'a>(gltf: &'a Gltf<'a>) -> Result<Vec<Vec<Set<'a>>>> {
    let (mut sets, mut set_numbers, mut shapes) = (Vec::<Set<'a>>::new(), HashMap::new(), HashMap::new());
    for (mesh, node) in gltf.root().get("meshes").items()?.enumerate() {
        for node in node.get("primitives").items()? {
            let (attributes, targets) = (&node.value["attributes"], &node.value["targets"]);
            if !(TRIANGLES..=FAN).contains(&node.get("mode").whole_or(TRIANGLES)?) || attributes["POSITION"].is_null() {
                continue;
            }
            let material = node.get("material").present().map(|index| gltf.item(&index, "materials")).transpose()?;
            let is_lit = material.as_ref().is_none_or(|material| material.extension("KHR_materials_unlit").is_none());
            let uvs = [normal_map_uvs(material)?, 0]
                .map(|set| format!("TEXCOORD_{set}"))
                .into_iter()
                .find(|name| !attributes[name].is_null());
            let draco = &node.value["extensions"][DRACO];
            let number =
                *set_numbers.entry(format!("{attributes} {targets} {draco} {is_lit} {uvs:?}")).or_insert(sets.len());
            if number == sets.len() {
                let moves: Vec<_> =
                    targets.as_array().into_iter().flatten().map(|target| &target["POSITION"]).collect();
                let shape = *shapes.entry(format!("{} {draco} {moves:?}", attributes["POSITION"])).or_insert(number);
                sets.push(Set { gltf, primitives: Vec::new(), is_lit, uvs, shape, draco: None, vertices: 0..0 });
            }
            sets[number].primitives.push(Primitive { node, mesh, corners: 0..0 });
        }
    }
    let (mut units, mut set_of_mesh) = (Sets::new(sets.len()), HashMap::new());
    for (number, set) in (0..).zip(&sets) {
        units.join(number, set.shape as u32);
        set.primitives
            .iter()
            .for_each(|primitive| units.join(number, *set_of_mesh.entry(primitive.mesh).or_insert(number)));
    }
    let mut grouped: Vec<_> = sets.iter().map(|_| Vec::new()).collect();
    (0..).zip(sets).for_each(|(number, set)| grouped[units.root(number) as usize].push(set));
    grouped.retain(|sets| !sets.is_empty());
    Ok(grouped)
}

fn normal_map_uvs(material: Option<Node<'_>>) -> Result<usize> {
    let Some(texture) = material.map(|material| material.get("normalTexture")) else { return Ok(0) };
    let own = texture.get("texCoord").whole_or(0)?;
    texture.extension("KHR_texture_transform").map_or(Ok(own), |transform| transform.get("texCoord").whole_or(own))
}

impl<'a> Set<'a> {
    /// The attributes, or those of a morph target. An absent target is null.
    pub fn attributes(&self, target: Option<usize>) -> Node<'a> {
        let node = &self.primitives[0].node;
        match target {
            None => node.get("attributes"),
            Some(number) => {
                Node { value: &node.value["targets"][number], pointer: format!("{}/targets/{number}", node.pointer) }
            }
        }
    }

    pub fn has(&self, target: Option<usize>, name: &str) -> bool {
        !self.attributes(target).value[name].is_null()
    }

    pub fn target_count(&self) -> usize {
        self.primitives[0].node.value["targets"].as_array().map_or(0, Vec::len)
    }

    pub fn data(&self, target: Option<usize>, name: &str) -> Result<Option<Data<'a>>> {
        let Some(index) = self.attributes(target).get(name).present() else { return Ok(None) };
        let data = match self.draco.as_ref().filter(|draco| target.is_none() && draco.holds(name)) {
            Some(draco) => draco.attribute(name, self.gltf.item(&index, "accessors")?)?,
            None => self.gltf.accessor(&index)?,
        };
        if (target, name) != (None, "POSITION") && data.count != self.vertices.len() {
            return Err(index.error(format!(
                "it has {} elements, and there are {} positions",
                data.count,
                self.vertices.len()
            )));
        }
        Ok(Some(data))
    }

    pub fn floats<const N: usize>(&self, target: Option<usize>, name: &str) -> Result<Option<Vec<[f32; N]>>> {
        self.data(target, name)?.map(|data| data.floats()).transpose()
    }

    /// A primitive's triangles as a list.
    fn triangles(&self, primitive: &Node<'_>) -> Result<Vec<u32>> {
        let (stored, count, mode) =
            (primitive.get("indices"), self.vertices.len(), primitive.get("mode").whole_or(TRIANGLES)?);
        let (mut indices, mode, restart) = match (&self.draco, stored.clone().present()) {
            (Some(draco), _) => (draco.indices(), TRIANGLES, u32::MAX),
            (None, None) => ((0..count as u32).collect(), mode, u32::MAX),
            (None, Some(index)) => {
                let data = self.gltf.accessor(&index)?;
                (data.indices()?, mode, u32::MAX >> (32 - 8 * data.component.size()))
            }
        };
        let runs = indices.split(|&index| index == restart && index as usize >= count);
        indices = match mode {
            STRIP => runs.flat_map(strip_triangles).flatten().collect(),
            FAN => runs.flat_map(|fan| fan.array_windows().skip(1).flat_map(|&[b, c]| [fan[0], b, c])).collect(),
            _ => indices,
        };
        indices.truncate(indices.len() / 3 * 3);
        crate::Faces::triangles(&indices).check(count).map_err(|error| stored.error(error))?;
        Ok(indices)
    }
}

impl<'a> Unit<'a> {
    /// Reads the geometry and the normals, and what else the settings call for.
    pub fn load(gltf: &'a Gltf<'a>, mut sets: Vec<Set<'a>>, settings: Option<&Settings>) -> Result<Self> {
        sets.sort_by_key(|set| !set.is_lit);
        let (mut unit, mut shapes) = (Self::default(), HashMap::new());
        for set in &mut sets {
            set.draco =
                set.primitives[0].node.extension(DRACO).map(|extension| Draco::decode(gltf, extension)).transpose()?;
            let first = unit.positions.len();
            append(&mut unit.positions, set.floats(None, "POSITION")?.unwrap_or_default());
            Error::check_vertex_count(unit.positions.len())?;
            set.vertices = first..unit.positions.len();
            shapes.entry(set.shape).or_insert(first as u32);
            for number in 0..set.primitives.len() {
                let (mut indices, start) = (set.triangles(&set.primitives[number].node)?, unit.indices.len());
                indices.iter_mut().for_each(|index| *index += first as u32);
                append(&mut unit.indices, indices);
                set.primitives[number].corners = start..unit.indices.len();
            }
        }
        if shapes.len() < sets.len() {
            let keys: Vec<_> = sets.iter().flat_map(|set| (shapes[&set.shape]..).take(set.vertices.len())).collect();
            unit.weld = Some(Weld::by_key(&keys)?);
        }
        unit.sets = sets;
        unit.normals = unit.gather(0.0, |set| set.floats(None, "NORMAL"))?;
        let Some(settings) = settings else { return Ok(unit) };
        if settings.replaces_normals() || settings.tangents.is_some() {
            unit.tangents = unit.gather(0.0, |set| set.floats(None, "TANGENT"))?;
        }
        if unit.tangents.is_some() || settings.tangents.is_some() {
            let wanted =
                |set: &Set<'a>| set.uvs.clone().filter(|_| settings.tangents.is_some() || set.has(None, "TANGENT"));
            unit.uvs = unit.gather(f32::NAN, |set| wanted(set).map_or(Ok(None), |name| set.floats(None, &name)))?;
        }
        let lit = || unit.sets.iter().filter(|set| set.is_lit);
        let lacks_normals = |set: &Set<'a>| {
            (0..set.target_count())
                .map(Some)
                .chain([None])
                .any(|target| set.has(target, "POSITION") && !set.has(target, "NORMAL"))
        };
        if settings.replaces_normals() || unit.uvs.is_some() || lit().any(lacks_normals) {
            unit.target_count = lit().map(Set::target_count).max().unwrap_or(0);
        }
        Ok(unit)
    }

    /// An attribute of all vertices, if a lit set has it.
    fn gather<const N: usize>(
        &self,
        absent: f32,
        read: impl Fn(&Set<'a>) -> Result<Option<Vec<[f32; N]>>>,
    ) -> Result<Option<Vec<[f32; N]>>> {
        let mut all = None;
        for set in self.sets.iter().filter(|set| set.is_lit) {
            if let Some(values) = read(set)? {
                all.get_or_insert_with(|| vec![[absent; N]; self.positions.len()])[set.vertices.clone()]
                    .copy_from_slice(&values);
            }
        }
        Ok(all)
    }

    fn morphed(&self, target: usize, attribute: Morphed) -> Result<Vec<[f32; 3]>> {
        let (mut values, name) = match attribute {
            Morphed::Positions => (self.positions.clone(), "POSITION"),
            Morphed::Normals => (self.normals.clone().unwrap_or_default(), "NORMAL"),
        };
        let deltas = self.gather::<3>(0.0, |set| set.floats(Some(target), name))?.unwrap_or_default();
        values.as_flattened_mut().iter_mut().zip(deltas.as_flattened()).for_each(|(value, delta)| *value += delta);
        Ok(values)
    }

    pub fn vertex_count(&self) -> usize {
        self.positions.len()
    }

    pub fn with_surface<T>(
        &self,
        instances: &[Vec<DAffine3>],
        work: impl FnOnce(&Surface<'_>) -> Result<T>,
    ) -> Result<T> {
        let placements =
            self.sets.iter().flat_map(|set| &set.primitives).flat_map(|Primitive { mesh, corners, .. }| {
                let transforms = instances
                    .get(*mesh)
                    .filter(|list| !list.is_empty())
                    .map_or(&[DAffine3::IDENTITY][..], Vec::as_slice);
                transforms.iter().map(|&transform| Placement { faces: corners.start / 3..corners.end / 3, transform })
            });
        work(&Surface {
            geometry: self.weld.iter().fold(Geometry::new(&self.positions, &self.indices), Geometry::welded),
            lit_count: self.sets.iter().filter(|set| set.is_lit).map(|set| set.vertices.len()).sum(),
            normals: self.normals.as_deref().map_or(Stored::Nothing, Stored::ByVertex),
            keeps_authored_smoothing: true,
            smoothing_groups: None,
            uvs: self.uvs.as_deref().map(|uvs| (uvs, UvOrigin::TopLeft)),
            tangents: self.tangents.as_deref(),
            targets: (0..self.target_count)
                .map(|target| Box::new(move |attribute| self.morphed(target, attribute)) as _)
                .collect(),
            placements: placements.collect(),
        })
    }
}

/// Most units have one set, whose data then needs no copy.
fn append<T>(all: &mut Vec<T>, more: Vec<T>) {
    if all.is_empty() { *all = more } else { all.extend(more) }
}
