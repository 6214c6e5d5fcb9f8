//! Lines, words and numbers of text formats. Text stays bytes, so comments may be in any encoding.

use std::{fmt::NumBuffer, ops::Range};

/// Text is parsed and patched in parallel, in blocks of about this many bytes.
const BLOCK_BYTES: usize = 1 << 18;

/// The length of a UTF-8 byte-order mark at the start of `text`, or zero.
pub fn mark_len(text: &[u8]) -> usize {
    if text.starts_with(b"\xEF\xBB\xBF") { 3 } else { 0 }
}

/// Each line in `range` that is not blank, without the space round it. LF, CRLF and CR all end one.
pub fn lines(text: &[u8], range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut rest = range;
    std::iter::from_fn(move || {
        rest.start = rest.end - text[rest.clone()].trim_ascii_start().len();
        let line = &text[rest.clone()];
        let line = &line[..memchr::memchr2(b'\n', b'\r', line).unwrap_or(line.len())];
        let start = rest.start;
        rest.start += line.len();
        (!line.is_empty()).then(|| start..start + line.trim_ascii_end().len())
    })
}

/// Cuts the text from `start` on into blocks of whole lines.
pub fn blocks(text: &[u8], mut start: usize) -> Vec<Range<usize>> {
    let mut blocks = Vec::new();
    while start < text.len() {
        let least = text.len().min(start + BLOCK_BYTES);
        let end = memchr::memchr2(b'\n', b'\r', &text[least..]).map_or(text.len(), |offset| least + offset);
        blocks.push(start..end);
        start = end;
    }
    blocks
}

/// The line end that the text uses first.
pub fn newline(text: &[u8]) -> &'static [u8] {
    match memchr::memchr2(b'\n', b'\r', text).map(|at| &text[at..]) {
        Some([b'\r', b'\n', ..]) => b"\r\n",
        Some([b'\r', ..]) => b"\r",
        _ => b"\n",
    }
}

/// "line N", for the line that holds byte `at`.
pub fn place(text: &[u8], at: usize) -> String {
    let ending = *newline(text).last().unwrap_or(&b'\n');
    format!("line {}", 1 + memchr::memchr_iter(ending, &text[..at]).count())
}

/// A word for a message: quoted, escaped and not too long.
pub fn quoted(word: &[u8]) -> String {
    format!("{:?}", String::from_utf8_lossy(&word[..word.len().min(40)]))
}

/// A file's name as a path. Windows tools write backslashes, and some write quotes.
pub fn path(name: &[u8]) -> String {
    String::from_utf8_lossy(name).trim_matches('"').replace('\\', "/")
}

/// The words of one line.
#[derive(Clone)]
pub struct Words<'a>(pub &'a [u8]);

impl<'a> Iterator for Words<'a> {
    type Item = &'a [u8];

    #[inline]
    fn next(&mut self) -> Option<&'a [u8]> {
        let rest = self.0.trim_ascii_start();
        let word;
        (word, self.0) = rest.split_at(rest.iter().position(u8::is_ascii_whitespace).unwrap_or(rest.len()));
        (!word.is_empty()).then_some(word)
    }
}

impl Words<'_> {
    #[inline]
    pub fn number(&mut self) -> Result<f64, String> {
        let rest = self.0.trim_ascii_start();
        match fast_float2::parse_partial(rest) {
            Ok((number, len)) if rest.get(len).is_none_or(u8::is_ascii_whitespace) => {
                self.0 = &rest[len..];
                Ok(number)
            }
            _ => Err(self.expected("a number")),
        }
    }

    /// A whole number, which may be spelled as `+3` or `3.0` too.
    #[inline]
    pub fn integer(&mut self) -> Result<i64, String> {
        let rest = self.0.trim_ascii_start();
        let (value, len) = leading_digits(rest);
        if len > 0 && rest.get(len).is_none_or(u8::is_ascii_whitespace) {
            self.0 = &rest[len..];
            return Ok(value);
        }
        let before = self.clone();
        self.number().ok().and_then(whole).ok_or_else(|| before.expected("a whole number"))
    }

    #[cold]
    pub fn expected(&self, what: &str) -> String {
        let found = self.clone().next().map_or("the end of the line".into(), quoted);
        format!("expected {what}, found {found}")
    }
}

/// The value of up to 18 digits at the start of `text`, and how many there are.
#[inline]
pub fn leading_digits(text: &[u8]) -> (i64, usize) {
    let digits = text.iter().take(18).take_while(|byte| byte.is_ascii_digit());
    digits.fold((0, 0), |(value, len), digit| (10 * value + i64::from(digit - b'0'), len + 1))
}

pub fn whole(number: f64) -> Option<i64> {
    (number.fract() == 0.0).then_some(number as i64)
}

/// Writes the shortest digits that read back as `value`.
#[inline]
pub fn push_float(out: &mut Vec<u8>, value: impl zmij::Float) {
    out.extend_from_slice(zmij::Buffer::new().format(value).trim_suffix(".0").as_bytes());
}

/// Writes three numbers, each after a space.
#[inline]
pub fn push_vector(out: &mut Vec<u8>, vector: [impl zmij::Float; 3]) {
    for value in vector {
        out.push(b' ');
        push_float(out, value);
    }
}

#[inline]
pub fn push_integer(out: &mut Vec<u8>, value: i64) {
    out.extend_from_slice(value.format_into(&mut NumBuffer::new()).as_bytes());
}

/// Where `part`, a slice of `whole`, lies in it.
#[inline]
pub fn span(whole: &[u8], part: &[u8]) -> Range<usize> {
    whole.subslice_range(part).expect("the part was cut from the whole").into()
}

/// Copies bytes in order, but for the ranges that are replaced.
pub struct Splicer<'a> {
    pub bytes: &'a [u8],
    pub copied: usize,
    pub out: &'a mut Vec<u8>,
}

impl Splicer<'_> {
    /// Copies up to `range` and skips it. Returns where to write what replaces it.
    #[inline]
    pub fn replace(&mut self, range: Range<usize>) -> &mut Vec<u8> {
        self.out.extend_from_slice(&self.bytes[self.copied..range.start]);
        self.copied = range.end;
        self.out
    }

    pub fn finish(mut self, end: usize) {
        self.replace(end..end);
    }
}
