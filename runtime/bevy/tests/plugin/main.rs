//! The plug-in in apps that have no window and no graphics card.

mod bodies;
mod buildings;
#[cfg(feature = "game")]
mod drawing;
mod support;
