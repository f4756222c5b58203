//! Follows a projectile through what it meets. It chips a crater in each thing, and goes on if it has the speed left.
//!
//! It is slowed by Poncelet's law: by the strength of what it is in, and by the inertia of what it pushes aside.

use std::f32::consts::PI;

use glam::Vec3;
use rubble_rigid::{Pose, Touch};

use super::FractureRequest;
use super::constants::{
    BREACHED_SHARE, CHIPPING_STRENGTHS, DAMAGE_STEP, MAX_PIERCED, PENETRATION_STRENGTHS, SHATTERING_SEVERITY,
    SPALL_M_S, SPLITTING_SHARE,
};
use super::hole::{Hole, can_be_holed};
use crate::change::{Change, Chip, Notice, Wound};
use crate::geometry::BoxCast;
use crate::query::SceneQuery;
use crate::structure::WOUND_M;
use crate::{Fabric, Material, ShapeKey};

/// A bullet or a shell, which flies straight and arrives within its step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Projectile {
    /// Where it starts.
    pub origin: Vec3,
    /// Its velocity, which is not zero.
    pub velocity: Vec3,
    /// Its mass.
    pub mass_kg: f32,
    /// Its diameter.
    pub caliber_m: f32,
    /// How far it flies if nothing stops it.
    pub reach_m: f32,
    /// What its notices call it.
    pub tag: u64,
}

/// A member or a solid piece that a projectile can go into.
struct Target {
    key: ShapeKey,
    pose: Pose,
    /// The extents of the box that stands for it, from the longest to the shortest.
    size: Vec3,
    /// No two of its points are further apart.
    span_m: f32,
    material: Material,
    is_breakable: bool,
}

impl Target {
    /// None for the ground and for fixtures, which stop anything.
    fn new(key: ShapeKey, query: &SceneQuery<'_>) -> Option<Self> {
        let SceneQuery { structure, rubble, .. } = *query;
        if let ShapeKey::Member(id) = key {
            let (member, pose) = (structure.member(id), structure.located(id, rubble)?.pose);
            let (size, span_m) = (2.0 * member.shape.half, 2.0 * member.outline().half.length());
            let is_breakable = structure.buildings[id.building].is_breakable(id.index);
            return Some(Self { key, pose, size, span_m, material: member.material, is_breakable });
        }
        let row = structure.body_ref(key, rubble)?.row()?;
        let (piece, solid) = (&rubble.piece[row], rubble.piece[row].solid()?);
        let (longest, shortest) = (solid.size.max_element(), solid.size.min_element());
        let (size, span_m) =
            (Vec3::new(longest, solid.size.element_sum() - longest - shortest, shortest), 2.0 * rubble.radius_m[row]);
        Some(Self {
            key,
            pose: rubble.pose[row],
            size,
            span_m,
            material: solid.material,
            is_breakable: piece.breakable,
        })
    }

    /// The volume that one crater has to go through.
    fn crater_m3(&self) -> f32 {
        PI / 4.0 * self.size.x.min(2.0 * WOUND_M) * self.size.y.min(2.0 * WOUND_M) * self.size.z
    }

    /// Lists what a crater does to it, and returns its break if the crater goes right through.
    fn wound(&self, wound: Wound, query: &SceneQuery<'_>, changes: &mut Vec<Change>) -> Option<FractureRequest> {
        let request = FractureRequest::plain(self.key, wound.at, 0.0, SHATTERING_SEVERITY);
        let holed = self.key.member().filter(|&id| can_be_holed(id, query.structure));
        // A bar or a lump must be cut right across.
        let across = if holed.is_some() { 1.0 } else { (self.size.y / (2.0 * WOUND_M)).max(1.0) };
        let share = wound.volume_m3 / (BREACHED_SHARE * self.crater_m3() * across);
        let is_split = self.key.member().is_none() && wound.volume_m3 >= SPLITTING_SHARE * self.size.element_product();
        if share >= 1.0 || is_split || self.material.fabric() == Fabric::Shards {
            let radius_m = WOUND_M * (BREACHED_SHARE * share).sqrt().max(1.0);
            let hole = holed.and_then(|id| {
                Hole::new(
                    id,
                    wound.at,
                    radius_m,
                    self.pose.rotation * Vec3::Z * SPALL_M_S.copysign(-wound.at.z),
                    query.structure,
                )
            });
            return Some(FractureRequest { hole, ..request });
        }
        changes.push(Change::Wound(wound));
        let damage = (BREACHED_SHARE * share / DAMAGE_STEP).floor() * DAMAGE_STEP;
        let weakened = self.key.member().filter(|&id| holed.is_none() && damage > query.structure.member(id).damage);
        changes.extend(weakened.map(|id| Change::SetDamage(id, damage)));
        None
    }
}

