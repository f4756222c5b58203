//! What was done to a building before it was added.

use std::collections::BTreeSet;
use std::ops::Range;

use rubble_import::CookedNode;
use rubble_sim::structure::Member;

use super::Parts;
use crate::Building;
use crate::names::suggestion;
use crate::spec::Materials;

/// What was made of a building's model, and what was done to make it stand. Members go by their places in
/// [`World::members`](crate::World::members).
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Preparation {
    /// The model's nodes that became members.
    pub nodes: Vec<NodeSummary>,
    /// The names of the model's materials, each with that of the world's which it became.
    pub materials: Vec<(String, String)>,
    /// The members that were strengthened, each with the factor.
    pub reinforced: Vec<(usize, f32)>,
    /// The members that were tied on, each with the member that holds it, or none for the ground, and the gap in
    /// metres.
    pub tied: Vec<(usize, Option<usize>, f32)>,
    /// All else that was assumed, changed or left out, a sentence each.
    pub notes: Vec<String>,
}

/// What was made of one node of a model.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NodeSummary {
    /// Its name in the model.
    pub name: String,
    /// Its members.
    pub members: Range<usize>,
    /// About the furthest that they stand out from its mesh, or that its mesh stands out from the building's members.
    pub shape_error_m: f32,
    /// Their mass.
    pub mass_kg: f64,
    /// The share of its volume that lies in other members, and is weighed with those.
    pub overlap: f32,
    /// The share of its volume by which its members have too much, apart from that. It is negative for too little.
    pub mass_error: f32,
}

impl Preparation {
    pub(super) fn of(spec: &Building, members: &[Member], parts: &Parts, materials: &Materials) -> Self {
        let Some(cooked) = spec.cooked_model() else { return Self::default() };
        let summary = |(node, places): (&CookedNode, &Range<u32>)| {
            let places = places.start as usize..places.end as usize;
            let filled = members[places.clone()]
                .iter()
                .zip(&node.members)
                .map(|(member, own)| member.shape.volume() as f32 * own.fill);
            NodeSummary {
                name: node.name.clone(),
                shape_error_m: node.shape_error_m,
                mass_kg: members[places.clone()].iter().map(|member| member.kg).sum(),
                overlap: node.overlap_m3 / node.volume_m3,
                mass_error: (filled.sum::<f32>() + node.overlap_m3) / node.volume_m3 - 1.0,
                members: places,
            }
        };
        let nodes = cooked.nodes.iter().zip(&parts.names.nodes).map(summary).collect();
        let mut done = Self { nodes, notes: cooked.notes.clone(), ..Self::default() };
        let used = cooked.nodes.iter().flat_map(|node| &node.members).map(|member| member.material.as_deref());
        let fallback = spec.material.as_deref().unwrap_or(&materials.names[0]);
        for name in used.collect::<BTreeSet<_>>() {
            let Some(name) = name else {
                done.notes.push(format!("what has no material is the building's, {fallback}"));
                continue;
            };
            let found =
                spec.material_in_model(name, materials).map(|found| &*materials.names[usize::from(found.index)]);
            done.materials.push((name.to_owned(), found.unwrap_or(fallback).to_owned()));
            if found.is_none() {
                let hint = suggestion(name, materials.names.iter().map(String::as_str)).unwrap_or_default();
                done.notes.push(format!(
                    "the material `{name}` names none that is known, so it is the building's, {fallback}{hint}"
                ));
            }
        }
        done
    }
}
