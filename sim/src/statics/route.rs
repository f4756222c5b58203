//! How a load on a member reaches its nodes.

use glam::DVec3;

use super::arm::{Arm, GAUSS};
use super::model::{MemberModel, Node, joint_m};
use super::sparse::wrench::Six;

/// One way by which a load reaches a node.
#[derive(Clone, Copy)]
pub(super) struct Route {
    pub(super) share: f64,
    pub(super) node: u32,
    /// The arm that it bends on the way, and how far along each leg it enters.
    pub(super) arm: Option<(usize, DVec3)>,
}

impl MemberModel {
    /// A load runs along the axis. In a plate it also runs across, the more so the nearer a bond is that way.
    pub(super) fn routes(&self, at: DVec3, nodes: &[Node]) -> impl Iterator<Item = Route> + use<> {
        let least = |score: &dyn Fn(&Arm) -> Option<f64>| {
            let scores = self.arms.iter().enumerate().filter_map(|(index, arm)| Some((index, score(arm)?)));
            scores.min_by(|a, b| a.1.total_cmp(&b.1))
        };
        // The offsets of bonds from the node that they share are part of the joint, and carry no span.
        let joint_m = joint_m(self.half);
        let progress = |arm: &Arm, axis: usize| (at - arm.start)[axis] / (arm.end - arm.start)[axis];
        let along = least(&|arm| {
            let spans = (arm.end.x - arm.start.x).abs() > joint_m / 2.0 && progress(arm, 0) >= 0.0;
            let between_nodes = arm.patch == DVec3::ZERO;
            let overhangs = progress(arm, 0) > 1.0;
            (spans && !(between_nodes && overhangs))
                .then(|| (at.x - arm.start.x).abs() - (arm.end.x - arm.start.x).abs() * 1e-3)
        })
        .filter(|&(arm, _)| {
            let beyond = |node: &Node| (node.along - self.arms[arm].start.x) * (at.x - node.along) > 0.0;
            !nodes[self.nodes.clone()].iter().any(beyond)
        });
        let across = least(&|arm| {
            let spans = self.plate && arm.end.y.abs() > self.half.z && progress(arm, 1) > 0.0;
            spans.then(|| ((at - arm.end).abs() - arm.patch / 2.0).max(DVec3::ZERO).truncate().length())
        });

        let route =
            |arm: usize, share: f64, reach: DVec3| Route { share, node: self.arms[arm].node, arm: Some((arm, reach)) };
        let across_share = match (along, across) {
            (_, None) => 0.0,
            (None, Some(_)) => 1.0,
            (Some(_), Some((_, distance))) => {
                let to_end = (self.half.x - at.x.abs()).max(0.0).powi(2) + 1e-9;
                to_end / (to_end + distance * distance + 1e-9)
            }
        };
        let first = match along {
            Some((arm, _)) => route(arm, 1.0 - across_share, DVec3::X * progress(&self.arms[arm], 0).min(1.0)),
            None => {
                let distance = |&node: &usize| (nodes[node].along - at.x).abs();
                let nearest = self.nodes.clone().min_by(|a, b| distance(a).total_cmp(&distance(b)));
                Route { share: 1.0 - across_share, node: nearest.unwrap_or(self.nodes.start) as u32, arm: None }
            }
        };
        let second = across
            .map(|(arm, _)| route(arm, across_share, DVec3::new(1.0, progress(&self.arms[arm], 1).min(1.0), 0.0)));
        [Some(first), second].into_iter().flatten().filter(|route| route.share > 0.0)
    }

    /// Works out once what the member's own mass does to its nodes and arms.
    pub(super) fn hang_own_mass(&mut self, kg: f64, nodes: &mut [Node]) {
        let ends = self.arms.iter().flat_map(|arm| [arm.start.x, arm.end.x]).chain([-self.half.x, self.half.x]);
        let mut breaks: Vec<f64> = ends.map(|along| along.clamp(-self.half.x, self.half.x)).collect();
        breaks.sort_by(f64::total_cmp);
        breaks.dedup();
        let strips: &[f64] = if self.plate { &[-GAUSS[1], -GAUSS[0], GAUSS[0], GAUSS[1]] } else { &[0.0] };
        for span in breaks.windows(2) {
            let sample_kg = kg * (span[1] - span[0]) / (4.0 * self.half.x * strips.len() as f64);
            for (along, strip) in GAUSS.into_iter().flat_map(|along| strips.iter().map(move |strip| (along, strip))) {
                let at = DVec3::new(span[0] + along * (span[1] - span[0]), strip * self.half.y, 0.0);
                for Route { share, node, arm } in self.routes(at, nodes) {
                    let node = &mut nodes[node as usize];
                    node.kg += sample_kg * share;
                    node.moment += (at - DVec3::X * node.along) * sample_kg * share;
                    let Some((arm, reach)) = arm.map(|(arm, reach)| (&mut self.arms[arm], reach)) else { continue };
                    for axis in 0..3 {
                        let pull = Six::ith(axis, sample_kg * share);
                        arm.sag[axis] += arm.give(self.young_pa, reach, at, &pull);
                    }
                }
            }
        }
    }
}