impl Projectile {
    /// Lists all that it does, and returns what it breaks or holes. `dislodge_m_s` is the speed that thaws a piece.
    pub fn fire(&self, query: &SceneQuery<'_>, dislodge_m_s: f32, changes: &mut Vec<Change>) -> Vec<FractureRequest> {
        let (&Self { origin, mass_kg, tag, .. }, (way, mut speed_m_s)) = (self, self.velocity.normalize_and_length());
        let (mut passed, mut requests, mut distance_m) = (Vec::new(), Vec::new(), self.reach_m);
        while speed_m_s > 0.0 && passed.len() < MAX_PIERCED {
            let path = BoxCast::new(origin, way, Vec3::ZERO, self.reach_m);
            let Some((key, Touch { point, normal, distance_m: entry_m })) =
                query.cast(&path, None, |key| !passed.contains(&key))
            else {
                distance_m = self.reach_m;
                break;
            };
            passed.push(key);
            let (before_m_s, fixture) = (
                speed_m_s,
                if let ShapeKey::Fixture(index) = key { query.structure.fixtures.get(index) } else { None },
            );
            // It starts inside whoever fires it.
            if entry_m == 0.0 && fixture.is_some_and(|fixture| fixture.moves) {
                continue;
            }
            (speed_m_s, distance_m) = (0.0, entry_m);
            if let Some(target) = Target::new(key, query) {
                let wound = query.structure.wounds.at(key, target.pose.to_inner(point));
                let depth_m = query
                    .chord(key, point - way * WOUND_M, way, target.span_m + 2.0 * WOUND_M)
                    .map_or(0.0, |chord| chord.1);
                let dug_m = depth_m * (wound.volume_m3 / target.crater_m3()).min(1.0);
                let (left_m_s, run_m) = self.penetrate(before_m_s, &target.material, depth_m - dug_m);
                (speed_m_s, distance_m) = (left_m_s, entry_m + dug_m + run_m);
                push(key, point, way * mass_kg * (before_m_s - speed_m_s), dislodge_m_s, query, changes);
                let spent_j = mass_kg * (before_m_s.powi(2) - speed_m_s.powi(2)) / 2.0;
                let volume_m3 = wound.volume_m3 + spent_j / (CHIPPING_STRENGTHS * target.material.compressive_pa);
                requests.extend(
                    target.is_breakable.then(|| target.wound(Wound { volume_m3, ..wound }, query, changes)).flatten(),
                );
            }
            let material = query.structure.material(key, query.rubble).index;
            let normal = if normal.dot(way) > 0.0 { -normal } else { normal };
            changes.push(Change::Notify(Notice::Chip(Chip {
                tag,
                key,
                point,
                normal,
                material,
                pierced: speed_m_s > 0.0,
            })));
        }
        changes.push(Change::Notify(Notice::Shot { tag, end: origin + way * distance_m, distance_m, speed_m_s }));
        requests
    }

    /// The speed that it has left after `depth_m` of a material, and how far it goes in that.
    fn penetrate(&self, speed_m_s: f32, material: &Material, depth_m: f32) -> (f32, f32) {
        let braking_m = self.mass_kg / (material.density_kg_m3 * PI / 4.0 * self.caliber_m.powi(2));
        let strength_m2_s2 = 2.0 * PENETRATION_STRENGTHS * material.compressive_pa / material.density_kg_m3;
        let most_m = braking_m * (speed_m_s.powi(2) / strength_m2_s2).ln_1p();
        let left_m2_s2 = strength_m2_s2 * ((most_m - depth_m).max(0.0) / braking_m).exp_m1();
        (left_m2_s2.sqrt().min(speed_m_s), most_m.min(depth_m))
    }
}

/// Lists what an impulse does to the body of a shape. One that is frozen stays so, unless it would gain `dislodge_m_s`.
fn push(
    key: ShapeKey,
    point: Vec3,
    impulse_n_s: Vec3,
    dislodge_m_s: f32,
    query: &SceneQuery<'_>,
    changes: &mut Vec<Change>,
) {
    let rubble = query.rubble;
    let Some(row) = query.structure.body_ref(key, rubble).and_then(|body| body.row()) else { return };
    let motion = rubble.response(row, impulse_n_s, (point - rubble.center[row]).cross(impulse_n_s));
    if row < rubble.moving() || motion.velocity.length() > dislodge_m_s {
        changes.extend([Change::Thaw(rubble.id[row]), Change::Push(rubble.id[row], motion)]);
    }
}
