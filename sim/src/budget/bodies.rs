//! Decides which pieces get bodies in the physics engine, and which are light.

use glam::Vec3;
use rubble_rigid::Motion;

use super::constants::{
    BODIES_USE, CRAMMED_FILL, CRAMMED_M_S, CRAMMED_PIECES, DUMPED_PIECES, DUMPED_USE, GRANTED_M_S, KEPT_ACTORS,
    MAX_CRAMMED_M_S, STIRRED_USE, SWEPT_ROWS, TAKEN_BACK_M_S, WALL_HEIGHT_M,
};
use super::crowds::{Crowd, Crowds};
use super::{Focus, Tier};
use crate::change::Change;
use crate::pieces::{HeldBy, Origin, Rubble};

const GOLDEN_ANGLE: f32 = 2.399_963;

/// How many bodies a neighbourhood may have before its new rubble is light.
pub(super) fn most_bodies(tier: &Tier) -> usize {
    (BODIES_USE * tier.awake_pieces as f32) as usize
}

/// How many bodies a pour, folding metal, or the thaws in a pile of bodies, may keep awake in a neighbourhood.
pub(super) fn most_stirred(tier: &Tier) -> usize {
    (STIRRED_USE * tier.awake_pieces as f32) as usize
}

/// Whether the piece in `row` is a tall, slow plate on its edge. A light piece cannot topple: it would spin flat at once.
fn is_toppling_wall(rubble: &Rubble, row: usize) -> bool {
    rubble.radius_m[row] > WALL_HEIGHT_M / 2.0
        && rubble.motion[row].velocity.length() < GRANTED_M_S
        && rubble.piece[row].solid().is_some_and(|solid| {
            let (size, across) = (solid.size, rubble.pose[row].rotation * Vec3::AXES[solid.size.min_position()]);
            across.y.abs() < 0.7 && size.element_sum() - size.max_element() > 5.0 * size.min_element()
        })
        && rubble.bounds(row).1.y > WALL_HEIGHT_M / 2.0
}

/// Places the pieces that have begun to move, and the light ones that ask for bodies.
#[derive(Debug, Default)]
pub struct Placer {
    crowds: Crowds,
    /// New bodies, each after the cube that it is in.
    cubes: Vec<([i32; 4], usize)>,
    /// The sweep for idle actors: how many rows before the end it is, and how many it has yet to look at.
    swept: usize,
    unswept: usize,
}

impl Placer {
    /// Lists a body or a flight for each of `Rubble::unplaced`, and empties that. `is_first` is false if only earlier
    /// runs' changes were applied since the last.
    pub fn place(&mut self, rubble: &mut Rubble, tier: &Tier, is_first: bool, changes: &mut Vec<Change>) {
        let rows = || rubble.unplaced.iter().filter_map(|&id| rubble.light_row(id));
        if is_first {
            self.crowds.count(rubble);
        } else {
            rows().for_each(|row| self.crowds.add(rubble.center[row], Crowd { light: 1, ..Crowd::default() }));
            self.crowds.sum();
        }
        changes.extend(rows().map(|row| {
            let (crowd, id) = (self.crowds.near(rubble.center[row]), rubble.id[row]);
            // A pile of bodies stays one while only a few of its pieces thaw, however many are awake on it.
            let is_light = if rubble.light[row] {
                rubble.has_thawed[row] || crowd.busy() > most_bodies(tier)
            } else {
                crowd.light + crowd.thawed > most_stirred(tier)
            };
            if is_light && rubble.held_by[row] == HeldBy::Nothing && !is_toppling_wall(rubble, row) {
                Change::Lighten(id)
            } else {
                Change::AddBody(id)
            }
        }));
        rubble.unplaced.clear();
    }

    /// Whether the `count` pieces that a heap pours at `center` in this step are light. It `goes_on` if it pours in
    /// other steps too, and its pieces may `overlap`.
    pub fn pours_light(
        &mut self,
        rubble: &Rubble,
        tier: &Tier,
        center: Vec3,
        count: usize,
        goes_on: bool,
        overlap: bool,
    ) -> bool {
        if !goes_on {
            return count > DUMPED_PIECES && (overlap || count > DUMPED_USE * tier.awake_pieces as usize);
        }
        self.crowds.count(rubble);
        let crowd = self.crowds.near(center);
        // Once it is light it stays so, or bodies would fall through the light pieces ahead of them.
        crowd.light > 0 || crowd.awake + count > most_stirred(tier)
    }

