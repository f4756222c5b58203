//! Checks every invariant, slowly.

use rubble_sim::MemberId;
use rubble_sim::rubble::Shape;
use rubble_sim::structure::Place;

use super::World;
use crate::Error;

fn require(holds: bool, otherwise: impl FnOnce() -> String) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Internal(otherwise())) }
}

impl World {
    /// Checks that both ledgers balance, that every standing member has a path to the ground, that every section is in
    /// one piece, and that every frozen piece has a chain of supports to the ground, a member or a fixture.
    ///
    /// It walks everything, so it is for tests and development builds.
    pub fn validate(&self) -> Result<(), Error> {
        let (pieces, mass) = (self.ledger(), self.mass_ledger());
        require(pieces.balances(), || format!("the piece ledger does not balance: {pieces:?}"))?;
        require(mass.balances(), || format!("the mass ledger does not balance: {mass:?}"))?;

        let (structure, rubble) = (self.state.structure.read(), self.state.rubble.read());
        for (index, building) in structure.buildings.iter().enumerate() {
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
                let groups =
                    structure.buildings[*building as usize].groups(Place::Section(id), members.iter().copied());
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

        let entities = self.state.entities.read();
        match self.state.supports.read().find_floating(&structure, &rubble, |index| entities.fixture(index).is_some()) {
            Some(id) => require(false, || format!("{id:?} is frozen with no chain of supports to the ground")),
            None => Ok(()),
        }
    }
}
