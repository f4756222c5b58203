//! A place where masonry can crack: a patch of a bond, or a seam between two cells.
//!
//! Once cracked it takes no tension. It bears while its thrust is within its edges, and its shear within its friction.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::{DVec3, Vec2, Vec3};

use super::constants::MAX_ECCENTRICITY_SHARE;
use super::sparse::Link;
use super::sparse::wrench::{Six, halves, six};
use crate::Material;

/// Six numbers in a seat's axes: two across its face and one out of it, and then about those three.
pub(super) type Local = Six;

/// Which of those is the force out of the face. Tension is positive.
const NORMAL: usize = 2;

#[derive(Clone, Copy, Debug)]
pub(super) struct Seat {
    pub(super) link: u32,
    /// The members on its two sides. On the ground or within a member, both are the same.
    pub(super) members: [u32; 2],
    /// In the building's frame.
    pub(super) center: Vec3,
    /// The last points from the link's first end to its second.
    pub(super) axes: [Vec3; 3],
    pub(super) size: Vec2,
    pub(super) area_m2: f32,
    pub(super) material: Material,
}

/// How much of a shear or of a moment a cracked seat bears.
struct Limit {
    /// The size that is asked of it.
    size: f64,
    /// What it bears with no thrust, how that grows with thrust, and the most that it comes to.
    at_rest: f64,
    per_thrust: f64,
    most: f64,
    stiffness: f64,
}

impl Limit {
    /// The thrust beyond which it bears no more of its `size`.
    fn sated_n(&self) -> f64 {
        (self.size.min(self.most) - self.at_rest) / self.per_thrust.max(f64::MIN_POSITIVE)
    }

    /// The share of its `size` that it bears under a thrust.
    fn share(&self, thrust_n: f64) -> f64 {
        ((self.at_rest + self.per_thrust * thrust_n).min(self.most) / self.size.max(f64::MIN_POSITIVE)).min(1.0)
    }
}

impl Seat {
    pub(super) fn local(&self, wrench: &Six) -> Local {
        let (force, moment) = halves(wrench);
        let along = |vector: DVec3| DVec3::from(self.axes.map(|axis| axis.as_dvec3().dot(vector)));
        six(along(force), along(moment))
    }

    pub(super) fn global(&self, local: &Local) -> Six {
        let sum = |first: usize| (0..3).map(|axis| self.axes[axis].as_dvec3() * local[first + axis]).sum();
        six(sum(0), sum(3))
    }

    /// The share of its strength that a `wrench` on it uses in tension or in shear, while it is whole.
    pub(super) fn cracking(&self, wrench: &Six) -> f32 {
        let [x_n, y_n, pull_n, x_nm, y_nm, twist_nm]: [f32; 6] = self.local(wrench).cast().into();
        let (Material { tensile_pa, shear_pa, friction, .. }, size) = (self.material, self.size);
        let tension_n = pull_n + 6.0 * (x_nm.abs() / size.y + y_nm.abs() / size.x);
        let shear_n = x_n.hypot(y_n) + 6.0 * twist_nm.abs() / size.length() + friction * pull_n.min(0.0);
        (tension_n / tensile_pa).max(shear_n / shear_pa) / self.area_m2
    }

    /// A stiffness for each of its six motions. Together they are no softer than its `link` in any direction, so an
    /// opening that is chosen by them never overshoots.
    pub(super) fn stiffnesses(&self, link: &Link) -> Local {
        let columns: [Local; 6] =
            std::array::from_fn(|at| self.local(&(link.stiffness * self.global(&Six::ith(at, 1.0)))));
        let mut own = Local::from_fn(|at, _| columns[at][at].max(f64::MIN_POSITIVE));
        // Friction is the same in every direction.
        (own[0], own[1]) = (own[0].max(own[1]), own[0].max(own[1]));
        let coupling = |row: usize| (0..6).map(|at| columns[at][row].abs() / (own[at] * own[row]).sqrt()).sum::<f64>();
        let mut scaled = Local::from_fn(|row, _| own[row] * coupling(row));
        (scaled[0], scaled[1]) = (scaled[0].max(scaled[1]), scaled[0].max(scaled[1]));
        scaled
    }

