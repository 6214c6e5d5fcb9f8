//! Turns facets into a format that can hold vertex normals.

use std::io::{self, Write};

use glam::DVec3;
use serde_json::json;

use crate::{
    Faces, Geometry, Positions, Result, Weld,
    formats::{Kind, Writer, gltf, no_faces, stream::write_items, text},
    shading::{Shaded, Shader, Stored, Surface},
};

const DEFAULT_CREASE_DEGREES: f32 = 30.0;

struct Mesh {
    positions: Vec<[f64; 3]>,
    is_f64: bool,
    triangles: Vec<[u32; 3]>,
    shaded: Shaded,
}

pub fn export(soup: &Geometry<'_>, shader: &mut Shader<'_>, kind: Kind) -> Result<Writer<'static>> {
    if soup.faces.is_empty() {
        return Err(no_faces("header"));
    }
    if !shader.settings.welds() {
        shader.settings.crease = Some(DEFAULT_CREASE_DEGREES.to_radians());
    }
    let (weld, is_f64) = (Weld::exact(soup.positions)?, soup.positions.is_f64);
    let distinct = soup.positions.gathered(&weld.leaders());
    let geometry = Geometry::from_views(Positions::packed(&distinct, is_f64), Faces::triangles(weld.groups()));
    let shaded = shader.shade(&Surface::new(geometry, Stored::Nothing))?;
    let originals = (0..weld.group_count() as u32).chain(shaded.copies().iter().copied());
    let positions = originals.map(|vertex| geometry.positions.get(vertex as usize)).collect();
    let triangles = shaded.split.as_ref().map_or(weld.groups(), |split| split.indices()).as_chunks().0.to_vec();
    let mesh = Mesh { positions, is_f64, triangles, shaded };
    match kind {
        Kind::Ply => Ok(Box::new(move |out| mesh.write_ply(out))),
        Kind::Obj => Ok(Box::new(move |out| mesh.write_obj(out))),
        _ => mesh.glb(),
    }
}

impl Mesh {
    fn write_ply(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "ply\nformat binary_little_endian 1.0\nelement vertex {}", self.positions.len())?;
        let coordinate = if self.is_f64 { "double" } else { "float" };
        ["x", "y", "z"].iter().try_for_each(|name| writeln!(out, "property {coordinate} {name}"))?;
        ["nx", "ny", "nz"].iter().try_for_each(|name| writeln!(out, "property float {name}"))?;
        writeln!(out, "element face {}\nproperty list uchar uint vertex_indices\nend_header", self.triangles.len())?;
        write_items(out, self.positions.len(), |vertex, out| {
            if self.is_f64 {
                out.extend(self.positions[vertex].map(f64::to_le_bytes).as_flattened());
            } else {
                out.extend(self.positions[vertex].map(|value| (value as f32).to_le_bytes()).as_flattened());
            }
            out.extend(self.shaded.normals[vertex].map(f32::to_le_bytes).as_flattened());
        })?;
        write_items(out, self.triangles.len(), |triangle, out| {
            out.push(3);
            out.extend(self.triangles[triangle].map(u32::to_le_bytes).as_flattened());
        })
    }

    fn write_obj(&self, out: &mut dyn Write) -> io::Result<()> {
        write_items(out, self.positions.len(), |vertex, out| {
            out.push(b'v');
            if self.is_f64 {
                text::push_vector(out, self.positions[vertex]);
            } else {
                text::push_vector(out, self.positions[vertex].map(|value| value as f32));
            }
            out.extend(b"\nvn");
            text::push_vector(out, self.shaded.normals[vertex]);
            out.push(b'\n');
        })?;
        write_items(out, self.triangles.len(), |triangle, out| {
            out.push(b'f');
            for vertex in self.triangles[triangle] {
                for before in [" ", "//"] {
                    out.extend(before.bytes());
                    text::push_integer(out, 1 + i64::from(vertex));
                }
            }
            out.push(b'\n');
        })
    }

    /// glTF has only `f32`, so doubles that lie far from the origin are stored from a nearer one.
    fn glb(&self) -> Result<Writer<'static>> {
        let is_finite = self.positions.as_flattened().iter().all(|&value| (value as f32).is_finite());
        crate::Error::require(is_finite, "the positions in a .glb", "finite")?;
        let all = Positions::new(&self.positions);
        let ([low, high], origin) = (all.bounds().unwrap_or_default().map(DVec3::from), all.origin());
        let origin = if self.is_f64 && origin.length() > 16.0 * low.distance(high) { origin } else { DVec3::ZERO };
        let narrowed = |point: DVec3| (point - origin).as_vec3().to_array();
        let positions: Vec<_> = self.positions.iter().map(|&point| narrowed(point.into())).collect();

        let mut builder =
            gltf::Builder::for_new_glb(json!({"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}]}));
        let mut attributes =
            json!({"POSITION": builder.add_floats(&positions)?, "NORMAL": builder.add_floats(&self.shaded.normals)?});
        if let Some(outline) = &self.shaded.outline {
            attributes[gltf::OUTLINE] = builder.add_floats(outline)?.into();
        }
        let indices = builder.add_indices(self.triangles.as_flattened(), 4)?;
        builder.json["accessors"][0]["min"] = json!(narrowed(low));
        builder.json["accessors"][0]["max"] = json!(narrowed(high));
        builder.json["meshes"] = json!([{"primitives": [{"attributes": attributes, "indices": indices}]}]);
        builder.json["nodes"] = if origin == DVec3::ZERO {
            json!([{"mesh": 0}])
        } else {
            json!([{"mesh": 0, "translation": origin.to_array()}])
        };
        builder.into_new_glb()
    }
}
