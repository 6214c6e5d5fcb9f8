//! The elements of an accessor, wherever they lie and however they are stored.

use std::borrow::Cow;

use super::{Gltf, compressed, json::Node};
use crate::Result;

/// The values are glTF's `componentType`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Component {
    I8 = 5120,
    U8 = 5121,
    I16 = 5122,
    U16 = 5123,
    U32 = 5125,
    F32 = 5126,
}

pub struct Data<'a> {
    pub accessor: Node<'a>,
    pub bytes: Cow<'a, [u8]>,
    pub stride: usize,
    pub count: usize,
    pub component: Component,
    /// Components in an element, with a matrix's padding.
    pub width: usize,
}

impl Component {
    fn parse(node: &Node<'_>) -> Result<Self> {
        let (code, all) = (node.whole()?, [Self::I8, Self::U8, Self::I16, Self::U16, Self::U32, Self::F32]);
        all.into_iter()
            .find(|&component| component as usize == code)
            .ok_or_else(|| node.error(format!("{code} is no component type")))
    }

    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }
}

impl<'a> Data<'a> {
    /// An accessor's shape, with no bytes yet.
    pub fn described_by(accessor: Node<'a>) -> Result<Self> {
        let (component, kind) = (Component::parse(&accessor.get("componentType"))?, accessor.get("type"));
        let matrix = |side: usize| side * (side * component.size()).next_multiple_of(4) / component.size();
        let widths = [
            ("SCALAR", 1),
            ("VEC2", 2),
            ("VEC3", 3),
            ("VEC4", 4),
            ("MAT2", matrix(2)),
            ("MAT3", matrix(3)),
            ("MAT4", 16),
        ];
        let (_, width) = widths
            .into_iter()
            .find(|(name, _)| kind.value == name)
            .ok_or_else(|| kind.error("expected a type such as VEC3"))?;
        let count = accessor.get("count").whole()?;
        Ok(Self { accessor, bytes: Cow::default(), stride: width * component.size(), count, component, width })
    }

    pub fn size(&self) -> usize {
        self.width * self.component.size()
    }

    pub fn element(&self, number: usize) -> &[u8] {
        &self.bytes[number * self.stride..][..self.size()]
    }

    fn decode<T, const SIZE: usize, const N: usize>(&self, decode: impl Fn([u8; SIZE]) -> T) -> Vec<[T; N]> {
        let element = |bytes: &[u8]| bytemuck::pod_read_unaligned::<[[u8; SIZE]; N]>(&bytes[..SIZE * N]).map(&decode);
        self.bytes.chunks(self.stride).take(self.count).map(element).collect()
    }

    pub fn floats<const N: usize>(&self) -> Result<Vec<[f32; N]>> {
        if self.width != N {
            return Err(self.accessor.get("type").error(format!("expected VEC{N}")));
        }
        let is_normalized = self.accessor.value["normalized"] == true;
        let scaled = |value: f32, max: f32| if is_normalized { (value / max).max(-1.0) } else { value };
        Ok(match self.component {
            Component::I8 => self.decode(|bytes| scaled(i8::from_le_bytes(bytes).into(), 127.0)),
            Component::U8 => self.decode(|bytes| scaled(u8::from_le_bytes(bytes).into(), 255.0)),
            Component::I16 => self.decode(|bytes| scaled(i16::from_le_bytes(bytes).into(), 32767.0)),
            Component::U16 => self.decode(|bytes| scaled(u16::from_le_bytes(bytes).into(), 65535.0)),
            Component::U32 => self.decode(|bytes| u32::from_le_bytes(bytes) as f32),
            Component::F32 => self.decode(f32::from_le_bytes),
        })
    }

    pub fn indices(&self) -> Result<Vec<u32>> {
        let indices: Vec<[u32; 1]> = match (self.component, self.width) {
            (Component::U8, 1) => self.decode(|bytes| u8::from_le_bytes(bytes).into()),
            (Component::U16, 1) => self.decode(|bytes| u16::from_le_bytes(bytes).into()),
            (Component::U32, 1) => self.decode(u32::from_le_bytes),
            _ => return Err(self.accessor.error("indices must be unsigned scalars")),
        };
        Ok(indices.into_flattened())
    }
}

