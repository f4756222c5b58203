//! Saves, replays and cooked buildings as bytes. `docs/stability.md` gives the layout.

mod bodies;
mod capture;
mod checks;
mod codes;
mod container;
mod convert;
mod heritage;
mod models;
mod replay;
mod restore;
mod totals;
mod v1;
pub(crate) mod v2;

pub(crate) use codes::Coded;
pub(crate) use container::{SAVE, is_stored, open};
pub(crate) use convert::Stores;
pub use replay::Replay;
pub(crate) use replay::{Start, Tape};
pub(crate) use v1::save as saved;

use self::container::{COOKED, decode};
use crate::limits::Checked;
use crate::{Building, Error};

/// Reads a save of any format. The cause of a failure reads on from the file's name.
pub(crate) fn read_save(bytes: &[u8]) -> Checked<v2::Save> {
    match SAVE.unpack(bytes)? {
        (1, contents) => decode::<v1::save::Save>(contents).map(Into::into),
        (2, contents) => decode(contents),
        (version, _) => Err(SAVE.unread(version)),
    }
}

/// Reads a cooked building of any version.
pub(crate) fn read_cooked(bytes: &[u8]) -> Checked<Building> {
    let building: Building = match COOKED.unpack(bytes)? {
        (1, contents) => {
            let (building, models) = decode::<(v2::Building, v2::Models)>(contents)?;
            models.live().and_then(|models| building.live(&models)).map_err(|cause| format!("is damaged: {cause}"))?
        }
        (version, _) => return Err(COOKED.unread(version)),
    };
    building.check().map(|()| building).map_err(|cause| format!("is damaged: {cause}"))
}

/// The file of a building whose model is cooked.
pub(crate) fn write_cooked(building: &Building) -> Result<Vec<u8>, Error> {
    let mut models = models::ModelTables::default();
    COOKED.pack(&(v2::Building::store(building, &mut models), models.finish()))
}