    /// Lists bodies for as many light pieces as there is room for, the heaviest first: the fast ones of
    /// `Rubble::body_requests`, which it empties, and of those near the focus.
    pub fn grant(&mut self, rubble: &mut Rubble, tier: &Tier, focus: &Focus, changes: &mut Vec<Change>) {
        let mut requests = std::mem::take(&mut rubble.body_requests);

        let seen = (rubble.loose()..rubble.moving()).filter(|&row| focus.wants_body(rubble.center[row]));
        requests.extend(seen.map(|row| rubble.id[row]));
        requests
            .retain(|&id| rubble.light_row(id).is_some_and(|row| rubble.motion[row].velocity.length() > GRANTED_M_S));
        if !requests.is_empty() {
            self.crowds.count(rubble);
        }
        let has_room = |crowds: &Crowds, row: usize| crowds.near(rubble.center[row]).awake < most_bodies(tier);
        requests.retain(|&id| rubble.row(id).is_some_and(|row| has_room(&self.crowds, row)));
        requests.sort_unstable_by_key(|&id| (rubble.row(id).map(|row| !rubble.mass_kg[row].to_bits()), id));
        requests.dedup();
        for row in requests.drain(..).filter_map(|id| rubble.row(id)) {
            if has_room(&self.crowds, row) {
                self.crowds.add(rubble.center[row], Crowd { awake: 1, ..Crowd::default() });
                self.crowds.sum();
                changes.push(Change::AddBody(rubble.id[row]));
            }
        }
        rubble.body_requests = requests;
    }

    /// Makes light the pieces of `Rubble::mingling` that has slowed down, and empties that. Light pieces overlap each
    /// other and bodies a little, so a body would never come to rest among them.
    pub fn take_back(&mut self, rubble: &mut Rubble, changes: &mut Vec<Change>) {
        let is_settling = |row: usize| {
            let may_be_light = !rubble.is_section(row)
                && rubble.held_by[row] == HeldBy::Nothing
                && rubble.piece[row].origin != Origin::Prop;
            may_be_light && rubble.motion[row].velocity.length() < TAKEN_BACK_M_S && !is_toppling_wall(rubble, row)
        };
        let settling = rubble.mingling.iter().filter(|&&id| rubble.loose_row(id).is_some_and(is_settling));
        changes.extend(settling.copied().map(Change::Lighten));
        rubble.mingling.clear();
    }

    /// Makes light the new pieces that are crammed into one spot, where each would be a pair with every other, and sends
    /// them apart as the solver would have.
    pub fn thin_out(&mut self, rubble: &Rubble, changes: &mut Vec<Change>) {
        let is_new = |&row: &usize| {
            rubble.loose_steps[row] == 0
                && !rubble.has_thawed[row]
                && rubble.held_by[row] == HeldBy::Nothing
                && !rubble.is_section(row)
                && rubble.piece[row].origin != Origin::Prop
        };
        if (0..rubble.moving()).filter(is_new).count() <= CRAMMED_PIECES {
            return;
        }
        self.cubes.extend((0..rubble.moving()).filter(is_new).map(|row| {
            let level = rubble.radius_m[row].log2().ceil();
            ((rubble.center[row] / level.exp2()).floor().extend(level).as_ivec4().to_array(), row)
        }));
        self.cubes.sort_unstable();
        for cube in self.cubes.chunk_by(|a, b| a.0 == b.0) {
            let mut room_m3 = CRAMMED_FILL * 8.0_f32.powi(cube[0].0[3]);
            for (place, &(_, row)) in cube.iter().enumerate() {
                room_m3 -= rubble.piece[row].solid().map_or(0.0, |solid| solid.volume());
                if place >= CRAMMED_PIECES && room_m3 < 0.0 {
                    // As a sunflower's seeds lie, which covers a disc evenly.
                    let (sin, cos) = (place as f32 * GOLDEN_ANGLE).sin_cos();
                    let speed_m_s = (CRAMMED_M_S * (-room_m3).cbrt()).min(MAX_CRAMMED_M_S);
                    let apart = Motion { velocity: Vec3::new(sin, 0.0, cos) * speed_m_s, spin: Vec3::ZERO };
                    changes.extend([Change::Lighten(rubble.id[row]), Change::Push(rubble.id[row], apart)]);
                }
            }
        }
        self.cubes.clear();
    }

    /// Lists the end of a few actors of frozen pieces that have no body near them. It does nothing once it has seen every
    /// piece since the last body froze.
    pub fn drop_idle_actors(&mut self, rubble: &Rubble, changes: &mut Vec<Change>) {
        let frozen = rubble.live() - rubble.moving();
        if frozen <= KEPT_ACTORS {
            return;
        }
        self.unswept = if rubble.loose() > 0 { frozen } else { self.unswept };
        let mut is_counted = false;
        for _ in 0..self.unswept.min(SWEPT_ROWS) {
            (self.swept, self.unswept) = (self.swept % frozen + 1, self.unswept - 1);
            let row = rubble.live() - self.swept;
            if rubble.has_actor(row) && !rubble.is_large(row) && rubble.piece[row].origin != Origin::Prop {
                if !std::mem::replace(&mut is_counted, true) {
                    self.crowds.count(rubble);
                }
                changes.extend(
                    (self.crowds.near(rubble.center[row]).awake == 0).then_some(Change::DropActor(rubble.id[row])),
                );
            }
        }
    }
}
