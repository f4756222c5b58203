//! What the runtime promises, through its public API. Worlds are validated at every step unless they are large.

mod budgets;
mod cells;
mod collapse;
mod eruptions;
mod explosions;
mod feed;
mod governor;
mod impacts;
mod input;
mod properties;
mod sections;
mod settling;
mod statics;
mod support;
mod thawing;
mod weight;
