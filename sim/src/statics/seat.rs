//! A place where masonry can crack: a patch of a bond, or a seam between two cells.
//!
//! Once cracked it takes no tension. It bears while its thrust is within its edges, and its shear within its friction.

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
        let columns: [Local; 6] = std::array::from_fn(|at| self.local(&(link.stiffness * self.global(&Six::ith(at, 1.0)))));
        let mut own = Local::from_fn(|at, _| columns[at][at].max(f64::MIN_POSITIVE));
        // Friction is the same in every direction.
        (own[0], own[1]) = (own[0].max(own[1]), own[0].max(own[1]));
        let coupling = |row: usize| (0..6).map(|at| columns[at][row].abs() / (own[at] * own[row]).sqrt()).sum::<f64>();
        let mut scaled = Local::from_fn(|row, _| own[row] * coupling(row));
        (scaled[0], scaled[1]) = (scaled[0].max(scaled[1]), scaled[0].max(scaled[1]));
        scaled
    }

    /// The wrench that it can bear when cracked which is nearest to a `trial` one, as measured by `stiffnesses`.
    /// `crushed` is the share of its face that its thrust needs.
    pub(super) fn borne(&self, trial: &Local, stiffnesses: &Local, crushed: f64) -> Local {
        let (half, friction) = (self.size.as_dvec2() / 2.0, f64::from(self.material.friction));
        let reach = half * (1.0 - crushed).clamp(0.0, MAX_ECCENTRICITY_SHARE);
        // The shear and the three moments: each one's size, its limit for a unit thrust, and its stiffness.
        let parts = [
            (trial[0].hypot(trial[1]), friction, stiffnesses[0]),
            (trial[3].abs(), reach.y, stiffnesses[3]),
            (trial[4].abs(), reach.x, stiffnesses[4]),
            (trial[5].abs(), friction * half.length() / 2.0, stiffnesses[5]),
        ];
        // Each part that is over its limit calls for more thrust. Some are then within it, and drop out.
        let mut thrust_n = (-trial[NORMAL]).max(0.0);
        for _ in 0..parts.len() {
            let over = parts.iter().filter(|(size, limit, _)| *size > limit * thrust_n);
            let own = (-trial[NORMAL] / stiffnesses[NORMAL], stiffnesses[NORMAL].recip());
            let (sum, weight) = over.fold(own, |(sum, weight), (size, limit, stiffness)| {
                (sum + size * limit / stiffness, weight + limit * limit / stiffness)
            });
            thrust_n = (sum / weight).max(thrust_n);
        }
        let [shear, x, y, twist] = parts.map(|(size, limit, _)| (limit * thrust_n / size.max(f64::MIN_POSITIVE)).min(1.0));
        Local::new(trial[0] * shear, trial[1] * shear, -thrust_n, trial[3] * x, trial[4] * y, trial[5] * twist)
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
