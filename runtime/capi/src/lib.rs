//! Rubble for C. `include/rubble.h` is made from these sources, and says what every function asks of its pointers.
#![allow(unsafe_code)]
#![allow(clippy::missing_safety_doc, reason = "one contract, at the top of the header, holds for all")]

mod bodies;
mod boundary;
mod changes;
mod feed;
mod joints;
mod lineage;
mod meshes;
mod prepare;
mod queries;
mod sender;
mod specs;
mod world;
