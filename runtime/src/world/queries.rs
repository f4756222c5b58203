//! Asks what is where.

use glam::Vec3;
use rubble_sim::ShapeKey;
use rubble_sim::geometry::BoxCast;
use rubble_sim::query::PosedShape;

use super::{Object, World};
use crate::error::guarded;
use crate::limits::{self, Checked};
use crate::{Body, Error, Layers, ObjectId};

/// A longer reach is cut to this, which spans the largest world.
const LONGEST_M: f32 = 400_000.0;

/// Where a ray or a sweep first met something.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// What it met; none for the flat ground.
    pub object: Option<ObjectId>,
    /// The point that was hit, or the start of the query if that was inside the object.
    pub point: Vec3,
    /// Out of the surface, toward where it came from.
    pub normal: Vec3,
    /// How far it had come; zero if it began inside.
    pub distance_m: f32,
}

/// How far a body is inside something.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Penetration {
    /// What it is in; none for the flat ground.
    pub object: Option<ObjectId>,
    /// The shortest way out.
    pub normal: Vec3,
    /// How far that is.
    pub depth_m: f32,
}

/// A square of the ground plan in which pieces are rising with no explosion to explain them.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RisingSquare {
    /// Its middle, on the ground.
    pub center: Vec3,
    /// The length of its side.
    pub side_m: f32,
    /// How many pieces.
    pub pieces: u32,
}

/// The unit direction and the reach of a query.
fn checked_path(direction: Vec3, reach_m: f32) -> Checked<(Vec3, f32)> {
    limits::require(reach_m >= 0.0, || format!("`reach_m` must be zero or more, not {reach_m}"))?;
    let unit = (direction / direction.abs().max_element()).try_normalize();
    Ok((
        unit.ok_or_else(|| format!("`direction` must be finite and not zero, not {direction}"))?,
        reach_m.min(LONGEST_M),
    ))
}

impl World {
    /// The first thing that a ray meets within `reach_m`, of the flat ground and the objects that `keep` accepts.
    pub fn raycast(
        &self,
        origin: impl Into<Vec3>,
        direction: impl Into<Vec3>,
        reach_m: f32,
        keep: impl FnMut(&Object) -> bool,
    ) -> Result<Option<Hit>, Error> {
        let origin = origin.into();
        limits::check_vector("origin", origin, &limits::WORLD_M).map_err(Error::Input)?;
        let (direction, reach_m) = checked_path(direction.into(), reach_m).map_err(Error::Input)?;
        guarded("a raycast", || self.cast(&BoxCast::new(origin, direction, Vec3::ZERO, reach_m), None, keep))
    }

    /// The first thing that a body meets as it moves along `direction` without turning. A hull is cooked for each call.
    pub fn sweep(
        &self,
        body: &Body,
        direction: impl Into<Vec3>,
        reach_m: f32,
        keep: impl FnMut(&Object) -> bool,
    ) -> Result<Option<Hit>, Error> {
        let (direction, reach_m) = checked_path(direction.into(), reach_m).map_err(Error::Input)?;
        with_shape(body, |shape| self.cast(&shape.0.path(shape.1, direction, reach_m), Some(shape), keep))
    }

    /// The objects that a body overlaps, in the order of their ids.
    pub fn overlap(&self, body: &Body) -> Result<Vec<ObjectId>, Error> {
        self.check_sound()?;
        with_shape(body, |shape| {
            let mut found = Vec::new();
            self.state.query(|query| query.overlap(shape, |_| true, |key| found.push(ObjectId::of(key))));
            found.sort_unstable();
            Ok(found)
        })
    }

    /// All that a body is inside, of the flat ground and the objects in `layers`, in the order of their ids.
    pub fn penetrations(&self, body: &Body, layers: Layers) -> Result<Vec<Penetration>, Error> {
        self.check_sound()?;
        let (entities, mut found) = (self.state.entities.read(), Vec::new());
        with_shape(body, |shape| {
            self.state.query(|query| {
                let keep =
                    |key| Object::of(key, query.structure, query.rubble, &entities).is_none_or(|own| layers.has(&own));
                query.penetrations(shape, keep, |key, normal, depth_m| {
                    found.push(Penetration { object: ObjectId::unless_ground(key), normal, depth_m });
                });
            });
            found.sort_unstable_by_key(|own| own.object);
            Ok(found)
        })
    }

    fn cast(
        &self,
        path: &BoxCast,
        shape: Option<PosedShape<'_>>,
        mut keep: impl FnMut(&Object) -> bool,
    ) -> Result<Option<Hit>, Error> {
        self.check_sound()?;
        let entities = self.state.entities.read();
        let first = self.state.query(|query| {
            let kept = |key: ShapeKey| {
                Object::of(key, query.structure, query.rubble, &entities).is_none_or(|object| keep(&object))
            };
            query.cast(path, shape, kept)
        });
        Ok(first.map(|(key, touch)| Hit {
            object: ObjectId::unless_ground(key),
            point: touch.point,
            normal: if touch.normal.dot(path.direction) > 0.0 { -touch.normal } else { touch.normal },
            distance_m: touch.distance_m,
        }))
    }

    /// What the last scan for eruptions counted.
    pub fn rising_squares(&self) -> Vec<RisingSquare> {
        let side_m = self.state.config.read().rules.eruption_square_m;
        let middle = |[x, z]: [i32; 2]| Vec3::new(x as f32 + 0.5, 0.0, z as f32 + 0.5) * side_m;
        self.state
            .grid
            .read()
            .squares()
            .iter()
            .map(|square| RisingSquare { center: middle(square.index), side_m, pieces: square.pieces })
            .collect()
    }
}

fn with_shape<T>(body: &Body, ask: impl FnOnce(PosedShape<'_>) -> Result<T, Error>) -> Result<T, Error> {
    guarded("a query", || ask((&body.check().and_then(|()| body.form()).map_err(Error::Input)?, body.pose())))
}
