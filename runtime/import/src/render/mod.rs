//! Meshes for drawing: the artist's triangles, cut to members and to their fragments.
//!
//! `art` is what the file has. `partition` gives each bit of that surface to one member, `caps` closes what a cut leaves
//! open, and `skin` puts the two together for one object. `indexed` makes vertices and indices of the result.

mod art;
mod caps;
mod indexed;
mod partition;
mod polygon;
mod skin;
mod tangents;

pub use art::{Art, ArtMesh, ArtNode, Look, Palette, Primitive, Texture};
pub use indexed::{Indexed, Side, Vertex};
pub use skin::{Skin, cut_faces};
