//! Reads JSON with errors that name the place, and writes changes into its original text.

use std::{collections::BTreeMap, fmt::Display};

use serde_json::{Value, value::RawValue};

use crate::{
    Error, Result,
    formats::{file_error, text},
};

/// A value and its JSON pointer. What is absent is null.
#[derive(Clone)]
pub struct Node<'a> {
    pub value: &'a Value,
    pub pointer: String,
}

impl<'a> Node<'a> {
    pub fn root(value: &'a Value) -> Self {
        Self { value, pointer: String::new() }
    }

    pub fn error(&self, cause: impl Display) -> Error {
        file_error(self.pointer.escape_debug(), cause)
    }

    pub fn get(&self, key: &str) -> Self {
        Self { value: &self.value[key], pointer: format!("{}/{key}", self.pointer) }
    }

    pub fn extension(&self, name: &str) -> Option<Self> {
        self.value["extensions"][name].is_object().then(|| self.get("extensions").get(name))
    }

    pub fn present(self) -> Option<Self> {
        (!self.value.is_null()).then_some(self)
    }

    /// The items of an array, which may be absent.
    pub fn items(self) -> Result<impl ExactSizeIterator<Item = Self>> {
        let items = if self.value.is_null() {
            &[][..]
        } else {
            self.value.as_array().ok_or_else(|| self.error("expected an array"))?
        };
        Ok(items
            .iter()
            .enumerate()
            .map(move |(number, value)| Self { value, pointer: format!("{}/{number}", self.pointer) }))
    }

    /// The names of an object's members.
    pub fn keys(&self) -> Result<impl Iterator<Item = &'a str>> {
        let members = self.value.as_object().ok_or_else(|| self.error("expected an object"))?;
        Ok(members.keys().map(String::as_str))
    }

    pub fn whole(&self) -> Result<usize> {
        whole(self.value).ok_or_else(|| self.error("expected a whole number that is not negative"))
    }

    pub fn whole_or(&self, default: usize) -> Result<usize> {
        if self.value.is_null() { Ok(default) } else { self.whole() }
    }
}

/// A number from 0 to 2⁵³, which may be spelled as `3.0` too.
pub fn whole(value: &Value) -> Option<usize> {
    value.as_f64().filter(|number| (0.0..9e15).contains(number)).and_then(text::whole)?.try_into().ok()
}

/// Appends `new` to `out`. Whatever it shares with `old`, which was parsed from `text`, keeps its spelling.
pub fn write_changes(text: &str, old: &Value, new: &Value, out: &mut String) -> serde_json::Result<()> {
    let member = |key: &str, value: &Value| format!("{}:{value}", Value::from(key));
    let (mut children, added): (Vec<_>, Vec<_>) = match (old, new) {
        _ if old == new => Default::default(),
        (Value::Array(old), Value::Array(new)) if new.len() >= old.len() => {
            let texts: Vec<&RawValue> = serde_json::from_str(text)?;
            let children = texts.iter().zip(old).zip(new).map(|((text, old), new)| (text.get(), old, new));
            (children.collect(), new[old.len()..].iter().map(Value::to_string).collect())
        }
        (Value::Object(old), Value::Object(new)) if old.keys().all(|key| new.contains_key(key)) => {
            let texts: BTreeMap<String, &RawValue> = serde_json::from_str(text)?;
            let added = new.iter().filter(|(key, _)| !old.contains_key(*key)).map(|(key, value)| member(key, value));
            (texts.iter().map(|(key, text)| (text.get(), &old[key], &new[key])).collect(), added.collect())
        }
        (Value::Object(_), Value::Object(kept)) => {
            let mut texts: BTreeMap<String, &RawValue> = serde_json::from_str(text)?;
            texts.retain(|key, _| kept.contains_key(key));
            let text = serde_json::to_string(&texts)?;
            return write_changes(&text, &serde_json::from_str(&text)?, new, out);
        }
        _ => {
            out.push_str(&new.to_string());
            return Ok(());
        }
    };
    children.sort_by_key(|(child, ..)| child.as_ptr());
    let mut copied = 0;
    for (child, old, new) in children {
        let span = text::span(text.as_bytes(), child.as_bytes());
        out.push_str(&text[std::mem::replace(&mut copied, span.end)..span.start]);
        write_changes(child, old, new, out)?;
    }
    if !added.is_empty() && copied > 0 {
        out.push(',');
    } else if !added.is_empty() {
        copied = text.find(['[', '{']).map_or(0, |bracket| bracket + 1);
        out.push_str(&text[..copied]);
    }
    out.push_str(&added.join(","));
    out.push_str(&text[copied..]);
    Ok(())
}
