//! Where the nodes put each mesh.

use glam::{DAffine3, DMat4, DQuat, DVec3};
use serde_json::Value;

use super::json::Node;
use crate::Result;

/// For each mesh, the transform of each node that draws it.
pub fn instances(root: &Node<'_>) -> Result<Vec<Vec<DAffine3>>> {
    let nodes: Vec<_> = root.get("nodes").items()?.collect();
    let children =
        |node: &Node<'_>| node.get("children").items()?.map(|child| child.whole()).collect::<Result<Vec<_>>>();
    let mut children = nodes.iter().map(children).collect::<Result<Vec<_>>>()?;
    let have_parents: std::collections::HashSet<_> = children.iter().flatten().copied().collect();
    let centre = DAffine3::from_translation(
        numbers(&root.value["extensions"]["CESIUM_RTC"]["center"])
            .map_or(DVec3::ZERO, |[x, y, z]| DVec3::new(x, z, -y)),
    );
    let mut pending: Vec<_> =
        (0..nodes.len()).filter(|node| !have_parents.contains(node)).map(|node| (node, centre)).collect();
    let mut instances = vec![Vec::new(); root.get("meshes").items()?.len()];
    while let Some((number, parent)) = pending.pop() {
        let Some(node) = nodes.get(number) else { continue };
        let transform = parent * local_transform(node.value);
        if let Some(list) = node.get("mesh").whole().ok().and_then(|mesh| instances.get_mut(mesh)) {
            // A skin places its mesh by itself.
            list.push(if node.value["skin"].is_null() { transform } else { DAffine3::IDENTITY });
        }
        // Taking the children visits each once, even if the nodes form a cycle.
        pending.extend(std::mem::take(&mut children[number]).into_iter().map(|child| (child, transform)));
    }
    Ok(instances)
}

fn local_transform(node: &Value) -> DAffine3 {
    let parts = || {
        let [scale, translation] = [("scale", DVec3::ONE), ("translation", DVec3::ZERO)]
            .map(|(key, default)| numbers(&node[key]).map_or(default, DVec3::from));
        DAffine3::from_scale_rotation_translation(
            scale,
            numbers(&node["rotation"]).map_or(DQuat::IDENTITY, DQuat::from_array),
            translation,
        )
    };
    numbers(&node["matrix"]).map_or_else(parts, |matrix| DAffine3::from_mat4(DMat4::from_cols_array(&matrix)))
}

fn numbers<const N: usize>(array: &Value) -> Option<[f64; N]> {
    array.as_array()?.iter().map(Value::as_f64).collect::<Option<Vec<_>>>()?.try_into().ok()
}