    /// The wrench that it can bear when cracked which is nearest to a `trial` one, as measured by `stiffnesses`. Its
    /// strengths are its material's times `capacity`.
    pub(super) fn borne(&self, trial: &Local, stiffnesses: &Local, capacity: f32) -> Local {
        let (half, friction) = (self.size.as_dvec2() / 2.0, f64::from(self.material.friction));
        let Material { compressive_pa, tensile_pa, shear_pa, .. } = self.material;
        // Courses interlock across an upright joint, so that keeps the shear and the moment at which it cracked.
        let interlock = f32::from(self.axes[NORMAL].y.abs() < FRAC_1_SQRT_2);
        let [crushing_n, cohesion_n, tie_n] = [compressive_pa, shear_pa * interlock, tensile_pa / 3.0 * interlock]
            .map(|pa| f64::from(pa * self.area_m2 * capacity));
        let push_n = tie_n - trial[NORMAL];
        let turning = |size: f64, half_m: f64, stiffness: f64| Limit {
            size,
            at_rest: 0.0,
            per_thrust: half_m * MAX_ECCENTRICITY_SHARE,
            // That of a thrust which crushes half the face.
            most: crushing_n * half_m / 4.0,
            stiffness,
        };
        let sliding = |size: f64, lever_m: f64, stiffness: f64| Limit {
            size,
            at_rest: (cohesion_n - friction * tie_n).max(0.0) * lever_m,
            per_thrust: friction * lever_m,
            most: f64::INFINITY,
            stiffness,
        };
        let limits = [
            sliding(trial[0].hypot(trial[1]), 1.0, stiffnesses[0]),
            turning(trial[3].abs(), half.y, stiffnesses[3]),
            turning(trial[4].abs(), half.x, stiffnesses[4]),
            sliding(trial[5].abs(), half.length() / 2.0, stiffnesses[5]),
        ];
        // Each limit that is passed calls for more thrust, up to the thrust at which it no longer gains from that.
        let mut thrust_n = push_n.max(0.0);
        loop {
            let (mut sum, mut weight) = (push_n / stiffnesses[NORMAL], stiffnesses[NORMAL].recip());
            let mut next_n = f64::INFINITY;
            for limit in limits.iter().filter(|limit| limit.sated_n() > thrust_n) {
                sum += (limit.size - limit.at_rest) * limit.per_thrust / limit.stiffness;
                weight += limit.per_thrust.powi(2) / limit.stiffness;
                next_n = next_n.min(limit.sated_n());
            }
            thrust_n = (sum / weight).max(thrust_n).min(next_n);
            if thrust_n < next_n || next_n.is_infinite() {
                break;
            }
        }
        let [shear, x, y, twist] = limits.map(|limit| limit.share(thrust_n));
        Local::new(trial[0] * shear, trial[1] * shear, tie_n - thrust_n, trial[3] * x, trial[4] * y, trial[5] * twist)
    }

    /// The push across it.
    pub(super) fn thrust_n(local: &Local) -> f64 {
        (-local[NORMAL]).max(0.0)
    }

    /// The size of a wrench on it, with its moments as forces at its edges.
    pub(super) fn size_n(&self, local: &Local) -> f64 {
        let (force, moment) = halves(local);
        let half = self.size.as_dvec2() / 2.0;
        force.length() + (moment / DVec3::new(half.y, half.x, half.length())).length()
    }

    /// How far an opening moves its edges.
    pub(super) fn size_m(&self, opening: &Local) -> f64 {
        let (shift, turn) = halves(opening);
        shift.length() + turn.length() * f64::from(self.size.length()) / 2.0
    }
}
