//! Moves the movers, frees the rubble in their way, and puts their weight on what is under them.

use glam::Vec3;
use rubble_physx::Pose;
use rubble_sim::structure::{Fixture, Form};
use rubble_sim::weight::{Support, Tread};
use rubble_sim::{GRAVITY_M_S2, PieceId, Thing};

use super::Edit;
use crate::entities::Mover;
use crate::probe::{Probe, beam, placed};

/// A mover thaws what it would reach in this many steps, so that the piece is loose before it is touched.
const PLOUGH_STEPS: f32 = 3.0;
/// A box's wheels are this share of the way from its middle to its corners.
const WHEELBASE: f32 = 0.8;
/// A foot or a wheel feels its way down as a ball of this radius, from up to this far inside its mover.
const PAD_M: f32 = 0.1;
const PAD_RISE_M: f32 = 0.5;

/// Lists the frozen pieces that a mover would meet if it went on as it does.
fn plough(probe: &Probe<'_>, mover: &Fixture, thaws: &mut Vec<PieceId>) {
    let Fixture { ref form, pose, last_pose, .. } = *mover;
    let (direction, stride_m) = (pose.position - last_pose.position).normalize_and_length();
    let (direction, reach_m) = (direction.normalize_or(Vec3::X), PLOUGH_STEPS * stride_m);
    let turn = pose.rotation * last_pose.rotation.conjugate();
    let turned = Pose { position: pose.position + direction * stride_m, rotation: (turn * pose.rotation).normalize() };
    let mut path = beam((form, last_pose), direction, reach_m + stride_m);
    path.half = path.half.max(form.outline(pose).bounds()).max(form.outline(turned).bounds());
    probe.rubble.frozen_near(&path, &mut |row| {
        let in_the_way = probe.rubble.things(row).filter_map(|thing| probe.placed(thing)).any(|part| {
            part.sweep(&placed((form, last_pose)), direction, reach_m + stride_m).is_some()
                || (pose.rotation != last_pose.rotation
                    && [pose, turned].iter().any(|&at| part.overlaps(&placed((form, at)))))
        });
        thaws.extend(in_the_way.then_some(probe.rubble.id[row]));
    });
}

/// Where a mover may stand: a capsule under its lower cap, and anything else near the four lowest corners of its box.
fn feet(mover: &Fixture) -> impl Iterator<Item = Vec3> {
    let outline = mover.outline();
    let down = outline.pose.rotation.conjugate() * Vec3::NEG_Y;
    let (axis, mut sole) = (down.abs().max_position(), Vec3::ZERO);
    sole[axis] = outline.half[axis].copysign(down[axis]);
    let is_capsule = matches!(mover.form, Form::Capsule(..));
    let [a, b] = [1, 2].map(|next| Vec3::AXES[(axis + next) % 3] * outline.half * WHEELBASE * f32::from(!is_capsule));
    [a + b, a - b, b - a, -a - b]
        .into_iter()
        .take(if is_capsule { 1 } else { 4 })
        .map(move |at| outline.pose.to_outer(sole + at))
}

impl Edit<'_> {
    pub(super) fn drive_movers(&mut self) {
        self.physics.driven = false;
        for mover in self.entities.world.query_mut::<&mut Mover>() {
            let Some(&Fixture { pose: from, last_pose, body, .. }) = self.structure.fixtures.get(mover.fixture) else {
                continue;
            };
            let (to, thing) = (mover.go_on(from, self.config.step), Thing::Fixture(mover.fixture));
            self.structure.fixtures.shift(mover.fixture, from, to);
            if to == from {
                // Once more, so that whoever draws it between two poses brings it to a stop.
                self.journal.news.shifted.extend((last_pose != from).then_some(thing));
                continue;
            }
            self.physics.scene.drive(body, to);
            self.physics.driven = true;
            self.supports.release(Support::Part(thing), &mut self.backlog.unsupported);
            let probe = Probe {
                structure: self.structure,
                rubble: self.rubble,
                scene: &self.physics.scene,
                flat_ground: false,
            };
            if let Some(fixture) = self.structure.fixtures.get(mover.fixture) {
                plough(&probe, fixture, &mut self.backlog.unsupported);
            }
        }
    }

    pub(super) fn teleport_mover(&mut self, index: u32, pose: Pose) {
        self.structure.fixtures.shift(index, pose, pose);
        self.structure.fixtures.get(index).into_iter().for_each(|mover| self.physics.scene.teleport(mover.body, pose));
        self.journal.news.shifted.push(Thing::Fixture(index));
        self.release(Support::Part(Thing::Fixture(index)));
    }

    /// Shares each mover's weight evenly among those of its feet that find something to stand on.
    pub(super) fn weigh_movers(&mut self) {
        let (mut treads, probe) = (std::mem::take(&mut self.backlog.treads), self.probe());
        treads.clear();
        for &Mover { fixture: index, mass_kg, .. } in &mut self.entities.world.query::<&Mover>() {
            let (Some(mass_kg), Some(mover)) = (mass_kg, self.structure.fixtures.get(index)) else { continue };
            let (first, height_m) = (treads.len(), mover.outline().bounds().y);
            let (rise_m, pad_m) = (height_m.min(PAD_RISE_M), PAD_M.min(height_m / 2.0));
            treads.extend(feet(mover).filter_map(|foot| {
                let pad = (&Form::Capsule(pad_m, 0.0), Pose::at(foot + Vec3::Y * rise_m));
                let path = beam(pad, Vec3::NEG_Y, rise_m - pad_m + self.config.rules.tread_m);
                let (on, touch) = probe.cast(&path, Some(pad), |thing| thing != Thing::Fixture(index))?;
                Some(Tread { on, at: foot.with_y(touch.point.y), force_n: 0.0 })
            }));
            let force_n = mass_kg * GRAVITY_M_S2 / (treads.len() - first) as f32;
            treads[first..].iter_mut().for_each(|tread| tread.force_n = force_n);
        }
        self.supports.tread(&treads, self.structure, self.rubble, self.config.weight);
        self.backlog.treads = treads;
    }
}
