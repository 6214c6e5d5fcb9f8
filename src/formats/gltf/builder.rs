//! Collects new accessors and their data, and writes the document.
//!
//! The data goes at the end of a GLB's binary chunk, or else into a new data URI. No other file is
//! ever changed, so one rename replaces the whole document.

use std::{borrow::Cow, collections::BTreeMap};

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};

use super::{
    Gltf,
    accessor::{Component, Data},
    container::{BINARY_CHUNK, JSON_CHUNK, MAGIC},
    json::write_changes,
};
use crate::{
    Error, Result,
    formats::{Writer, file_error},
};

const VERTEX_DATA: u32 = 34962;
const INDEX_DATA: u32 = 34963;

pub struct Builder {
    pub json: Value,
    /// The buffer that gets the new data, and where in it.
    buffer: usize,
    start: usize,
    data: Vec<u8>,
    /// New bytes for old places, by buffer and offset.
    overwrites: BTreeMap<usize, Vec<(usize, Vec<u8>)>>,
}

impl Builder {
    pub fn for_new_glb(json: Value) -> Self {
        Self { json, buffer: 0, start: 0, data: Vec::new(), overwrites: BTreeMap::new() }
    }

    pub(super) fn for_patch_of(gltf: &Gltf<'_>) -> Self {
        let (buffer, start) =
            gltf.binary_buffer().map_or((gltf.buffers.len(), 0), |binary| (0, binary.len().next_multiple_of(4)));
        Self { buffer, start, ..Self::for_new_glb(gltf.json.clone()) }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.data.is_empty() && self.overwrites.is_empty()
    }

    pub(super) fn overwrite<const N: usize>(&mut self, buffer: usize, offset: usize, values: &[[f32; N]]) {
        self.overwrites.entry(buffer).or_default().push((offset, little_endian(values).collect()));
    }

    pub fn add_floats<const N: usize>(&mut self, values: &[[f32; N]]) -> Result<usize> {
        let accessor =
            json!({"componentType": Component::F32 as u32, "count": values.len(), "type": format!("VEC{N}")});
        self.add(accessor, json!({"target": VERTEX_DATA}), |data| data.extend(little_endian(values)))
    }

    /// Indices of `size` bytes, or more if need be. The largest value of a type means a restart.
    pub fn add_indices(&mut self, indices: &[u32], size: usize) -> Result<usize> {
        let largest = indices.iter().copied().max().unwrap_or(0);
        let fits = |component: &Component| component.size() >= size && largest < (1 << (8 * component.size())) - 1;
        let component = [Component::U8, Component::U16].into_iter().find(fits).unwrap_or(Component::U32);
        let accessor = json!({"componentType": component as u32, "count": indices.len(), "type": "SCALAR"});
        self.add(accessor, json!({"target": INDEX_DATA}), |data| {
            indices.iter().for_each(|index| data.extend_from_slice(&index.to_le_bytes()[..component.size()]));
        })
    }

    /// An accessor like that of `data`, with the given ones of its elements.
    pub(super) fn add_copy(&mut self, data: &Data<'_>, elements: &[usize]) -> Result<usize> {
        let (mut accessor, stride) = (data.accessor.value.clone(), data.size().next_multiple_of(4));
        accessor
            .as_object_mut()
            .into_iter()
            .for_each(|members| members.retain(|key, _| key != "sparse" && key != "byteOffset"));
        (accessor["count"], accessor["componentType"]) = (elements.len().into(), (data.component as u32).into());
        // Draco's bounds are those from before quantization.
        if data.component == Component::F32 && !accessor["min"].is_null() {
            let column = |axis: usize| {
                (0..data.count).map(move |number| f32::from_le_bytes(data.element(number).as_chunks().0[axis]))
            };
            for (key, pick) in [("min", f32::min as fn(f32, f32) -> f32), ("max", f32::max)] {
                accessor[key] = (0..data.width).map(|axis| column(axis).reduce(pick)).collect();
            }
        }
        let view = if stride == data.size() {
            json!({"target": VERTEX_DATA})
        } else {
            json!({"target": VERTEX_DATA, "byteStride": stride})
        };
        self.add(accessor, view, |out| {
            elements
                .iter()
                .for_each(|&element| out.extend(data.element(element).iter().chain(&[0; 3][..stride - data.size()])));
        })
    }

