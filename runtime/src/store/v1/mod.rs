//! Format 1 of saves and replays. It was released, and it is stored by position: nothing in this folder may change.

pub(crate) mod inputs;
pub(crate) mod replay;
pub(crate) mod save;
