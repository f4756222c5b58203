//! A multifrontal sparse Cholesky factorisation for nodes of six degrees of freedom. It knows only nodes and links.
//!
//! `dissect` orders the nodes. A `front` eliminates a few of them in `dense` matrices and keeps its `panel` of the
//! factor. A `block` of fronts is one task, `branches` runs those in parallel, and `factor` keeps the whole up to date.
//! `small` solves a few nodes once, with none of that.

mod block;
mod branches;
mod dense;
mod dissect;
mod factor;
mod front;
mod layout;
mod link;
mod panel;
mod small;
pub(super) mod wrench;

pub(super) use dissect::{Tree, dissect};
pub(super) use factor::Factor;
pub(super) use layout::{MatrixChange, Role};
pub(super) use link::{GROUND, Link, opening};
pub(super) use small::SmallMatrix;
