//! Saves and replays as bytes. `docs/stability.md` gives the layout.

mod capture;
mod checks;
mod codes;
mod container;
mod convert;
mod replay;
mod totals;
mod v1;

pub(crate) use codes::Coded;
pub(crate) use container::{SAVE, open};
pub(crate) use convert::Stores;
pub use replay::Replay;
pub(crate) use replay::{Start, Tape};
pub(crate) use v1::save as saved;

use self::container::decode;
use crate::limits::Checked;

/// Reads a save of any format. The cause of a failure reads on from the file's name.
pub(crate) fn read_save(bytes: &[u8]) -> Checked<saved::Save> {
    match SAVE.unpack(bytes)? {
        (1, contents) => decode(contents),
        (version, _) => Err(SAVE.unread(version)),
    }
}
