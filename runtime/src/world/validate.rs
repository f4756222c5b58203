//! Checks every invariant, slowly.

use rubble_sim::pieces::Shape;
use rubble_sim::{MemberId, Place};

use super::World;
use crate::Error;
use crate::error::guarded;

fn require(holds: bool, otherwise: impl FnOnce() -> String) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Internal(otherwise())) }
}

impl World {
    /// Checks that both ledgers balance, that every standing member has a path to the ground, that every section is in
    /// one piece, and that every frozen piece has a chain of supports to the ground, a member or a fixture.
    ///
    /// It walks everything, so it is for tests and development builds.
    pub fn validate(&self) -> Result<(), Error> {
        guarded("validating", || self.check_invariants())
    }

    fn check_invariants(&self) -> Result<(), Error> {
        let (pieces, mass) = (self.ledger(), self.mass_ledger());
        require(pieces.balances(), || format!("the piece ledger does not balance: {pieces:?}"))?;
        require(mass.balances(), || format!("the mass ledger does not balance: {mass:?}"))?;

        let (structure, rubble) = (self.state.structure.read(), self.state.rubble.read());
        for (index, building) in structure.buildings.iter() {
            for group in building.groups(Place::Standing, 0..building.members.len() as u32) {
                let anchored = group.iter().any(|&member| building.is_anchored(member));
                require(anchored, || {
                    format!("member {} of building {index} stands with no path to the ground", group[0])
                })?;
            }
        }
        let mut in_sections = 0;
        for (row, &id) in rubble.id.iter().enumerate() {
            require(rubble.row(id) == Some(row), || format!("{id:?} is not in its row"))?;
            require(rubble.center[row].is_finite(), || format!("{id:?} is nowhere"))?;
            if let Shape::Section { building, members } = &rubble.piece[row].shape {
                let groups = structure.buildings[*building].groups(Place::Section(id), members.iter().copied());
                require(groups == [members.clone()], || {
                    format!("the section {id:?} is not one group of bonded members")
                })?;
                in_sections += members.len();
            }
        }
        let claims =
            |(_, member): &(MemberId, &rubble_sim::structure::Member)| matches!(member.place, Place::Section(_));
        require(structure.members().filter(claims).count() == in_sections, || {
            "a member is in a section that is gone".to_owned()
        })?;

        match self.state.supports.read().find_floating(&structure, &rubble) {
            Some(id) => require(false, || format!("{id:?} is frozen with no chain of supports to the ground")),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;
    use rubble_rigid::Motion;

    use crate::{Body, Building, Event, World};

    /// No input can do this, so the fault is put straight into PhysX, whose checked build would refuse it.
    #[test]
    #[cfg_attr(system_heap, ignore)]
    fn a_piece_that_turns_non_finite_is_lost_and_the_rest_go_on() {
        for (bad, height_m) in [(f32::NAN, 9.0), (f32::NAN, 4.51), (f32::INFINITY, 4.51)] {
            let mut world = World::builder().threads(1).empty().unwrap();
            world.add_building(&Building::frame([1, 1], [5.0; 2], 1, 3.0)).unwrap();
            let [spoilt, _, _] = [[2.0, height_m, 2.0], [2.0, 3.5, 2.0], [20.0, 1.0, 0.0]]
                .map(|at| world.add_prop(&Body::cuboid([1.0; 3]).at(at).mass_kg(100.0)).unwrap());
            (0..20).for_each(|_| world.step().unwrap());
            world.push(spoilt, [0.0, -50.0, 0.0], [2.0, height_m, 2.0]).unwrap();
            let motion = Motion { velocity: Vec3::splat(bad), spin: Vec3::ZERO };
            world.state.physics.write().scene.set_motion(world.state.rubble.read().body[0], motion);
            world.step().unwrap();
            assert!(world.events().contains(&Event::Lost { object: spoilt }), "{bad} at {height_m}");
            (0..200).for_each(|_| world.step().and(world.validate()).unwrap());
            let report = world.report();
            let building = report.buildings["building0"];
            assert!(report.members.detached == 0 && report.pieces.frozen == 2 && report.ledger.lost == 1, "{report:?}");
            assert!((building.ground_reaction_n / (building.weight_n + building.outside_load_n) - 1.0).abs() < 1e-3);
            assert!(World::builder().threads(1).load_bytes(&world.save_bytes().unwrap()).is_ok());
        }
    }
}
