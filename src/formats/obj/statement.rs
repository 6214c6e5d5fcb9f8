//! The statements of an OBJ file, and the words in them.

use std::{borrow::Cow, ops::Range};

use crate::formats::text::{self, Words};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keyword {
    Position,
    Normal,
    Face,
    SmoothingGroup,
    Library,
    FreeFormSurface,
    Other,
}

pub struct Statement {
    pub keyword: Keyword,
    pub start: usize,
    /// From the keyword's end to the end of the last line.
    pub rest: Range<usize>,
    is_continued: bool,
}

/// Cuts a file into blocks of whole statements, each with its last line end.
pub fn blocks(bytes: &[u8]) -> Vec<Range<usize>> {
    let (mut blocks, mut start) = (Vec::new(), 0);
    for block in text::blocks(bytes, 0) {
        if block.end == bytes.len() || !bytes[block.clone()].trim_ascii_end().ends_with(b"\\") {
            let end = line_end(bytes, block.end);
            blocks.push(std::mem::replace(&mut start, end)..end);
        }
    }
    blocks
}

/// Just past the line end that follows `at`, with only spaces between.
pub fn line_end(bytes: &[u8], at: usize) -> usize {
    let at = at + bytes[at..].iter().take_while(|byte| matches!(byte, b' ' | b'\t' | b'\x0C')).count();
    bytes.len().min(at + if bytes[at..].starts_with(b"\r\n") { 2 } else { 1 })
}

#[inline]
pub fn all(bytes: &[u8], range: Range<usize>) -> impl Iterator<Item = Statement> {
    let mut lines = text::lines(bytes, range.start.max(text::mark_len(bytes))..range.end);
    std::iter::from_fn(move || {
        let line = lines.next()?;
        let word = Words(&bytes[line.clone()]).next()?;
        let keyword = match word {
            [b'v' | b'V'] => Keyword::Position,
            [b'f' | b'F'] | [b'f' | b'F', b'o' | b'O'] => Keyword::Face,
            [b'v' | b'V', b'n' | b'N'] => Keyword::Normal,
            [b's' | b'S'] => Keyword::SmoothingGroup,
            _ if word.eq_ignore_ascii_case(b"mtllib") => Keyword::Library,
            _ if word.eq_ignore_ascii_case(b"surf") => Keyword::FreeFormSurface,
            _ => Keyword::Other,
        };
        let mut rest = line.start + word.len()..line.end;
        // Elsewhere a last backslash may be a part of a name or a comment.
        while bytes[rest.end - 1] == b'\\'
            && keyword != Keyword::Other
            && (rest.end > line.end || !bytes[line.clone()].contains(&b'#'))
            && let Some(next) = lines.next()
        {
            rest.end = next.end;
        }
        Some(Statement { keyword, start: line.start, is_continued: rest.end > line.end, rest })
    })
}

impl Statement {
    /// The bytes of `rest` up to any comment, with spaces for backslashes.
    #[inline]
    pub fn arguments<'a>(&self, bytes: &'a [u8]) -> Cow<'a, [u8]> {
        let rest = &bytes[self.rest.clone()];
        let rest = &rest[..memchr::memchr(b'#', rest).unwrap_or(rest.len())];
        if self.is_continued {
            rest.iter().map(|&byte| if byte == b'\\' { b' ' } else { byte }).collect()
        } else {
            rest.into()
        }
    }
}

/// The position, texture and normal indices of a corner. Those that it lacks are empty.
#[inline]
pub fn corner_parts(corner: &[u8]) -> (&[u8], &[u8], &[u8]) {
    let mut parts = corner.splitn(3, |&byte| byte == b'/');
    let mut next = || parts.next().unwrap_or_default();
    (next(), next(), next())
}

/// An index that counts from one or, if negative, back from the `seen` items, as one from zero.
#[inline]
pub fn index(word: &[u8], seen: usize, total: usize, what: &str) -> Result<u32, String> {
    let index = Words(word).integer()?;
    let resolved = if index < 0 { (seen as i64).saturating_add(index) } else { index - 1 };
    if (0..total as i64).contains(&resolved) {
        return Ok(resolved as u32);
    }
    let count = if index < 0 { seen } else { total };
    Err(format!("index {index} is out of range: there are {count} {what}, and they count from 1"))
}

pub fn smoothing_group(mut words: Words<'_>) -> Result<u32, String> {
    match words.clone().next().unwrap_or(b"off").to_ascii_lowercase().as_slice() {
        b"off" | b"null" => Ok(0),
        b"on" => Ok(1),
        // Some exporters write a mask of 32 bits, with a sign.
        _ => Ok(words.integer()? as u32),
    }
}
