//! The weight of movers, which enters the support graph from outside.

use glam::{Vec3, Vec3Swizzles};
use rubble_rigid::Pose;

use super::constants::{FOOT_RADIUS_M, FOOT_RISE_M, WHEELBASE_SHARE};
use super::contact::{SentLoad, SupportContact};
use super::{SavedContact, Supports};
use crate::geometry::CollisionShape;
use crate::pieces::Rubble;
use crate::query::SceneQuery;
use crate::structure::{BodyRef, Fixture, Structure};
use crate::{GRAVITY_M_S2, Rules, ShapeKey};

/// A foot or a wheel, pressing straight down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FootLoad {
    /// What it is on.
    pub on: ShapeKey,
    /// The point at which it presses.
    pub at: Vec3,
    /// Its share of the mover's weight.
    pub force_n: f32,
}

/// Where a mover may stand: a capsule under its lower cap, and anything else near the four lowest corners of its box.
fn feet(mover: &Fixture) -> impl Iterator<Item = Vec3> {
    let outline = mover.outline();
    let down = outline.pose.rotation.conjugate() * Vec3::NEG_Y;
    let (axis, mut sole) = (down.abs().max_position(), Vec3::ZERO);
    sole[axis] = outline.half[axis].copysign(down[axis]);
    let is_capsule = matches!(mover.form, CollisionShape::Capsule(..));
    let [a, b] =
        [1, 2].map(|next| Vec3::AXES[(axis + next) % 3] * outline.half * WHEELBASE_SHARE * f32::from(!is_capsule));
    [a + b, a - b, b - a, -a - b]
        .into_iter()
        .take(if is_capsule { 1 } else { 4 })
        .map(move |at| outline.pose.to_outer(sole + at))
}

impl FootLoad {
    /// Shares the weight of the mover `index` evenly among those of its feet that find something to stand on.
    pub fn of_mover(index: u32, mass_kg: f32, query: &SceneQuery<'_>, rules: &Rules, loads: &mut Vec<Self>) {
        let Some(mover) = query.structure.fixtures.get(index) else { return };
        let (first, height_m) = (loads.len(), mover.outline().bounds().y);
        let (rise_m, radius_m) = (height_m.min(FOOT_RISE_M), FOOT_RADIUS_M.min(height_m / 2.0));
        loads.extend(feet(mover).filter_map(|foot| {
            let (ball, pose) = (&CollisionShape::Capsule(radius_m, 0.0), Pose::at(foot + Vec3::Y * rise_m));
            let path = ball.path(pose, Vec3::NEG_Y, rise_m - radius_m + rules.tread_m);
            let (on, touch) = query.cast(&path, Some((ball, pose)), |key| key != ShapeKey::Fixture(index))?;
            Some(Self { on, at: foot.with_y(touch.point.y), force_n: 0.0 })
        }));
        let force_n = mass_kg * GRAVITY_M_S2 / (loads.len() - first) as f32;
        loads[first..].iter_mut().for_each(|load| load.force_n = force_n);
    }
}

impl Supports {
    /// Replaces all foot loads. Standing members feel them only if `loads_structure`.
    pub fn set_foot_loads(
        &mut self,
        foot_loads: &[FootLoad],
        structure: &Structure,
        rubble: &Rubble,
        loads_structure: bool,
    ) {
        let unchanged = self.foot_loads.iter().map(|foot_load| &foot_load.0).eq(foot_loads);
        if unchanged && self.foot_loads.iter().all(|foot_load| foot_load.1.stands(structure, rubble)) {
            return;
        }
        while let Some((_, mut contact)) = self.foot_loads.pop() {
            self.unsend(&mut contact);
        }
        for &foot_load in foot_loads {
            let FootLoad { on, at, force_n } = foot_load;
            let Some(body_ref) = structure.body_ref(on, rubble) else { continue };
            let on_member = on.member().filter(|_| loads_structure || body_ref != BodyRef::Fixed).map(|member| {
                self.applied_loads.prepare(member, structure.member(member));
                structure.placed(member, body_ref, &rubble.pose).nearest(at)
            });
            let plan = [at.xz(); 2];
            let saved = SavedContact { on, own: None, point: at, plan, upward: 1.0, impulse_n_s: 0.0, lift_n_s: 0.0 };
            let sent = SentLoad { force_n, at: at.xz(), on_member, own_member: None };
            let contact = SupportContact { sent: Some(sent), ..saved.contact(body_ref) };
            self.deliver(&contact, &sent, 1.0);
            self.foot_loads.push((foot_load, contact));
        }
    }
}
