//! The displacements and wrenches found so far, and how far each node is from balancing its loads.
//!
//! All is in double precision and follows from the links themselves, so it shows any error that the solver has made.
//! Members are loaded, links strained and nodes balanced in three parallel loops, each of which writes only its own.

use std::ops::Range;
use std::sync::atomic::{AtomicI64, Ordering};

use glam::DVec3;
use rubble_jobs::Pool;

use super::arm::Arm;
use super::bound::UtilizationBound;
use super::case::LoadCase;
use super::model::{Loading, Model};
use super::sparse::wrench::{Six, SixF32, rounded, wrench_from};
use super::sparse::{GROUND, opening};
use crate::structure::Building;

const MEMBERS_PER_CHUNK: usize = 128;
const LINKS_PER_CHUNK: usize = 512;
/// The work of looking a member over, of loading it, of straining a link, and of adding one up at a node.
const LOOK_WORK: i64 = 40;
const LOAD_WORK: i64 = 300;
const LINK_WORK: i64 = 35;
const END_WORK: i64 = 12;
/// No loads have this digest.
const UNKNOWN_LOADS: u64 = 2;
const NO_ARM: u32 = u32::MAX;

#[derive(Debug)]
pub(super) struct Forces {
    /// By link.
    pub(super) holds: Vec<bool>,
    /// The wrench on the first end.
    pub(super) wrenches: Vec<Six>,
    /// Whether the last straining came to the link, and if so what it added to that.
    is_strained: Vec<bool>,
    changes: Vec<SixF32>,
    /// A copy of the link's nodes, so that a pass can skip a link without reading it.
    link_nodes: Vec<[u32; 2]>,
    /// The places in `gaps` of the arms at its ends.
    arms: Vec<[u32; 2]>,
    /// What the loads on each arm open, member after member, and where each member's begin.
    gaps: Vec<Six>,
    first_gaps: Vec<usize>,
    /// How far each link has cracked open. Empty until one does.
    openings: Vec<Six>,
    /// By node.
    pub(super) unbalanced: Vec<Six>,
    loads: Vec<Six>,
    displacements: Vec<Six>,
    pub(super) nodes: Vec<Node>,
    /// Whether it has moved, or its loads or links have changed, since its links were last strained.
    moved: Vec<bool>,
    /// The ends of the links that meet at each node, node after node.
    ends: Vec<End>,
    /// By member, a digest of its own loads and its capacity; zero if it has no load.
    pub(super) digests: Vec<u64>,
    /// By member, the most that its utilization may have changed by since this was last cleared.
    pub(super) drift: Vec<f32>,
}

#[derive(Clone, Debug)]
pub(super) struct Node {
    bound: UtilizationBound,
    ends: Range<u32>,
    /// The most utilization that its imbalance stands for.
    pub(super) imbalance: f32,
    /// Whether the last balancing found its loads or its links changed.
    pub(super) is_touched: bool,
}

/// Where a link meets a node.
#[derive(Clone, Copy, Debug)]
struct End {
    link: u32,
    /// Whether the link's wrench is one of those that its member is checked under.
    is_checked: bool,
    /// What `Link::on_node` needs, so that the link itself is not read.
    sign: f32,
    offset: DVec3,
}

/// Where the effects of one member's loads go.
struct MemberLoading<'a> {
    first_node: usize,
    loads: &'a mut [Six],
    arms: &'a [Arm],
    gaps: &'a mut [Six],
}

impl Loading for MemberLoading<'_> {
    fn push(&mut self, node: u32, wrench: Six) {
        self.loads[node as usize - self.first_node] += wrench;
    }

    fn open(&mut self, arm: &Arm, gap: Six) {
        self.arms.element_offset(arm).into_iter().for_each(|at| self.gaps[at] += gap);
    }
}

/// Takes the first `count` items off a slice.
fn take<'a, T>(items: &mut &'a mut [T], count: usize) -> &'a mut [T] {
    items.split_off_mut(..count).expect("the chunks add up to the whole")
}

/// The `members` in chunks, each with its nodes.
fn chunks(model: &Model, members: Range<usize>) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
    members.clone().step_by(MEMBERS_PER_CHUNK).map(move |first| {
        let end = (first + MEMBERS_PER_CHUNK).min(members.end);
        (first..end, model.limbs[first].nodes.start..model.limbs[end - 1].nodes.end)
    })
}

