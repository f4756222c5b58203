//! Turns artists' meshes into convex members. This crate is an internal part of `rubble-runtime`.
//!
//! `gltf` reads a file as a [`Model`], and `level` says which of its nodes are buildings, ground and props. [`cook`] then
//! takes each mesh through these steps:
//!
//! 1. `surface` welds it, and finds its parts.
//! 2. `solid` closes a part that has an inside, and `sheet` gives thickness to one that has none.
//! 3. `split` cuts each solid into nearly convex `chunk`s, `merge` joins those that need not be apart, and `hollow`
//!    takes the core out of thick ones if asked to.
//! 4. `overlap` leaves each place to one chunk.
//!
//! [`render`] later cuts the artist's own triangles to the members and to their fragments, for drawing.
#![forbid(unsafe_code)]

mod chunk;
mod cook;
#[cfg(feature = "gltf")]
mod gltf;
mod hollow;
mod level;
mod merge;
mod model;
mod overlap;
mod proxies;
pub mod render;
mod shape;
mod sheet;
mod solid;
mod split;
mod surface;
mod words;

pub use cook::{Cooked, CookedMember, CookedNode, Options, Substance, cook};
pub use level::{Group, Level};
pub use model::{Extras, Mesh, Model, Node};
pub use words::words;

/// A result, or what is wrong with the input: a line for each fault.
pub type Checked<T> = Result<T, String>;

/// Reads a buffer that a model names, given the name and the most bytes that it may have.
pub type Buffers<'a> = &'a dyn Fn(&str, u64) -> Checked<Vec<u8>>;

/// The most bytes of a model, and of its buffers together.
pub const MOST_BYTES: u64 = 256 << 20;
/// The most vertices and indices that are read from a model, and the most triangles that are cooked.
const MOST_ITEMS: usize = 1 << 24;
/// The most nodes and instances in a model, and the most members that are made of it.
const MOST_MEMBERS: usize = 500_000;
/// How far from its origin a model may reach.
const MOST_M: f32 = 5_000.0;

fn check_count(what: &str, count: usize, most: usize) -> Checked<()> {
    if count <= most { Ok(()) } else { Err(format!("{count} {what} are past the limit of {most}")) }
}

/// Reads a `.gltf` or `.glb` file, and its textures if they are asked for.
#[cfg(feature = "gltf")]
pub fn read(bytes: &[u8], buffers: Buffers<'_>, textures: bool) -> Checked<Model> {
    gltf::read(bytes, buffers, textures)
}

/// Refuses a `.gltf` or `.glb` file.
#[cfg(not(feature = "gltf"))]
pub fn read(_: &[u8], _: Buffers<'_>, _: bool) -> Checked<Model> {
    Err("this build of Rubble reads no glTF: turn on its feature `gltf`, or cook the model with `rubble cook`"
        .to_owned())
}
