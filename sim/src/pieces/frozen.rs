//! Finds frozen pieces by place.

use glam::Vec3;
use rubble_rigid::BodyId;

use super::heights::{Footprint, Heights};
use super::{MIN_CELL_MEMBERS, Rubble};
use crate::ShapeKey;
use crate::geometry::{BoxCast, Tree};

/// A solid piece with a larger radius than this is no part of a pile, but a floor or a wall.
const PILED_RADIUS_M: f32 = 8.0;

/// The bits of a tree's index.
const WITHOUT_ACTORS: usize = 1;
const LARGE: usize = 2;

/// A tree of boxes for each kind of frozen piece, and the heights of the piles.
#[derive(Debug, Default)]
pub(super) struct Frozen {
    trees: [Tree; 4],
    /// For each tree, an upper bound on the pieces that may come into it, so that freezing need not allocate.
    most: [usize; 4],
    heights: Heights,
}

impl Frozen {
    /// Makes room for so many light pieces in all.
    pub(super) fn reserve(&mut self, pieces: usize) {
        self.trees[WITHOUT_ACTORS].reserve(pieces);
        self.heights.reserve(2 * pieces);
    }
}

impl Rubble {
    /// Whether the piece in `row` is a section, or is too large to count among the [`Self::heights`].
    #[inline]
    pub fn is_large(&self, row: usize) -> bool {
        self.is_section(row) || self.radius_m[row] > PILED_RADIUS_M
    }

    /// Whether the piece in `row` is in the physics engine.
    #[inline]
    pub fn has_actor(&self, row: usize) -> bool {
        self.body[row] != BodyId::NONE
    }

    fn tree_of(&self, row: usize) -> usize {
        usize::from(!self.has_actor(row)) * WITHOUT_ACTORS + usize::from(self.is_large(row)) * LARGE
    }

    /// Makes room for the new piece in the last row to freeze.
    pub(super) fn reserve_frozen(&mut self, row: usize) {
        let tree = self.tree_of(row);
        self.frozen.most[tree] = (self.frozen.most[tree] + 1).min(row + 1);
        self.frozen.trees[tree].reserve(self.frozen.most[tree]);
        self.frozen.heights.reserve(self.moving + 1);
    }

    pub(super) fn list_frozen(&mut self, row: usize) {
        let ((center, half), tag) = (self.bounds(row), ShapeKey::Piece(self.id[row]).tag());
        self.leaf[row] = self.frozen.trees[self.tree_of(row)].insert(center, half, tag);
        if let Some(solid) = self.piece[row].solid().filter(|_| !self.is_large(row)) {
            let planes = solid.half_spaces.planes();
            self.footprint[row] = self.frozen.heights.insert(planes, self.pose[row], center - half, center + half);
        }
    }

    pub(super) fn unlist_frozen(&mut self, row: usize) {
        self.frozen.trees[self.tree_of(row)].remove(self.leaf[row]);
        self.frozen.heights.remove(std::mem::replace(&mut self.footprint[row], Footprint::NONE));
    }

    /// Gives the frozen piece in `row` an actor, or with [`BodyId::NONE`] takes it away.
    pub fn set_actor(&mut self, row: usize, body: BodyId) {
        self.frozen.trees[self.tree_of(row)].remove(self.leaf[row]);
        self.body[row] = body;
        let ((center, half), tag) = (self.bounds(row), ShapeKey::Piece(self.id[row]).tag());
        self.leaf[row] = self.frozen.trees[self.tree_of(row)].insert(center, half, tag);
    }

    /// How high the frozen pieces lie, but for the large ones.
    pub fn heights(&self) -> &Heights {
        &self.frozen.heights
    }

    /// Whether any frozen piece has no actor.
    pub fn has_frozen_without_actors(&self) -> bool {
        [0, LARGE].iter().any(|large| !self.frozen.trees[WITHOUT_ACTORS + large].is_empty())
    }

    /// Visits the rows of the frozen pieces that `path` may meet.
    pub fn frozen_near(&self, path: &BoxCast, visit: &mut dyn FnMut(usize)) {
        self.frozen.trees.iter().for_each(|tree| tree.search(path, &mut |tag| visit(self.row_of_tag(tag))));
    }

    /// As [`Self::frozen_near`], for the large pieces alone.
    pub fn frozen_large_near(&self, path: &BoxCast, visit: &mut dyn FnMut(usize)) {
        self.frozen.trees[LARGE..].iter().for_each(|tree| tree.search(path, &mut |tag| visit(self.row_of_tag(tag))));
    }

    /// Visits the rows of the frozen sections that `path` may meet, and that are large enough to hold a closed cell.
    pub fn frozen_hiding_near(&self, path: &BoxCast, visit: &mut dyn FnMut(usize)) {
        self.frozen.trees[LARGE].search(path, &mut |tag| {
            let row = self.row_of_tag(tag);
            if self.member_count[row] as usize >= MIN_CELL_MEMBERS {
                visit(row);
            }
        });
    }

    /// Visits the rows of the frozen pieces that are large, or else of those that are not, whose boxes overlap `space`.
    /// Each comes with the corners of its box.
    #[inline]
    pub fn frozen_within(&self, space: &BoxCast, is_large: bool, visit: impl FnMut(usize, [Vec3; 2])) {
        self.overlap([0, WITHOUT_ACTORS].map(|tree| tree + usize::from(is_large) * LARGE), space, visit);
    }

    /// Visits the rows of the frozen pieces with no actors whose boxes overlap `space`.
    pub fn frozen_without_actors_within(&self, space: &BoxCast, mut visit: impl FnMut(usize)) {
        self.overlap([WITHOUT_ACTORS, WITHOUT_ACTORS + LARGE], space, |row, _| visit(row));
    }

    #[inline]
    fn overlap(&self, trees: [usize; 2], space: &BoxCast, mut visit: impl FnMut(usize, [Vec3; 2])) {
        let (low, high) = (space.origin - space.half, space.origin + space.half);
        for tree in trees {
            self.frozen.trees[tree].overlap(low, high, |tag, corners| visit(self.row_of_tag(tag), corners));
        }
    }

    #[inline]
    fn row_of_tag(&self, tag: u64) -> usize {
        let ShapeKey::Piece(id) = ShapeKey::from_tag(tag) else { unreachable!("the trees hold only pieces") };
        self.slots[id.slot as usize].row as usize
    }
}
