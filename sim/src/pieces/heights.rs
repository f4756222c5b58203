//! How high the frozen rubble lies at each point of a grid on the ground plan, on every floor.
//!
//! Each point has a list of the stretches of its vertical line that are inside a piece, the highest first. So the top of
//! a pile is one look-up, and a piece that thaws takes out just what it put in.

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use rubble_rigid::Pose;
use rustc_hash::FxHashMap;

use crate::geometry::{Plane, crossing};

/// The distance between the points of the grid.
const CELL_M: f32 = 0.5;
/// Pieces with less than this between them, one over the other, belong to one pile.
const GAP_M: f32 = 0.6;
/// A tile has two to the power of this many points along a side.
const TILE_BITS: i32 = 3;
const TILE_CELLS: usize = 1 << (2 * TILE_BITS);
/// Room is kept for this many more tiles, so that freezing seldom allocates.
const SPARE_TILES: usize = 64;
const NONE: u32 = u32::MAX;

/// Names the spans of one piece, until they are removed.
#[derive(Clone, Copy, Debug)]
pub struct Footprint(u32);

impl Footprint {
    pub(super) const NONE: Self = Self(NONE);
}

/// The stretch of a vertical line that is inside one piece.
#[derive(Clone, Copy, Debug)]
struct Span {
    low: f32,
    high: f32,
    /// Its line, as an index into `Heights::lines`.
    cell: u32,
    /// Its neighbours on that line.
    above: u32,
    below: u32,
    /// The next of the same piece, or the next that is free.
    next: u32,
}

/// The vertical line through a point of the grid.
#[derive(Clone, Copy, Debug)]
struct Line {
    highest: u32,
    /// Its highest pile, which begins at `top` and goes down at least to `bottom`. That answers most questions.
    top: f32,
    bottom: f32,
}

impl Line {
    const EMPTY: Self = Self { highest: NONE, top: f32::MIN, bottom: f32::MIN };
}

/// The heights of the piles.
#[derive(Debug)]
pub struct Heights {
    /// Where each tile begins in `lines`.
    tiles: FxHashMap<IVec2, u32>,
    lines: Vec<Line>,
    spans: Vec<Span>,
    free: u32,
}

impl Default for Heights {
    fn default() -> Self {
        Self { tiles: FxHashMap::default(), lines: Vec::new(), spans: Vec::new(), free: NONE }
    }
}

#[inline]
fn nearest_cell(point: Vec2) -> IVec2 {
    let cells = point / CELL_M;
    (cells + Vec2::splat(0.5).copysign(cells)).as_ivec2()
}

#[inline]
fn place_in_tile(cell: IVec2) -> u32 {
    let inner = cell & ((1 << TILE_BITS) - 1);
    (inner.x << TILE_BITS | inner.y) as u32
}

impl Heights {
    /// Makes room for so many more small pieces.
    pub(super) fn reserve(&mut self, pieces: usize) {
        self.spans.reserve(4 * pieces);
        self.tiles.reserve(SPARE_TILES);
        self.lines.reserve(SPARE_TILES * TILE_CELLS);
    }

    /// Enters the convex solid that has these planes about its centre, and lies between the corners `low` and `high`.
    pub(super) fn insert(&mut self, planes: &[Plane], pose: Pose, low: Vec3, high: Vec3) -> Footprint {
        let (up, own, mut first) = (pose.rotation.conjugate() * Vec3::Y, nearest_cell(pose.position.xz()), NONE);
        let (from, to) = (nearest_cell(low.xz()), nearest_cell(high.xz()));
        for cell in (from.x..=to.x).flat_map(|x| (from.y..=to.y).map(move |z| IVec2::new(x, z))) {
            // A piece that is too small to lie on any line still counts, on the nearest.
            let point = (cell.as_vec2() * CELL_M).extend(pose.position.y).xzy();
            let origin = if cell == own { Vec3::ZERO } else { pose.to_inner(point) };
            if let Some(inside) = crossing(planes, origin, up) {
                first = self.add_span(cell, point.y + inside.enter_m, point.y + inside.exit_m, first);
            }
        }
        Footprint(first)
    }

    fn add_span(&mut self, cell: IVec2, low: f32, high: f32, next: u32) -> u32 {
        let tile = self.tiles.entry(cell >> TILE_BITS).or_insert_with(|| {
            self.lines.extend([Line::EMPTY; TILE_CELLS]);
            (self.lines.len() - TILE_CELLS) as u32
        });
        let cell = *tile + place_in_tile(cell);
        let line = &mut self.lines[cell as usize];
        if line.top < low - GAP_M {
            (line.top, line.bottom) = (high, low);
        } else if high >= line.bottom - GAP_M {
            (line.top, line.bottom) = (line.top.max(high), line.bottom.min(low));
        }
        let (mut above, mut below) = (NONE, line.highest);
        while let Some(span) = self.spans.get(below as usize).filter(|span| span.high > high) {
            (above, below) = (below, span.below);
        }
        let (span, mut index) = (Span { low, high, cell, above, below, next }, self.free);
        match self.spans.get_mut(index as usize) {
            Some(free) => self.free = std::mem::replace(free, span).next,
            None => {
                index = self.spans.len() as u32;
                self.spans.push(span);
            }
        }
        self.link(cell, above, index);
        self.link(cell, index, below);
        index
    }