impl Forces {
    /// With no load, and no link that holds.
    pub(super) fn new(building: &Building, model: &Model) -> Self {
        Self::with_bounds(building, model, |_| None)
    }

    /// `known` gives those bounds of members that need not be worked out.
    fn with_bounds(building: &Building, model: &Model, known: impl Fn(usize) -> Option<UtilizationBound>) -> Self {
        let (links, zeros) = (model.links.len(), vec![Six::zeros(); model.nodes.len()]);
        let all = || {
            (0..)
                .zip(&model.links)
                .flat_map(|(link, own)| [0, 1].map(|side| (own.nodes[usize::from(side)], link, side)))
                .filter(|end| end.0 != GROUND)
        };
        let mut next = vec![0; model.nodes.len() + 1];
        all().for_each(|end| next[end.0 as usize + 1] += 1);
        (1..next.len()).for_each(|node| next[node] += next[node - 1]);
        let (first_ends, mut ends): (Vec<u32>, Vec<(u32, u32, u8)>) =
            (next.clone(), vec![(0, 0, 0); next[model.nodes.len()] as usize]);
        for end in all() {
            ends[next[end.0 as usize] as usize] = end;
            next[end.0 as usize] += 1;
        }
        let (mut nodes, mut arms, mut first_gaps) = (Vec::new(), vec![[NO_ARM; 2]; links], vec![0]);
        for (member, limb) in model.limbs.iter().enumerate() {
            let bound = known(member).unwrap_or_else(|| {
                UtilizationBound::of(&building.members[member], limb.grid.as_ref(), model.bond_ends(member))
            });
            let node = |node: usize| Node {
                bound,
                ends: first_ends[node]..first_ends[node + 1],
                imbalance: 0.0,
                is_touched: false,
            };
            nodes.extend(limb.nodes.clone().map(node));
            // Loads go straight to the nodes of cells, and bend no arm.
            let (bent, first) = (if limb.grid.is_some() { &[] } else { &limb.arms[..] }, first_gaps[member]);
            (first as u32..).zip(bent).for_each(|(place, arm)| arms[arm.link as usize][arm.side] = place);
            first_gaps.push(first + bent.len());
        }
        let end = |(node, link, side): (u32, u32, u8)| {
            let (own, limb) = (&model.links[link as usize], &model.limbs[model.nodes[node as usize].member as usize]);
            let (is_checked, side) = (own.tag.is_some() || limb.grid.is_some(), usize::from(side));
            End { link, is_checked, sign: -opening(side) as f32, offset: own.offsets[side] }
        };
        Self {
            holds: vec![false; links],
            wrenches: vec![Six::zeros(); links],
            is_strained: vec![false; links],
            changes: vec![SixF32::default(); links],
            link_nodes: model.links.iter().map(|link| link.nodes).collect(),
            arms,
            gaps: vec![Six::zeros(); first_gaps[model.limbs.len()]],
            first_gaps,
            openings: Vec::new(),
            unbalanced: zeros.clone(),
            loads: zeros.clone(),
            displacements: zeros,
            nodes,
            moved: vec![false; model.nodes.len()],
            ends: ends.into_iter().map(end).collect(),
            digests: vec![0; model.limbs.len()],
            drift: vec![0.0; model.limbs.len()],
        }
    }

    /// Makes room for what `model` has gained. Every member is then loaded anew.
    pub(super) fn grow(&mut self, building: &Building, model: &Model) {
        let is_as_before =
            |member: usize| model.bond_ends(member).iter().all(|end| (end.link as usize) < self.holds.len());
        let known = |member: usize| {
            self.nodes.get(model.limbs[member].nodes.start).filter(|_| is_as_before(member)).map(|node| node.bound)
        };
        let grown = Self::with_bounds(building, model, known);
        let old = std::mem::replace(self, grown);
        self.holds[..old.holds.len()].copy_from_slice(&old.holds);
        self.wrenches[..old.wrenches.len()].copy_from_slice(&old.wrenches);
        self.displacements[..old.displacements.len()].copy_from_slice(&old.displacements);
        self.digests.fill(UNKNOWN_LOADS);
        self.openings = old.openings;
    }

    /// Takes off every load.
    pub(super) fn clear(&mut self) {
        for values in
            [&mut self.wrenches, &mut self.gaps, &mut self.unbalanced, &mut self.loads, &mut self.displacements]
        {
            values.fill(Six::zeros());
        }
        self.digests.fill(UNKNOWN_LOADS);
    }