impl Gltf<'_> {
    pub fn accessor(&self, index: &Node<'_>) -> Result<Data<'_>> {
        let mut data = Data::described_by(self.item(index, "accessors")?)?;
        let (source, size) = (data.accessor.clone(), data.size());
        if source.get("bufferView").present().is_some() {
            self.read_into(&mut data, &source)?;
        } else {
            // Zeros take no room in the file, so only this keeps a wrong count from filling memory.
            let most = (1 << 20) + 16 * self.buffers.iter().map(|buffer| (**buffer).as_ref().len()).sum::<usize>();
            if data.count > most {
                return Err(source.error(format!("a count of {} is more than the file can describe", data.count)));
            }
            data.bytes = vec![0; data.count * size].into();
        }
        if let Some(sparse) = source.get("sparse").present() {
            let (count, places) = (sparse.get("count").whole()?, sparse.get("indices"));
            let component = Component::parse(&places.get("componentType"))?;
            let mut indices = Data {
                accessor: places.clone(),
                bytes: Cow::default(),
                stride: component.size(),
                count,
                component,
                width: 1,
            };
            let mut values = Data { count, ..Data::described_by(source)? };
            self.read_into(&mut indices, &places)?;
            self.read_into(&mut values, &sparse.get("values"))?;
            for (number, index) in indices.indices()?.into_iter().enumerate() {
                if index as usize >= data.count {
                    return Err(
                        places.error(format!("index {index} is out of range: there are {} elements", data.count))
                    );
                }
                data.bytes.to_mut()[index as usize * data.stride..][..size].copy_from_slice(values.element(number));
            }
        }
        Ok(data)
    }

    /// Points `data` at the bytes that the `bufferView` and the `byteOffset` of `source` name.
    fn read_into<'a>(&'a self, data: &mut Data<'a>, source: &Node<'_>) -> Result<()> {
        let (view, bytes) = self.view(&source.get("bufferView"))?;
        data.stride =
            view.get("byteStride").whole_or(0).map(|stride| if stride == 0 { data.size() } else { stride })?;
        let layout =
            crate::Layout { offset: source.get("byteOffset").whole_or(0)?, stride: data.stride, count: data.count };
        data.bytes = bytes
            [layout.range("its buffer view", data.size(), bytes.len()).map_err(|error| source.error(error))?]
        .into();
        Ok(())
    }

    pub fn view(&self, index: &Node<'_>) -> Result<(Node<'_>, &[u8])> {
        let view = self.item(index, "bufferViews")?;
        let Some(extension) = compressed::meshopt_extension(&view) else {
            return self.range_of_buffer(&view).map(|bytes| (view, bytes));
        };
        let cache = &self.decompressed[index.whole()?];
        if cache.get().is_none() {
            let bytes = compressed::decode_meshopt(&extension, self.range_of_buffer(&extension)?)?;
            cache.get_or_init(|| bytes);
        }
        Ok((view, cache.get().map_or(&[], Vec::as_slice)))
    }

    fn range_of_buffer(&self, range: &Node<'_>) -> Result<&[u8]> {
        let declared = self.item(&range.get("buffer"), "buffers")?.get("byteLength").whole()?;
        let buffer = (*self.buffers[range.get("buffer").whole()?]).as_ref();
        let (start, size) = (range.get("byteOffset").whole_or(0)?, buffer.len().min(declared));
        let end = start.saturating_add(range.get("byteLength").whole()?);
        buffer[..size]
            .get(start..end)
            .ok_or_else(|| range.error(format!("it ends at byte {end}, past the end of its {size}-byte buffer")))
    }

    /// The object that an index names in one of the root's lists.
    pub fn item(&self, index: &Node<'_>, list: &str) -> Result<Node<'_>> {
        let (number, count) = (index.whole()?, self.json[list].as_array().map_or(0, Vec::len));
        let value = self.json[list].as_array().and_then(|items| items.get(number)).filter(|value| value.is_object());
        let value =
            value.ok_or_else(|| index.error(format!("index {number} is out of range: there are {count} {list}")))?;
        Ok(Node { value, pointer: format!("/{list}/{number}") })
    }
}