    fn link(&mut self, cell: u32, above: u32, below: u32) {
        *self.spans.get_mut(above as usize).map_or(&mut self.lines[cell as usize].highest, |span| &mut span.below) =
            below;
        if let Some(span) = self.spans.get_mut(below as usize) {
            span.above = above;
        }
    }

    /// Takes a piece out.
    pub(super) fn remove(&mut self, Footprint(mut index): Footprint) {
        while let Some(&Span { cell, above, below, next, .. }) = self.spans.get(index as usize) {
            self.link(cell, above, below);
            let (line, mut at) = (&mut self.lines[cell as usize], NONE);
            (line.top, line.bottom) = self.spans.get(line.highest as usize).map_or((f32::MIN, f32::MIN), |span| {
                at = span.below;
                (span.high, span.low)
            });
            while let Some(span) = self.spans.get(at as usize).filter(|span| span.high >= line.bottom - GAP_M) {
                (line.bottom, at) = (line.bottom.min(span.low), span.below);
            }
            self.spans[index as usize].next = std::mem::replace(&mut self.free, index);
            index = next;
        }
    }

    /// The point of the grid that is nearest to one of the ground plan.
    #[inline]
    pub fn snap(point: Vec2) -> Vec2 {
        nearest_cell(point).as_vec2() * CELL_M
    }

    #[inline]
    fn line(&self, point: Vec2) -> Line {
        let cell = nearest_cell(point);
        let tile = self.tiles.get(&(cell >> TILE_BITS));
        tile.map_or(Line::EMPTY, |tile| self.lines[(tile + place_in_tile(cell)) as usize])
    }

    /// The top of the pile that a point is in or over, or the least float if there is none.
    #[inline]
    pub fn top(&self, point: Vec2, y: f32) -> f32 {
        let line = self.line(point);
        if line.bottom <= y {
            return line.top;
        }
        let (mut top, mut bottom, mut index) = (f32::MIN, f32::MAX, line.highest);
        while let Some(span) = self.spans.get(index as usize) {
            if span.high < bottom - GAP_M {
                top = span.high;
            }
            (bottom, index) = (bottom.min(span.low), span.below);
            if bottom <= y {
                return top;
            }
        }
        f32::MIN
    }

    /// The bottom of that pile, where it lies on a floor or on the ground.
    pub fn bottom(&self, point: Vec2, y: f32) -> f32 {
        let line = self.line(point);
        if line.bottom <= y {
            return line.bottom;
        }
        let (mut bottom, mut index) = (f32::MAX, line.highest);
        while let Some(span) = self.spans.get(index as usize).filter(|span| bottom > y || span.high >= bottom - GAP_M) {
            (bottom, index) = (bottom.min(span.low), span.below);
        }
        if bottom <= y { bottom } else { f32::MIN }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::box_planes;

    #[test]
    fn each_floor_has_its_own_pile_and_a_piece_takes_out_what_it_put_in() {
        let mut heights = Heights::default();
        let mut add = |center: Vec3, half: Vec3| {
            heights.insert(&box_planes(half), Pose::at(center), center - half, center + half)
        };
        let slab = Vec3::new(1.2, 0.25, 1.2);
        let [upstairs, _, second] = [4.25, 0.25, 0.75].map(|y| add(Vec3::new(-4.0, y, 0.0), slab));
        add(Vec3::new(7.2, 0.0625, 7.2), Vec3::splat(0.0625));
        let tops = |heights: &Heights| [9.0, 3.0, 0.1, -1.0].map(|y| heights.top(Vec2::new(-4.9, -0.9), y));
        assert_eq!(tops(&heights), [4.5, 1.0, 1.0, f32::MIN]);
        assert_eq!([9.0, 3.0, -1.0].map(|y| heights.bottom(Vec2::new(-4.9, -0.9), y)), [4.0, 0.0, f32::MIN]);
        assert_eq!([7.1, 7.4].map(|x| heights.top(Vec2::splat(x), 1.0)), [0.125, f32::MIN]);
        heights.remove(second);
        assert_eq!(tops(&heights), [4.5, 0.5, 0.5, f32::MIN]);
        heights.remove(upstairs);
        assert_eq!(tops(&heights), [0.5, 0.5, 0.5, f32::MIN]);
    }
}
