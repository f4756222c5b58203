//! Pours heaps of irregular pieces.

mod placement;

use glam::{Vec2, Vec3};
use rubble_jobs::{Gathered, Pool};
use rubble_rigid::{Motion, Pose};

use self::placement::{FreeSpace, any_rotation, lump};
use crate::change::{Change, NewPiece};
use crate::geometry::{BoxCast, Cuboid};
use crate::pieces::{Collider, FragmentDef};
use crate::query::{SceneQuery, nearby};
use crate::{Material, ShapeKey};

const LUMPS_PER_CHUNK: usize = 32;

/// What a heap is made of, and where its pieces appear.
#[derive(Clone, Copy, Debug)]
pub struct HeapDef {
    /// The unturned box that they appear in, or above if it is full.
    pub region: Cuboid,
    /// The least and the greatest length of a piece.
    pub piece_m: Vec2,
    /// What they are made of.
    pub material: Material,
    /// Whether they can be broken or crushed.
    pub breakable: bool,
    /// Whether they may appear inside each other and inside what is there.
    pub overlap: bool,
    /// Whether they are light.
    pub light: bool,
}

impl HeapDef {
    /// Lists the changes that add `count` more pieces.
    pub fn pour(
        &self,
        count: usize,
        random: &mut fastrand::Rng,
        query: &SceneQuery<'_>,
        pool: &Pool,
        changes: &mut Vec<Change>,
    ) -> Result<(), String> {
        if count == 0 {
            return Ok(());
        }
        let Self { piece_m, material, breakable, .. } = *self;
        let (seeds, mut defs) = ((0..count).map(|_| random.u64(..)).collect::<Vec<u64>>(), Gathered::default());
        pool.gather(count, LUMPS_PER_CHUNK, &mut defs, |range, defs| {
            defs.extend(seeds[range].iter().map(|&seed| {
                let mut random = fastrand::Rng::with_seed(seed);
                let shape = lump(piece_m.x + random.f32() * (piece_m.y - piece_m.x), &mut random);
                let kg = f64::from(shape.volume() * material.density_kg_m3);
                if self.light {
                    Ok(FragmentDef::uncooked(shape, Collider::Hull, material, kg, breakable))
                } else {
                    FragmentDef::new(shape, Collider::Hull, material, kg, breakable)
                }
            }));
        });
        let mut space = self.make_room(count, query, changes);
        for def in defs.drain() {
            let def = def?;
            let radius_m = def.solid.polytope.radius();
            let position = if self.overlap {
                space.anywhere(random)
            } else {
                space.take(radius_m, random, |center| query.is_off_the_ground(center, radius_m))
            };
            let pose = Pose { position, rotation: any_rotation(random) };
            let new = Box::new(NewPiece { def, pose, motion: Motion::default() });
            changes.push(if self.light { Change::SpawnLight(new) } else { Change::Spawn(new) });
        }
        Ok(())
    }

    /// Finds what is in the way of `count` more pieces or, if they may overlap it, thaws it.
    fn make_room(&self, count: usize, query: &SceneQuery<'_>, changes: &mut Vec<Change>) -> FreeSpace {
        // No corner of a lump is further from its centre than its longest side is long.
        let (region, largest_m, &SceneQuery { structure, rubble, .. }) = (self.region, self.piece_m.y, query);
        if self.overlap {
            // Pieces that are pressed into a pile push it apart, and would be trapped in one that stayed frozen.
            let near = |&row: &usize| region.distance(rubble.center[row]) < rubble.radius_m[row] + largest_m;
            changes.extend((rubble.moving()..rubble.live()).filter(near).map(|row| Change::QueueThaw(rubble.id[row])));
            return FreeSpace::new(region, largest_m, 0);
        }
        let mut space = FreeSpace::new(region, largest_m, count + rubble.live());
        let column = BoxCast::new(region.pose.position, Vec3::Y, region.half + largest_m, f32::MAX);
        nearby(&column, structure, rubble, &mut |key| match key {
            ShapeKey::Piece(id) => {
                rubble.row(id).into_iter().for_each(|row| space.avoid_sphere(rubble.center[row], rubble.radius_m[row]))
            }
            ShapeKey::Member(id) => structure.outline(id, rubble).into_iter().for_each(|shape| space.avoid_box(shape)),
            ShapeKey::Fixture(index) => {
                let solid = structure.fixtures.get(index).filter(|fixture| fixture.terrain().is_none());
                solid.into_iter().for_each(|fixture| space.avoid_box(fixture.outline()));
            }
            ShapeKey::Ground => {}
        });
        space
    }
}