    /// Says whether a link holds. True if that is news.
    pub(super) fn set_holds(&mut self, model: &Model, link: usize, holds: bool) -> bool {
        let is_news = std::mem::replace(&mut self.holds[link], holds) != holds;
        let nodes = model.links[link].nodes.into_iter().filter(|&node| is_news && node != GROUND);
        nodes.for_each(|node| self.moved[node as usize] = true);
        is_news
    }

    /// Sets how far a link has cracked open.
    pub(super) fn open(&mut self, model: &Model, link: usize, opening: Six) {
        self.openings.resize(self.openings.len().max(model.links.len()), Six::zeros());
        if std::mem::replace(&mut self.openings[link], opening) != opening {
            let nodes = model.links[link].nodes.into_iter().filter(|&node| node != GROUND);
            nodes.for_each(|node| self.moved[node as usize] = true);
        }
    }

    pub(super) fn shift(&mut self, node: u32, motion: Six) {
        self.displacements[node as usize] += motion;
        self.moved[node as usize] = true;
    }

    /// Gives the members from `first` on their loads in `case`, for about as long as `budget` lasts. Returns the next.
    ///
    /// One without any is in free fall, or gone. So is all that it is bonded to, and that is known to be free of stress.
    pub(super) fn load(
        &mut self,
        (building, model, case): (&Building, &Model, &LoadCase),
        first: usize,
        budget: &mut i64,
        pool: &Pool,
    ) -> usize {
        let Some(first_node) = model.limbs.get(first).map(|limb| limb.nodes.start) else { return first };
        let last_node = first_node.saturating_add((*budget / LOAD_WORK) as usize);
        let end = model
            .limbs
            .partition_point(|limb| limb.nodes.start <= last_node)
            .max(first + MEMBERS_PER_CHUNK)
            .min(model.limbs.len());
        let (first_gaps, work) = (&self.first_gaps, AtomicI64::new(0));
        let mut by_node =
            (&mut self.loads[first_node..], &mut self.displacements[first_node..], &mut self.moved[first_node..]);
        let (mut gaps, mut digests, mut drift) =
            (&mut self.gaps[first_gaps[first]..], &mut self.digests[first..], &mut self.drift[first..]);
        let chunks = chunks(model, first..end).map(|(members, nodes)| {
            let count = nodes.len();
            let by_node = (take(&mut by_node.0, count), take(&mut by_node.1, count), take(&mut by_node.2, count));
            let gaps = take(&mut gaps, first_gaps[members.end] - first_gaps[members.start]);
            (by_node, gaps, take(&mut digests, members.len()), take(&mut drift, members.len()), members)
        });
        pool.for_each(chunks, |(mut by_node, mut gaps, digests, drift, members)| {
            let mut own_work = 0;
            for ((index, digest), drift) in members.zip(digests).zip(drift) {
                let (member, limb, applied) =
                    (&building.members[index], &model.limbs[index], case.applied(building, index));
                let (count, gaps) = (limb.nodes.len(), take(&mut gaps, first_gaps[index + 1] - first_gaps[index]));
                let (loads, displacements, moved) =
                    (take(&mut by_node.0, count), take(&mut by_node.1, count), take(&mut by_node.2, count));
                let now = applied.map_or(0, |applied| applied.digest(member.capacity()));
                own_work += if applied.is_some() { LOOK_WORK } else { 0 };
                if std::mem::replace(digest, now) == now {
                    continue;
                }
                loads.fill(Six::zeros());
                gaps.fill(Six::zeros());
                moved.fill(true);
                *drift = f32::INFINITY;
                let Some(applied) = applied else {
                    displacements.fill(Six::zeros());
                    own_work += LOOK_WORK;
                    continue;
                };
                model.load(
                    index,
                    member,
                    &applied,
                    &mut MemberLoading { first_node: limb.nodes.start, loads, arms: &limb.arms, gaps },
                );
                own_work += LOAD_WORK * (limb.grid.map_or(1, |grid| grid.cells()) + applied.points.len()) as i64;
            }
            work.fetch_add(own_work, Ordering::Relaxed);
        });
        *budget -= work.into_inner();
        end
    }

