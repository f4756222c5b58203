//! What never breaks and is never pushed: terrain, obstacles and movers.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
use rubble_rigid::{BodyId, Motion, Pose};

use crate::geometry::{BoxCast, CollisionShape, Cuboid, Leaf, Terrain, Tree};
use crate::{Material, STEP_S};

/// Terrain, an obstacle or a mover.
#[derive(Debug)]
pub struct Fixture {
    /// Its shape.
    pub form: CollisionShape,
    /// Where it is.
    pub pose: Pose,
    /// Where it was before the last step.
    pub last_pose: Pose,
    /// What it is made of.
    pub material: Material,
    /// Its body in PhysX.
    pub body: BodyId,
    /// Whether it is a mover.
    pub moves: bool,
    /// If it is a mover that rams members and can be crushed, its mass and its strength.
    pub ram: Option<Ram>,
    /// Whether it is a character, which holds itself up and so presses on nothing under it.
    pub walks: bool,
}

/// What a mover brings to a hit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ram {
    /// Its mass.
    pub kg: f32,
    /// The most force that it bears.
    pub strength_n: f32,
}

impl Fixture {
    /// The box round it.
    pub fn outline(&self) -> Cuboid {
        self.form.outline(self.pose)
    }

    /// How its origin moves from `last_pose` to `pose`.
    #[inline]
    pub fn motion(&self) -> Motion {
        if self.pose == self.last_pose {
            return Motion::default();
        }
        let turn = self.pose.rotation * self.last_pose.rotation.conjugate();
        let spin = if turn.w < 0.0 { -turn } else { turn }.to_scaled_axis() / STEP_S;
        Motion { velocity: (self.pose.position - self.last_pose.position) / STEP_S, spin }
    }

    /// How fast a point of it moves.
    pub fn velocity_at(&self, point: Vec3) -> Vec3 {
        let Motion { velocity, spin } = self.motion();
        velocity + spin.cross(point - self.pose.position)
    }

    /// Its shape, if it is terrain.
    pub fn terrain(&self) -> Option<&Terrain> {
        if let CollisionShape::Terrain(terrain) = &self.form { Some(terrain) } else { None }
    }
}

/// A world's fixtures, by indices that are never used twice.
#[derive(Debug, Default)]
pub struct Fixtures {
    all: BTreeMap<u32, (Fixture, Leaf)>,
    tree: Tree,
    terrains: usize,
    /// The lowest index that has never been used.
    pub next_index: u32,
}

impl Fixtures {
    /// Adds a fixture under the next index.
    pub fn add(&mut self, fixture: Fixture) {
        let outline = fixture.outline();
        let leaf = self.tree.insert(outline.pose.position, outline.bounds(), self.next_index.into());
        self.terrains += usize::from(fixture.terrain().is_some());
        self.all.insert(self.next_index, (fixture, leaf));
        self.next_index += 1;
    }

    /// Each terrain, with its index and its place.
    pub fn terrains(&self) -> Vec<(u32, Arc<Terrain>, Vec3)> {
        let terrain = |(&index, (fixture, _)): (&u32, &(Fixture, Leaf))| match &fixture.form {
            CollisionShape::Terrain(terrain) => Some((index, terrain.clone(), fixture.pose.position)),
            _ => None,
        };
        self.all.iter().filter_map(terrain).take(self.terrains).collect()
    }

    /// Takes one out.
    pub fn remove(&mut self, index: u32) -> Option<Fixture> {
        self.all.remove(&index).map(|(fixture, leaf)| {
            self.tree.remove(leaf);
            self.terrains -= usize::from(fixture.terrain().is_some());
            fixture
        })
    }

    /// Puts one at `pose`, having come from `last_pose`.
    pub fn shift(&mut self, index: u32, last_pose: Pose, pose: Pose) {
        let Some((fixture, leaf)) = self.all.get_mut(&index) else { return };
        fixture.last_pose = last_pose;
        if std::mem::replace(&mut fixture.pose, pose) != pose {
            self.tree.remove(*leaf);
            *leaf = self.tree.insert(pose.position, fixture.outline().bounds(), index.into());
        }
    }

    /// The fixture with this index, unless it was removed.
    #[inline]
    pub fn get(&self, index: u32) -> Option<&Fixture> {
        self.all.get(&index).map(|entry| &entry.0)
    }

    /// The same, to be changed in anything but its pose.
    pub fn get_mut(&mut self, index: u32) -> Option<&mut Fixture> {
        self.all.get_mut(&index).map(|entry| &mut entry.0)
    }

    /// Every fixture, with its index.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (u32, &Fixture)> {
        self.all.iter().map(|(&index, entry)| (index, &entry.0))
    }

    /// Whether any is terrain.
    pub fn has_terrain(&self) -> bool {
        self.terrains > 0
    }

    /// The terrain that a point is inside of: that whose upper side is straight over it, with no other under it.
    pub fn covering(&self, point: Vec3) -> Option<u32> {
        let (mut over, mut is_on_one) = (None, false);
        let column = BoxCast::around(point, Vec3::Y * f32::MAX);
        self.near(&column, &mut |index| {
            let Some((fixture, terrain)) = self.get(index).and_then(|own| Some((own, own.terrain()?))) else { return };
            if terrain.covers(point - fixture.pose.position) {
                over = over.or(Some(index));
            }
        });
        over?;
        // A bridge or a roof of one skin has open air under it.
        self.near(&column, &mut |index| {
            let under =
                |own: &Fixture| own.terrain().is_some_and(|terrain| terrain.is_under(point - own.pose.position));
            is_on_one |= self.get(index).is_some_and(under);
        });
        over.filter(|_| !is_on_one)
    }

    /// Visits those that `path` may meet.
    pub fn near(&self, path: &BoxCast, visit: &mut dyn FnMut(u32)) {
        self.tree.search(path, &mut |index| visit(index as u32));
    }
}
