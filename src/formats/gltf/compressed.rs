//! Hands meshopt's and Draco's data to their decoders.

use draco_core::{DataType, DecoderBuffer, MeshDecoder, PointIndex};

use super::{
    Gltf,
    accessor::{Component, Data},
    json::Node,
};
use crate::Result;

pub const DRACO: &str = "KHR_draco_mesh_compression";

pub fn meshopt_extension<'a>(owner: &Node<'a>) -> Option<Node<'a>> {
    owner.extension("EXT_meshopt_compression").or_else(|| owner.extension("KHR_meshopt_compression"))
}

#[cfg(target_family = "wasm")]
pub fn decode_meshopt(extension: &Node<'_>, _: &[u8]) -> Result<Vec<u8>> {
    Err(extension.error("meshopt's decoder is C++, and is not built for WebAssembly"))
}

/// The decoder aborts on a shape that the extension forbids, so only the allowed ones reach it.
#[cfg(not(target_family = "wasm"))]
pub fn decode_meshopt(extension: &Node<'_>, bytes: &[u8]) -> Result<Vec<u8>> {
    use bytemuck::{cast_slice_mut as cast, pod_collect_to_vec as to_bytes};

    /// The decoder takes its stride from a type.
    #[derive(Clone)]
    struct Words<const N: usize>([u32; N]);
    impl<const N: usize> Default for Words<N> {
        fn default() -> Self {
            Self([0; N])
        }
    }
    macro_rules! decode_vertices {
        ($words:expr, $count:expr; $($size:literal)*) => {
            match $words {
                $($size => meshopt::decode_vertex_buffer::<Words<$size>>(bytes, $count).map(|all| all.into_iter().flat_map(|words| words.0).collect::<Vec<u32>>()),)*
                _ => return Err(extension.error("the stride must be from 4 to 256")),
            }
        };
    }

    let (count, stride) = (extension.get("count").whole()?, extension.get("byteStride").whole()?);
    if count.saturating_mul(stride) / 4096 > bytes.len() {
        return Err(extension.error(format!("a count of {count} is more than its {} bytes can hold", bytes.len())));
    }
    let damaged = |_| extension.error("the compressed data is damaged or cut off");
    let mut words = match (extension.value["mode"].as_str(), stride) {
        (Some("TRIANGLES"), 2) if count % 3 == 0 => {
            return meshopt::decode_index_buffer::<u16>(bytes, count).map(|all| to_bytes(&all)).map_err(damaged);
        }
        (Some("INDICES"), 2) => {
            return meshopt::decode_index_sequence::<u16>(bytes, count).map(|all| to_bytes(&all)).map_err(damaged);
        }
        (Some("TRIANGLES"), 4) if count % 3 == 0 => meshopt::decode_index_buffer(bytes, count),
        (Some("INDICES"), 4) => meshopt::decode_index_sequence(bytes, count),
        (Some("ATTRIBUTES"), _) if stride % 4 == 0 => decode_vertices!(stride / 4, count;
            1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32
            33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64),
        _ => return Err(extension.error("the mode, the stride and the count do not fit together")),
    }
    .map_err(damaged)?;
    match (extension.value["filter"].as_str().unwrap_or("NONE"), stride) {
        ("NONE", _) => {}
        ("OCTAHEDRAL", 4) => meshopt::decode_filter_oct::<i8>(cast(&mut words)),
        ("OCTAHEDRAL", 8) => meshopt::decode_filter_oct::<i16>(cast(&mut words)),
        ("QUATERNION", 8) => meshopt::decode_filter_quat(cast(&mut words)),
        ("EXPONENTIAL", _) => meshopt::decode_filter_exp::<1>(cast(&mut words)),
        ("COLOR", 4) => meshopt::decode_filter_color::<u8>(cast(&mut words)),
        ("COLOR", 8) => meshopt::decode_filter_color::<u16>(cast(&mut words)),
        _ => return Err(extension.error("the filter is unknown, or does not fit the stride")),
    }
    Ok(to_bytes(&words))
}

/// The decoded data of one primitive.
pub struct Draco<'a> {
    extension: Node<'a>,
    mesh: draco_core::Mesh,
}

impl<'a> Draco<'a> {
    pub fn decode(gltf: &'a Gltf<'_>, extension: Node<'a>) -> Result<Self> {
        let (mut buffer, mut mesh) =
            (DecoderBuffer::new(gltf.view(&extension.get("bufferView"))?.1), draco_core::Mesh::new());
        MeshDecoder::new()
            .decode(&mut buffer, &mut mesh)
            .map_err(|error| extension.error(format!("cannot decode: {error}")))?;
        Ok(Self { extension, mesh })
    }

    pub fn indices(&self) -> Vec<u32> {
        self.mesh.faces().as_flattened().iter().map(|point| point.0).collect()
    }

    pub fn holds(&self, attribute: &str) -> bool {
        !self.extension.value["attributes"][attribute].is_null()
    }

    pub fn attribute(&self, name: &str, accessor: Node<'a>) -> Result<Data<'a>> {
        let id = self.extension.get("attributes").get(name);
        let mismatch = || id.error("the compressed data has no such attribute, or not as its accessor describes it");
        let attribute = self.mesh.attribute_by_unique_id(id.whole()? as u32).ok_or_else(mismatch)?;
        let component = match attribute.data_type() {
            DataType::Int8 => Component::I8,
            DataType::Uint8 => Component::U8,
            DataType::Int16 => Component::I16,
            DataType::Uint16 => Component::U16,
            DataType::Uint32 => Component::U32,
            DataType::Float32 => Component::F32,
            _ => return Err(mismatch()),
        };
        let data = Data { component, count: self.mesh.num_points(), ..Data::described_by(accessor)? };
        let mut bytes = Vec::new();
        for point in 0..data.count as u32 {
            let start =
                (attribute.mapped_index(PointIndex(point)).0 as usize).saturating_mul(attribute.byte_stride() as usize);
            let value = attribute.buffer().data().get(start..).and_then(|rest| rest.get(..data.size()));
            bytes.extend(value.filter(|_| data.width == usize::from(attribute.num_components())).ok_or_else(mismatch)?);
        }
        Ok(Data { bytes: bytes.into(), stride: data.size(), ..data })
    }
}
