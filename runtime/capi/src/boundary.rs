//! Statuses, and the ways in which pointers from C are followed.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char};
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

use rubble::Error;

/// How a call went. After any but `OK`, `rubble_last_error` says why.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub enum RubbleStatus {
    /// It was done.
    Ok = 0,
    /// An argument was refused, and nothing changed.
    Input = 1,
    /// An id names something that is gone.
    Stale = 2,
    /// A scene, a model, a save or a replay is missing or damaged.
    Read = 3,
    /// A file could not be written.
    Write = 4,
    /// Rubble, PhysX or the system failed. A world that failed can only be freed.
    Internal = 5,
}

pub(crate) type Done<T = ()> = Result<T, Error>;

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Why the last call that failed on this thread did. It stays valid until the next one fails.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_last_error() -> *const c_char {
    LAST_ERROR.try_with(|text| text.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// Runs the body of a function, and keeps a panic on this side.
pub(crate) fn call(body: impl FnOnce() -> Done) -> RubbleStatus {
    let outcome =
        catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|_| Err(Error::Internal("a call panicked".to_owned())));
    let Err(error) = outcome else { return RubbleStatus::Ok };
    _ = LAST_ERROR
        .try_with(|text| text.replace(CString::new(error.to_string().replace('\0', "\\0")).unwrap_or_default()));
    match error {
        Error::Input(_) => RubbleStatus::Input,
        Error::Stale(_) => RubbleStatus::Stale,
        Error::Scene(_) | Error::Read(_) => RubbleStatus::Read,
        Error::Write(_) => RubbleStatus::Write,
        _ => RubbleStatus::Internal,
    }
}

pub(crate) fn need<T>(name: &str, pointer: Option<T>) -> Done<T> {
    pointer.ok_or_else(|| Error::Input(format!("`{name}` must not be null")))
}

/// Text from C, or null.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct RubbleText(*const c_char);

impl RubbleText {
    pub(crate) fn get(&self, name: &str) -> Done<Option<&str>> {
        // SAFETY: only C makes one of these, under the header's contract, and it is not kept past the call.
        let text = (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) });
        text.map(CStr::to_str).transpose().map_err(|_| Error::Input(format!("`{name}` is not UTF-8")))
    }

    pub(crate) fn need(&self, name: &str) -> Done<&str> {
        need(name, self.get(name)?)
    }
}

/// # Safety
/// `items` is null or has `count` of them, for as long as the slice is used.
pub(crate) unsafe fn slice<'a, T>(name: &str, items: *const T, count: usize, most: usize) -> Done<&'a [T]> {
    if count > most {
        return Err(Error::Input(format!("{count} `{name}` are past the limit of {most}")));
    }
    if count == 0 {
        return Ok(&[]);
    }
    // SAFETY: the caller's promise.
    need(name, (!items.is_null()).then(|| unsafe { std::slice::from_raw_parts(items, count) }))
}

/// Where C wants a result, if it does.
pub(crate) fn give<T>(out: Option<&mut MaybeUninit<T>>, value: T) {
    if let Some(out) = out {
        out.write(value);
    }
}

/// Writes as many `items` as there is room for, and gives their whole number to `count`.
///
/// # Safety
/// `out` is null or has room for `capacity`.
pub(crate) unsafe fn list<T>(
    items: impl IntoIterator<Item = T>,
    out: *mut T,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) {
    let mut total = 0;
    for item in items {
        if total < capacity && !out.is_null() {
            // SAFETY: the caller's promise.
            unsafe { out.add(total).write(item) };
        }
        total += 1;
    }
    give(count, total);
}

/// Writes text into a caller's buffer, always with its ending zero. `count` includes that zero.
///
/// # Safety
/// As for [`list`].
pub(crate) unsafe fn text(text: &str, out: *mut c_char, capacity: usize, count: Option<&mut MaybeUninit<usize>>) {
    let fits = &text[..text.floor_char_boundary(capacity.saturating_sub(1))];
    // SAFETY: the caller's promise.
    unsafe { list(fits.bytes().chain([0]).map(|byte| byte as c_char), out, capacity, None) };
    give(count, text.len() + 1);
}
