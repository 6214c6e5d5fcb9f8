//! Finds stored floats that nothing else uses. Overwriting those keeps a file from growing.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::{
    Gltf,
    accessor::{Component, Data},
    compressed::meshopt_extension,
    json::{Node, whole},
};

/// The buffer, the start and the end of a view's bytes.
type Extent = [usize; 3];

#[derive(Default)]
pub struct Uses {
    /// How often each accessor and each buffer view is named.
    accessors: HashMap<usize, usize>,
    views: HashMap<usize, usize>,
    /// Those that share no byte with another.
    lone_extents: HashSet<Extent>,
}

impl Uses {
    pub fn new(json: &Value) -> Self {
        let (mut uses, mut extents) = (Self::default(), Vec::new());
        uses.count(json, false, &mut extents);
        extents.sort_unstable();
        let mut reached = [0; 2];
        for (number, &extent @ [buffer, start, end]) in extents.iter().enumerate() {
            let ends_in_time = extents.get(number + 1).is_none_or(|next| [buffer, end] <= [next[0], next[1]]);
            uses.lone_extents.extend((reached <= [buffer, start] && ends_in_time).then_some(extent));
            reached = reached.max([buffer, end]);
        }
        uses
    }

    /// Goes by the names of keys, so that uses in unknown extensions are found too.
    fn count(&mut self, value: &Value, names_accessors: bool, extents: &mut Vec<Extent>) {
        match value {
            Value::Array(items) => items.iter().for_each(|item| self.count(item, names_accessors, extents)),
            Value::Object(members) => {
                extents.extend(extent(value));
                whole(&value["bufferView"]).into_iter().for_each(|view| *self.views.entry(view).or_default() += 1);
                for (key, member) in members {
                    let is_list = matches!(key.as_str(), "attributes" | "targets" | "output");
                    self.count(member, names_accessors || is_list, extents);
                }
            }
            _ => {
                if let Some(accessor) = whole(value).filter(|_| names_accessors) {
                    *self.accessors.entry(accessor).or_default() += 1;
                }
            }
        }
    }

    /// The buffer and the offset of the `data` at `index`, if it is plain floats in the file itself, and
    /// has no more than these `users`.
    pub fn room(&self, gltf: &Gltf<'_>, index: &Node<'_>, data: &Data<'_>, users: usize) -> Option<(usize, usize)> {
        let (accessor, view_index) = (&data.accessor, data.accessor.get("bufferView"));
        let view = gltf.item(&view_index, "bufferViews").ok()?;
        let extent @ [buffer, start, _] = extent(view.value)?;
        let is_plain =
            data.component == Component::F32 && data.stride == data.size() && meshopt_extension(&view).is_none();
        let is_bare = ["sparse", "min", "max"].iter().all(|key| accessor.value[key].is_null());
        let is_private = self.accessors.get(&whole(index.value)?) == Some(&users)
            && self.views.get(&whole(view_index.value)?) == Some(&1)
            && self.lone_extents.contains(&extent);
        let is_embedded = gltf.json["buffers"][buffer]["uri"].as_str().is_none_or(|uri| uri.starts_with("data:"));
        let offset = start + accessor.get("byteOffset").whole_or(0).ok()?;
        (is_plain && is_bare && is_private && is_embedded).then_some((buffer, offset))
    }
}

fn extent(view: &Value) -> Option<Extent> {
    let (buffer, start) = (whole(&view["buffer"])?, whole(&view["byteOffset"]).unwrap_or(0));
    Some([buffer, start, start.saturating_add(whole(&view["byteLength"])?)])
}
