//! Which members still hang together.

use std::collections::BinaryHeap;

use glam::Vec3;

use super::Building;
use super::constants::MAX_SECTION_MEMBERS;
use crate::Place;

const UNSEEN: u32 = u32::MAX;

/// A search from one seed, or from several that have met.
struct Search {
    /// The search that it has joined; itself if none.
    leader: u32,
    /// Members that it has found and not yet looked beyond.
    open: u32,
}

fn leader(searches: &mut [Search], mut search: u32) -> u32 {
    while searches[search as usize].leader != search {
        let next = searches[searches[search as usize].leader as usize].leader;
        (searches[search as usize].leader, search) = (next, next);
    }
    search
}

impl Building {
    /// The groups of bonded members in `place` that hold any of `seeds`, each in ascending order.
    pub fn groups(&self, place: Place, seeds: impl IntoIterator<Item = u32>) -> Vec<Vec<u32>> {
        self.flood(place, seeds, &mut vec![false; self.members.len()])
    }

    /// The groups that those of `members` which are in `place` form by their bonds to each other.
    pub fn groups_among(&self, place: Place, members: &[u32]) -> Vec<Vec<u32>> {
        let mut seen = vec![true; self.members.len()];
        members.iter().for_each(|&member| seen[member as usize] = false);
        self.flood(place, members.iter().copied(), &mut seen)
    }

    /// Cuts a group that is too large for one section across its longest side. None if it is small enough.
    pub fn cut_if_too_large(&self, members: &[u32]) -> Option<Vec<Vec<u32>>> {
        let mut members = (members.len() > MAX_SECTION_MEMBERS).then(|| members.to_vec())?;
        let center = |&member: &u32| self.members[member as usize].shape.pose.position;
        let (low, high) =
            (members.iter().map(center).reduce(Vec3::min)?, members.iter().map(center).reduce(Vec3::max)?);
        let (axis, place) = ((high - low).max_position(), self.members[members[0] as usize].place);
        members.sort_by(|a, b| center(a)[axis].total_cmp(&center(b)[axis]));
        Some(members.chunks(members.len().div_ceil(2)).flat_map(|half| self.groups_among(place, half)).collect())
    }

    /// Like [`Self::groups`], but the last group to be found is not walked to its end, so a chip off a tower costs no
    /// more than the chip. Returns the others, and one member of that last group unless all were walked.
    pub fn splinters(&self, place: Place, seeds: impl IntoIterator<Item = u32>) -> (Vec<Vec<u32>>, Option<u32>) {
        let (mut found_by, mut found, mut searches) = (vec![UNSEEN; self.members.len()], Vec::new(), Vec::new());
        let here = |&member: &u32| self.members[member as usize].place == place;
        for seed in seeds.into_iter().filter(here) {
            if found_by[seed as usize] == UNSEEN {
                found_by[seed as usize] = searches.len() as u32;
                searches.push(Search { leader: searches.len() as u32, open: 1 });
                found.push(seed);
            }
        }
        let (mut running, mut next) = (searches.len(), 0);
        while running > 1 {
            let own = leader(&mut searches, found_by[found[next] as usize]);
            for other in self.neighbours(found[next]) {
                if found_by[other as usize] == UNSEEN {
                    if here(&other) {
                        found_by[other as usize] = own;
                        searches[own as usize].open += 1;
                        found.push(other);
                    }
                } else if let met = leader(&mut searches, found_by[other as usize])
                    && met != own
                {
                    searches[own as usize].open += std::mem::take(&mut searches[met as usize].open);
                    (searches[met as usize].leader, running) = (own, running - 1);
                }
            }
            searches[own as usize].open -= 1;
            running -= usize::from(searches[own as usize].open == 0);
            next += 1;
        }

        let mut walked: Vec<(u32, u32)> =
            found[..next].iter().map(|&member| (leader(&mut searches, found_by[member as usize]), member)).collect();
        walked.retain(|&(search, _)| searches[search as usize].open == 0);
        walked.sort_unstable();
        let groups = walked.chunk_by(|a, b| a.0 == b.0).map(|run| run.iter().map(|found| found.1).collect());
        (groups.collect(), found.get(next).copied())
    }

    /// Whether a standing member has a path to the ground. The search tries the lowest members first.
    pub fn reaches_ground(&self, member: u32) -> bool {
        let depth = |member: u32| (self.members[member as usize].shape.pose.position.y * -100.0) as i32;
        let (mut seen, mut open) = (vec![false; self.members.len()], BinaryHeap::from([(depth(member), member)]));
        if !self.stands() {
            return false;
        }
        while let Some((_, member)) = open.pop() {
            if self.is_anchored(member) {
                return true;
            }
            let standing =
                self.neighbours(member).filter(|&other| self.members[other as usize].place == Place::Standing);
            let unseen = standing.filter(|&other| !std::mem::replace(&mut seen[other as usize], true));
            open.extend(unseen.map(|other| (depth(other), other)));
        }
        false
    }

    /// The standing groups that reach the ground only through `hinges`, with those members.
    pub fn hinged_on(&self, hinges: &[u32]) -> Vec<Vec<u32>> {
        let mut seen = vec![false; self.members.len()];
        hinges.iter().for_each(|&hinge| seen[hinge as usize] = true);
        self.flood(Place::Standing, self.anchors.iter().copied(), &mut seen);
        hinges.iter().for_each(|&hinge| seen[hinge as usize] = false);
        let mut groups = self.flood(Place::Standing, hinges.iter().copied(), &mut seen);
        groups.retain(|group| group.iter().any(|member| !hinges.contains(member)));
        groups
    }

    /// Like [`Self::groups`], but passes over the members that are marked `seen`, and marks the rest.
    fn flood(&self, place: Place, seeds: impl IntoIterator<Item = u32>, seen: &mut [bool]) -> Vec<Vec<u32>> {
        let mut claim = |member: u32| {
            self.members[member as usize].place == place && !std::mem::replace(&mut seen[member as usize], true)
        };
        let mut groups = Vec::new();
        for seed in seeds {
            if claim(seed) {
                let (mut group, mut next) = (vec![seed], 0);
                while let Some(&member) = group.get(next) {
                    group.extend(self.neighbours(member).filter(|&other| claim(other)));
                    next += 1;
                }
                group.sort_unstable();
                groups.push(group);
            }
        }
        groups
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::structure::frame::sample;

    #[test]
    fn splinters_and_the_rest_are_the_groups_that_a_full_walk_finds() {
        let (whole, mut splintered) = (sample(2, 6), 0);
        for seed in 0..200 {
            let (mut building, mut random) = (whole.clone(), fastrand::Rng::with_seed(seed));
            let gone: Vec<u32> = (0..seed).map(|_| random.u32(..whole.members.len() as u32)).collect();
            gone.iter().for_each(|&member| building.members[member as usize].place = Place::Gone);
            let seeds = || gone.iter().flat_map(|&member| whole.neighbours(member));
            let (mut found, rest) = building.splinters(Place::Standing, seeds());
            splintered += found.len();
            found.extend(building.groups(Place::Standing, rest));
            let mut expected = building.groups(Place::Standing, seeds());
            found.sort();
            expected.sort();
            assert_eq!(found, expected, "seed {seed}");
        }
        assert!(splintered > 500);
    }
}
