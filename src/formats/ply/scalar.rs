//! PLY's number types, and their binary form.

use crate::formats::text::Words;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Signed(usize),
    Unsigned(usize),
    Float,
    Double,
}

impl Type {
    pub fn parse(words: &mut Words<'_>) -> Result<Self, String> {
        let before = words.clone();
        Ok(match words.next().unwrap_or_default().to_ascii_lowercase().as_slice() {
            b"char" | b"int8" => Self::Signed(1),
            b"uchar" | b"uint8" => Self::Unsigned(1),
            b"short" | b"int16" => Self::Signed(2),
            b"ushort" | b"uint16" => Self::Unsigned(2),
            b"int" | b"int32" => Self::Signed(4),
            b"uint" | b"uint32" => Self::Unsigned(4),
            b"int64" => Self::Signed(8),
            b"uint64" => Self::Unsigned(8),
            b"float" | b"float32" => Self::Float,
            b"double" | b"float64" => Self::Double,
            _ => return Err(before.expected("a number type")),
        })
    }

    pub fn name(self) -> &'static str {
        let by_size = |names: [&'static str; 4]| names[self.size().ilog2() as usize];
        match self {
            Self::Signed(_) => by_size(["char", "short", "int", "int64"]),
            Self::Unsigned(_) => by_size(["uchar", "ushort", "uint", "uint64"]),
            Self::Float => "float",
            Self::Double => "double",
        }
    }

    #[inline]
    pub fn size(self) -> usize {
        match self {
            Self::Signed(size) | Self::Unsigned(size) => size,
            Self::Float => 4,
            Self::Double => 8,
        }
    }

    /// The largest value of an integer type.
    pub fn integer_max(self) -> Option<f64> {
        match self {
            Self::Signed(size) => Some((u64::MAX >> (65 - 8 * size)) as f64),
            Self::Unsigned(size) => Some((u64::MAX >> (64 - 8 * size)) as f64),
            Self::Float | Self::Double => None,
        }
    }

    /// `bytes` holds exactly one value.
    #[inline]
    pub fn decode(self, bytes: &[u8], is_big_endian: bool) -> f64 {
        let spare_bits = 64 - 8 * bytes.len();
        let little = match *bytes {
            [a] => u64::from(a),
            [a, b] => u16::from_le_bytes([a, b]).into(),
            [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
            _ => u64::from_le(bytemuck::pod_read_unaligned(bytes)),
        };
        let bits = if is_big_endian { little.swap_bytes() >> spare_bits } else { little };
        match self {
            Self::Signed(_) => ((bits << spare_bits) as i64 >> spare_bits) as f64,
            Self::Unsigned(_) => bits as f64,
            Self::Float => f32::from_bits(bits as u32).into(),
            Self::Double => f64::from_bits(bits),
        }
    }

    #[inline]
    pub fn encode(self, value: f64, is_big_endian: bool, out: &mut Vec<u8>) {
        let bits = match self {
            Self::Signed(_) | Self::Unsigned(_) => value as i64 as u64,
            Self::Float => (value as f32).to_bits().into(),
            Self::Double => value.to_bits(),
        };
        if is_big_endian {
            out.extend_from_slice(&bits.to_be_bytes()[8 - self.size()..]);
        } else {
            out.extend_from_slice(&bits.to_le_bytes()[..self.size()]);
        }
    }
}