    fn add(&mut self, mut accessor: Value, mut view: Value, fill: impl FnOnce(&mut Vec<u8>)) -> Result<usize> {
        let offset = self.data.len();
        fill(&mut self.data);
        (view["buffer"], view["byteOffset"], view["byteLength"]) =
            (self.buffer.into(), (self.start + offset).into(), (self.data.len() - offset).into());
        self.data.resize(self.data.len().next_multiple_of(4), 0);
        accessor["bufferView"] = self.push("bufferViews", view)?.into();
        self.push("accessors", accessor)
    }

    fn push(&mut self, list: &str, item: Value) -> Result<usize> {
        if self.json[list].is_null() {
            self.json[list] = json!([]);
        }
        let items =
            self.json[list].as_array_mut().ok_or_else(|| file_error(format!("/{list}"), "expected an array"))?;
        items.push(item);
        Ok(items.len() - 1)
    }

    pub fn into_new_glb(mut self) -> Result<Writer<'static>> {
        self.push("buffers", json!({"byteLength": self.data.len()}))?;
        glb(self.json.to_string(), Some((Cow::default(), self.data)), &[])
    }

    pub(super) fn into_patch_of<'a>(mut self, gltf: &'a Gltf<'_>) -> Result<Writer<'a>> {
        let data_uri =
            |bytes: &[u8]| Value::from(format!("data:application/octet-stream;base64,{}", STANDARD.encode(bytes)));
        let (container, mut binary) = (&gltf.container, gltf.container.binary.map(Cow::from));
        for (&buffer, overwrites) in &self.overwrites {
            let mut bytes = (*gltf.buffers[buffer]).as_ref().to_vec();
            overwrites.iter().for_each(|(offset, new)| bytes[*offset..][..new.len()].copy_from_slice(new));
            match self.json["buffers"][buffer].get_mut("uri").filter(|uri| uri.is_string()) {
                Some(uri) => *uri = data_uri(&bytes),
                None => binary = Some(bytes.into()),
            }
        }
        if !self.data.is_empty() && gltf.binary_buffer().is_some() {
            self.json["buffers"][0]["byteLength"] = (self.start + self.data.len()).into();
        } else if let data @ [_, ..] = &std::mem::take(&mut self.data)[..] {
            self.push("buffers", json!({"byteLength": data.len(), "uri": data_uri(data)}))?;
        }
        let mut text = String::new();
        write_changes(container.text, &gltf.json, &self.json, &mut text).map_err(|error| file_error("JSON", error))?;
        if container.is_glb {
            return glb(text, binary.map(|binary| (binary, self.data)), container.other_chunks);
        }
        Ok(Box::new(move |out| out.write_all(text.as_bytes())))
    }
}

impl Gltf<'_> {
    /// The binary chunk, if the first buffer is that.
    fn binary_buffer(&self) -> Option<&[u8]> {
        self.container.binary.filter(|_| !self.buffers.is_empty() && !self.json["buffers"][0]["uri"].is_string())
    }
}

fn little_endian<const N: usize>(values: &[[f32; N]]) -> impl Iterator<Item = u8> {
    values.as_flattened().iter().flat_map(|value| value.to_le_bytes())
}

/// The binary chunk is the old one, and what is added to it.
fn glb<'a>(text: String, binary: Option<(Cow<'a, [u8]>, Vec<u8>)>, other_chunks: &'a [u8]) -> Result<Writer<'a>> {
    let text_len = text.trim_end().len().next_multiple_of(4);
    let binary_len = binary.as_ref().map(|(old, new)| old.len().next_multiple_of(4) + new.len());
    let len = 20 + text_len + binary_len.map_or(0, |len| 8 + len) + other_chunks.len();
    Error::check_limit("bytes in a GLB", len as u64, u32::MAX.into(), "its 32-bit length")?;
    let word = |number: usize| (number as u32).to_le_bytes();
    Ok(Box::new(move |out| {
        let text = text.trim_end().as_bytes();
        [MAGIC, &word(2), &word(len), &word(text_len), JSON_CHUNK, text, &b"   "[..text_len - text.len()]]
            .iter()
            .try_for_each(|part| out.write_all(part))?;
        if let Some(((old, new), len)) = binary.zip(binary_len) {
            [&word(len), BINARY_CHUNK, &old, &[0; 3][..len - old.len() - new.len()], &new]
                .iter()
                .try_for_each(|part| out.write_all(part))?;
        }
        out.write_all(other_chunks)
    }))
}