    /// Brings the wrenches of the links from `first` on up to date, for about as long as `budget` lasts. Returns the next.
    pub(super) fn strain(&mut self, model: &Model, first: usize, budget: &mut i64, pool: &Pool) -> usize {
        let end = first.saturating_add(((*budget / LINK_WORK) as usize).max(LINKS_PER_CHUNK)).min(model.links.len());
        let Self { holds, link_nodes, arms, gaps, openings, displacements, moved, digests, .. } = self;
        let (still, work) = (Six::zeros(), AtomicI64::new(0));

        let chunks = self.wrenches[first..end]
            .chunks_mut(LINKS_PER_CHUNK)
            .zip(self.changes[first..end].chunks_mut(LINKS_PER_CHUNK));
        let chunks = chunks.zip(self.is_strained[first..end].chunks_mut(LINKS_PER_CHUNK));
        pool.for_each(
            (first..end).step_by(LINKS_PER_CHUNK).zip(chunks),
            |(first, ((wrenches, changes), are_strained))| {
                let mut strained = 0;
                for (index, ((wrench, change), is_strained)) in
                    (first..).zip(wrenches.iter_mut().zip(changes).zip(are_strained))
                {
                    *is_strained = link_nodes[index].iter().any(|&node| moved.get(node as usize) == Some(&true));
                    if *is_strained {
                        let mut gap: Six = arms[index].iter().filter_map(|&arm| gaps.get(arm as usize)).sum();
                        // What falls freely has no displacements, and its cracks are shut.
                        let is_loaded =
                            |_: &&Six| digests[model.nodes[link_nodes[index][0] as usize].member as usize] != 0;
                        gap -= openings.get(index).filter(is_loaded).unwrap_or(&still);
                        let ends = link_nodes[index].map(|node| displacements.get(node as usize).unwrap_or(&still));
                        let now = if holds[index] { model.links[index].wrench(ends, &gap) } else { still };
                        (*change, strained) = (rounded(&(now - std::mem::replace(wrench, now))), strained + 1);
                    }
                }
                work.fetch_add(LINK_WORK * strained, Ordering::Relaxed);
            },
        );
        *budget -= work.into_inner();
        end
    }

    /// Adds up the wrenches at the nodes, once all links have been strained.
    pub(super) fn balance(&mut self, building: &Building, model: &Model, budget: &mut i64, pool: &Pool) {
        let Self { wrenches, is_strained, changes, loads, ends, digests, .. } = self;
        let (mut by_node, mut drift) =
            ((&mut self.nodes[..], &mut self.unbalanced[..], &mut self.moved[..]), &mut self.drift[..]);
        let chunks = chunks(model, 0..model.limbs.len()).map(|(members, nodes)| {
            let count = nodes.len();
            (
                (take(&mut by_node.0, count), take(&mut by_node.1, count), take(&mut by_node.2, count)),
                take(&mut drift, members.len()),
                members,
            )
        });
        let work = AtomicI64::new(0);
        pool.for_each(chunks, |((nodes, unbalanced, moved), drift, members)| {
            let (mut by_node, mut added) = (nodes.iter_mut().zip(unbalanced).zip(moved), 0);
            for (member, drift) in members.zip(drift) {
                let limb = &model.limbs[member];
                for (index, ((node, unbalanced), moved)) in limb.nodes.clone().zip(&mut by_node) {
                    let ends = &ends[node.ends.start as usize..node.ends.end as usize];
                    node.is_touched = std::mem::take(moved) || ends.iter().any(|end| is_strained[end.link as usize]);
                    if !node.is_touched {
                        continue;
                    }
                    (*unbalanced, node.imbalance) = (Six::zeros(), 0.0);
                    if digests[member] == 0 {
                        continue;
                    }
                    let weakness = building.members[member].capacity().recip();
                    *unbalanced = loads[index];
                    for (end, link) in ends.iter().map(|end| (end, end.link as usize)) {
                        *unbalanced += wrench_from(&wrenches[link], end.offset) * f64::from(end.sign);
                        if end.is_checked && is_strained[link] {
                            *drift += node.bound.bound(changes[link]) * weakness;
                        }
                    }
                    (node.imbalance, added) = (node.bound.bound(rounded(unbalanced)) * weakness, added + ends.len());
                }
            }
            work.fetch_add(END_WORK * added as i64, Ordering::Relaxed);
        });
        *budget -= work.into_inner();
    }
}
