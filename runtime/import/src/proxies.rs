//! Collision proxies: convex meshes that an artist has made to stand for a node, and named after it.

use std::collections::HashMap;

use crate::Model;

/// For any convex shape, a box, a sphere and a capsule.
const PREFIXES: [&str; 4] = ["UCX_", "UBX_", "USP_", "UCP_"];

/// What follows the prefix in the name of a proxy.
pub(crate) fn subject(name: &str) -> Option<&str> {
    let (prefix, rest) = name.split_at_checked(PREFIXES[0].len())?;
    PREFIXES.iter().any(|known| known.eq_ignore_ascii_case(prefix)).then_some(rest)
}

/// By node, the proxies that stand for it. One whose node is not there stands for itself.
pub(crate) fn by_node(model: &Model) -> HashMap<usize, Vec<usize>> {
    let meshes = || model.nodes.iter().enumerate().filter(|(_, node)| node.mesh.is_some());
    if meshes().all(|(_, node)| subject(&node.name).is_none()) {
        return HashMap::new();
    }
    let named: HashMap<&str, usize> = meshes().map(|(index, node)| (node.name.as_str(), index)).collect();
    let mut proxies: HashMap<usize, Vec<usize>> = HashMap::new();
    for (index, node) in meshes().filter(|(_, node)| !node.extras.ignore) {
        // `UCX_Wall_02` and `UCX_Wall.001` are for `Wall`, unless there is a node of the longer name.
        let mut stems = std::iter::successors(subject(&node.name), |name| {
            let (stem, number) = name.rsplit_once(['_', '.', '#'])?;
            number.bytes().all(|digit| digit.is_ascii_digit()).then_some(stem)
        });
        if subject(&node.name).is_some() {
            proxies.entry(stems.find_map(|stem| named.get(stem).copied()).unwrap_or(index)).or_default().push(index);
        }
    }
    proxies
}
