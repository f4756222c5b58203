//! Takes the place of `client.rs` when the feature is off, and compiles to nothing.

use std::ffi::CStr;

use crate::timeline::Source;

pub(crate) struct Span;

pub(crate) fn start() {}

pub(crate) unsafe fn finish() {}

#[inline]
pub(crate) fn is_connected() -> bool {
    false
}

#[inline]
pub(crate) fn span(_: &str, _: Source) -> Span {
    Span
}

pub(crate) fn plot(_: &'static str, _: f64) {}

pub(crate) fn message(_: &str) {}

pub(crate) fn main_frame_mark() {}

pub(crate) fn step_frame_mark() {}

pub(crate) fn name_thread(_: &str) {}

#[inline]
pub(crate) fn allocated(_: &'static CStr, _: *const u8, _: usize) {}

#[inline]
pub(crate) fn freed(_: &'static CStr, _: *const u8) {}
