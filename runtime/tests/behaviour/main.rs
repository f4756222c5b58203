//! What the runtime promises, through its public API. Worlds are validated at every step unless they are large.

mod budgets;
mod cells;
mod collapse;
mod eruptions;
mod explosions;
mod feed;
mod games;
mod governor;
mod hosting;
mod impacts;
mod import;
mod input;
mod levels;
mod meshes;
mod models;
mod prepared;
mod properties;
mod sections;
mod settling;
mod statics;
mod stored;
mod support;
mod terrain;
mod thawing;
mod weight;
