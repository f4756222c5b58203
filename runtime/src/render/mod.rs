//! What a renderer is given: indexed meshes, the work of cutting them, and baked animations.

#[cfg(feature = "gltf")]
mod bake;
#[cfg(feature = "gltf")]
mod glb;
mod job;
mod look;
mod mesh;

#[cfg(feature = "gltf")]
pub use bake::Bake;
pub use job::MeshJob;
pub(crate) use job::Work;
pub use look::Look;
pub(crate) use look::material_color;
pub use mesh::{RenderMesh, Submesh};
