//! The names of other files, in OBJ and in its material libraries. They may hold spaces.

use std::ops::Range;

use crate::formats::text::{self, Words};

/// The names in an `mtllib` statement. Each ends with `.mtl`, or with the statement.
pub fn library_names(bytes: &[u8], arguments: Range<usize>) -> Vec<Range<usize>> {
    let words = before_comment(Words(&bytes[arguments]));
    let names = words.split_inclusive(|word| text::path(word).to_ascii_lowercase().ends_with(".mtl"));
    names.filter_map(|name| span_of(bytes, name)).collect()
}

/// Where a material library names its textures.
pub fn texture_names(bytes: &[u8]) -> Vec<Range<usize>> {
    let name_in = |line: Range<usize>| {
        let mut words = Words(&bytes[line]);
        let keyword = words.next()?.to_ascii_lowercase();
        let is_map = keyword.starts_with(b"map_") && keyword != b"map_aat";
        (is_map || matches!(&keyword[..], b"bump" | b"disp" | b"decal" | b"refl" | b"norm")).then_some(())?;
        // An option has one argument, or up to three numbers.
        while words.0.trim_ascii_start().starts_with(b"-") {
            words.nth(1);
            while words.number().is_ok() {}
        }
        span_of(bytes, &before_comment(words))
    };
    text::lines(bytes, text::mark_len(bytes)..bytes.len()).filter_map(name_in).collect()
}

/// A name such as `Material #25.png` is no comment. One starts with a `#` that is alone, or follows an extension.
fn before_comment(words: Words<'_>) -> Vec<&[u8]> {
    let mut may_end = true;
    let is_name = |word: &&[u8]| {
        let may_end_here = std::mem::replace(&mut may_end, word.contains(&b'.')) || word.len() == 1;
        !(word.starts_with(b"#") && may_end_here)
    };
    words.take_while(is_name).collect()
}

fn span_of(bytes: &[u8], words: &[&[u8]]) -> Option<Range<usize>> {
    Some(text::span(bytes, words.first()?).start..text::span(bytes, words.last()?).end)
}
