//! The URIs with which a glTF names other files.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::Value;

const ESCAPED_IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// Each URI that names a file, and its path. It goes by the names of keys, so that unknown extensions count too.
pub fn of_files(root: &mut Value) -> Vec<(&mut Value, String)> {
    fn search<'a>(key: &str, value: &'a mut Value, found: &mut Vec<(&'a mut Value, String)>) {
        match (key, value) {
            ("extras", _) => {}
            (_, Value::Array(items)) => items.iter_mut().for_each(|item| search("", item, found)),
            (_, Value::Object(members)) => members.iter_mut().for_each(|(key, member)| search(key, member, found)),
            ("uri" | "schemaUri", uri) => found.extend(uri.as_str().and_then(path_in).map(|path| (uri, path))),
            _ => {}
        }
    }
    let mut found = Vec::new();
    search("", root, &mut found);
    found
}

/// The path that a URI spells, unless it has a scheme or a host.
pub fn path_in(uri: &str) -> Option<String> {
    // A single letter is a Windows drive.
    let is_scheme =
        |name: &str| name.len() > 1 && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte));
    let path = (!uri.split_once(':').is_some_and(|(name, _)| is_scheme(name)))
        .then(|| percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/"));
    path.filter(|path| !path.starts_with("//"))
}

pub fn spelling(path: &str) -> String {
    utf8_percent_encode(path, ESCAPED_IN_A_PATH).to_string()
}
