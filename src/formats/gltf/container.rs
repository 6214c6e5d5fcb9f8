//! Where a glTF's JSON and buffers are: in the chunks of a GLB, in data URIs, or in other files.

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use serde_json::Value;

use super::{compressed::meshopt_extension, json::Node, uris::path_in};
use crate::{
    Result,
    formats::{Bytes, Loader, check_end, file_error, text},
};

pub const MAGIC: &[u8] = b"glTF";
pub const JSON_CHUNK: &[u8] = b"JSON";
pub const BINARY_CHUNK: &[u8] = b"BIN\0";

pub struct Container<'a> {
    pub bytes: &'a [u8],
    /// The JSON, with no byte-order mark.
    pub text: &'a str,
    pub is_glb: bool,
    pub binary: Option<&'a [u8]>,
    /// Whatever follows the chunks that we know.
    pub other_chunks: &'a [u8],
}

impl<'a> Container<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        let is_glb = bytes.starts_with(MAGIC);
        let (mut json, mut binary, mut rest) = (bytes, None, &[][..]);
        if is_glb {
            let (version, len) = (word(bytes, 4)?, word(bytes, 8)?);
            if version != 2 {
                return Err(file_error("byte 4", format!("this is GLB version {version}, and only 2 is supported")));
            }
            let (whole, bytes) = (bytes, take(bytes, 0, len)?);
            check_end(whole, len)?;
            json = take(bytes, 20, word(bytes, 12)?)?;
            let mut at = 20 + json.len();
            if bytes.get(at + 4..at + 8) == Some(BINARY_CHUNK) {
                at += 8 + binary.insert(take(bytes, at + 8, word(bytes, at)?)?).len();
            }
            rest = &bytes[at..];
        }
        let json = &json[text::mark_len(json)..];
        let text = str::from_utf8(json)
            .map_err(|error| file_error(text::place(json, error.valid_up_to()), "glTF must be UTF-8"))?;
        // Some exporters pad the JSON chunk with zeros.
        Ok(Self { bytes, text: text.trim_end_matches('\0'), is_glb, binary, other_chunks: rest })
    }

    pub fn json(&self) -> Result<Value> {
        serde_json::from_str(self.text).map_err(|error| {
            file_error("JSON", if error.is_eof() { format!("the file is cut off: {error}") } else { error.to_string() })
        })
    }

    pub fn buffer(&self, number: usize, buffer: &Node<'_>, load: Loader<'_>) -> Result<Bytes<'a>> {
        let (uri, len) = (buffer.get("uri"), buffer.get("byteLength").whole()?);
        let bytes: Bytes<'a> = match (uri.value.as_str(), self.binary) {
            (None, Some(binary)) if number == 0 => Box::new(binary),
            // A stand-in for data that an extension compresses.
            (None, _) => return Ok(Box::new([])),
            _ if meshopt_extension(buffer).is_some_and(|extension| extension.value["fallback"] == true) => {
                return Ok(Box::new([]));
            }
            (Some(text), _) => match (text.split_once(','), path_in(text)) {
                (_, Some(path)) => load(&path).map_err(|error| uri.error(format!("cannot read {path:?}: {error}")))?,
                (Some((kind, data)), None) if kind.to_ascii_lowercase().ends_with(";base64") => Box::new(
                    STANDARD_NO_PAD
                        .decode(data.trim_end_matches('='))
                        .map_err(|error| uri.error(format!("bad base64: {error}")))?,
                ),
                _ => {
                    return Err(uri.error(format!(
                        "{} is no file or base64 data, and nothing is fetched",
                        text::quoted(text.as_bytes())
                    )));
                }
            },
        };
        match (*bytes).as_ref().len() {
            found if found < len => {
                Err(buffer.error(format!("the data is cut off: it holds {found} of the {len} bytes declared")))
            }
            _ => Ok(bytes),
        }
    }
}

fn take(bytes: &[u8], at: usize, len: usize) -> Result<&[u8]> {
    let (found, needed) = (bytes.len(), at.saturating_add(len));
    let cause =
        || format!("the file is cut off, or a length is wrong: it holds {found} of the {needed} bytes declared");
    bytes.get(at..needed).ok_or_else(|| file_error(format!("byte {at}"), cause()))
}

fn word(bytes: &[u8], at: usize) -> Result<usize> {
    Ok(u32::from_le(bytemuck::pod_read_unaligned(take(bytes, at, 4)?)) as usize)
}
