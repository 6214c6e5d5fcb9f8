//! The names of other files, in OBJ and in its material libraries. They may hold spaces.

use std::ops::Range;

use crate::formats::text::{self, Words};

/// A name as a path. Windows tools write backslashes, and some write quotes.
pub fn path(name: &[u8]) -> String {
    String::from_utf8_lossy(name).trim_matches('"').replace('\\', "/")
}

/// The names in an `mtllib` statement. Each ends with `.mtl`, or with the statement.
pub fn library_names(bytes: &[u8], arguments: Range<usize>) -> Vec<Range<usize>> {
    let words: Vec<_> = Words(&bytes[arguments]).take_while(|word| !word.starts_with(b"#")).collect();
    let names = words.split_inclusive(|word| path(word).to_ascii_lowercase().ends_with(".mtl"));
    names.map(|name| text::span(bytes, name[0]).start..text::span(bytes, name[name.len() - 1]).end).collect()
}

/// Where a material library names its textures.
pub fn texture_names(bytes: &[u8]) -> Vec<Range<usize>> {
    let name_in = |line: Range<usize>| {
        let mut words = Words(&bytes[line.clone()]);
        let keyword = words.next()?.to_ascii_lowercase();
        let is_map = keyword.starts_with(b"map_") && keyword != b"map_aat";
        (is_map || matches!(&keyword[..], b"bump" | b"disp" | b"decal" | b"refl" | b"norm")).then_some(())?;
        // An option has one argument, or up to three numbers.
        while words.0.trim_ascii_start().starts_with(b"-") {
            words.nth(1);
            while words.number().is_ok() {}
        }
        Some(text::span(bytes, words.next()?).start..line.end)
    };
    text::lines(bytes, text::mark_len(bytes)..bytes.len()).filter_map(name_in).collect()
}
