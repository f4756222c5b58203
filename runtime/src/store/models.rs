//! Stores each of a file's models, meshes and palettes once, however many buildings have it.

use std::collections::HashMap;
use std::sync::Arc;

use glam::Mat4;
use rubble_import::render::{Art, ArtMesh, ArtNode, Palette, Primitive};
use rubble_import::{Cooked, CookedMember, CookedNode};
use rubble_sim::geometry::Polytope;
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_128;

use super::{Stores, v2};
use crate::limits::{Checked, require};
use crate::spec::check_cooked;

/// The stored forms of one kind of thing.
struct Table<S> {
    items: Vec<S>,
    by_address: HashMap<usize, u32>,
    /// A model that was read twice has two addresses.
    by_content: HashMap<u128, u32>,
}

impl<S> Default for Table<S> {
    fn default() -> Self {
        Self { items: Vec::new(), by_address: HashMap::new(), by_content: HashMap::new() }
    }
}

impl<S: Serialize> Table<S> {
    fn index<T>(&mut self, live: &Arc<T>, store: impl FnOnce() -> S) -> u32 {
        *self.by_address.entry(Arc::as_ptr(live).addr()).or_insert_with(|| {
            let stored = store();
            *self.by_content.entry(xxh3_128(&postcard::to_stdvec(&stored).unwrap_or_default())).or_insert_with(|| {
                self.items.push(stored);
                self.items.len() as u32 - 1
            })
        })
    }
}

/// The models of a file that is being written. All that it is given must outlive it.
#[derive(Default)]
pub(super) struct ModelTables {
    cooked: Table<v2::Cooked>,
    meshes: Table<Vec<v2::Primitive>>,
    palettes: Table<v2::Palette>,
}

impl ModelTables {
    /// The index that a model has in the file.
    pub(super) fn index(&mut self, live: &Arc<Cooked>) -> u32 {
        let Cooked { origin, nodes, notes, art } = &**live;
        let mut node = |&ArtNode { index, ref mesh, transform, cooked }: &ArtNode| {
            let mesh = self.meshes.index(mesh, || Stores::store(&**mesh));
            v2::ArtNode { index, mesh, transform: transform.to_cols_array(), cooked }
        };
        self.cooked.index(live, || {
            let art = art.as_ref().map(|Art { nodes, palette, scale }| v2::Art {
                nodes: nodes.iter().map(&mut node).collect(),
                palette: self.palettes.index(palette, || Stores::store(&**palette)),
                scale: *scale,
            });
            v2::Cooked { origin: *origin, nodes: Stores::store(nodes), notes: notes.clone(), art }
        })
    }

    pub(super) fn finish(self) -> v2::Models {
        v2::Models { cooked: self.cooked.items, meshes: self.meshes.items, palettes: self.palettes.items }
    }
}

/// One of a file's things, by its index.
pub(super) fn find<T: Clone>(all: &[T], index: u32, what: &str) -> Checked<T> {
    all.get(index as usize).cloned().ok_or_else(|| format!("there is no {what} {index}"))
}

fn check_shapes(node: &CookedNode) -> Checked {
    let is_convex = |member: &CookedMember| {
        Polytope::from_parts(member.vertices.clone(), member.faces.clone()).is_some_and(|shape| shape.is_convex())
    };
    require(node.members.iter().all(is_convex), || format!("a member of `{}` is not a closed, convex shape", node.name))
}

impl v2::Models {
    /// The cooked models, checked.
    pub(super) fn live(&self) -> Checked<Vec<Arc<Cooked>>> {
        let meshes: Vec<Arc<ArtMesh>> = self.meshes.iter().map(|mesh| Arc::new(mesh.live())).collect();
        meshes.iter().flat_map(|mesh| mesh.iter()).try_for_each(Primitive::check)?;
        let palettes: Vec<Arc<Palette>> = self.palettes.iter().map(|palette| Arc::new(palette.live())).collect();
        let node = |&v2::ArtNode { index, mesh, ref transform, cooked }: &v2::ArtNode| {
            Ok(ArtNode {
                index,
                mesh: find(&meshes, mesh, "mesh")?,
                transform: Mat4::from_cols_array(transform),
                cooked,
            })
        };
        let art = |&v2::Art { ref nodes, palette, scale }: &v2::Art| -> Checked<Art> {
            let nodes = nodes.iter().map(node).collect::<Checked<_>>()?;
            Ok(Art { nodes, palette: find(&palettes, palette, "palette")?, scale })
        };
        let model = |stored: &v2::Cooked| {
            let art = stored.art.as_ref().map(art).transpose()?;
            let cooked = Cooked { origin: stored.origin, nodes: stored.nodes.live(), notes: stored.notes.clone(), art };
            check_cooked(&cooked)?;
            cooked.nodes.iter().try_for_each(check_shapes).map(|()| Arc::new(cooked))
        };
        self.cooked.iter().map(model).collect()
    }
}
