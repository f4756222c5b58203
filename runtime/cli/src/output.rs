//! The files that a command writes.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use rubble::Error;

/// Takes a path that has this ending or none.
pub fn ending_in(ending: &'static str, why: &'static str) -> impl Fn(&str) -> Result<PathBuf, String> + Clone {
    move |text| {
        let path = PathBuf::from(text);
        let fits = path.extension().is_none_or(|own| own.eq_ignore_ascii_case(ending));
        fits.then_some(path).ok_or_else(|| format!("{why}, so its name should end in .{ending}"))
    }
}

pub fn unwritten(path: &Path, cause: impl Display) -> Error {
    Error::Write(format!("could not write {}: {cause}", path.display()))
}

pub fn create(path: &Path) -> Result<File, Error> {
    File::create(path).map_err(|error| unwritten(path, error))
}

/// Refuses an output that would fail only after the whole run, or that would replace another of the run's files.
pub fn check<'a>(inputs: &[&Path], outputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<(), Error> {
    let mut taken: Vec<PathBuf> = inputs.iter().filter_map(|input| input.canonicalize().ok()).collect();
    for path in outputs {
        let folder = Path::new(".").join(path).parent().map(Path::canonicalize);
        let folder = folder.and_then(Result::ok).ok_or_else(|| unwritten(path, "there is no such folder"))?;
        let whole = path.canonicalize().unwrap_or_else(|_| folder.join(path.file_name().unwrap_or_default()));
        if whole.is_dir() {
            return Err(unwritten(path, "it is a folder"));
        }
        if taken.contains(&whole) && (whole.is_file() || !whole.exists()) {
            return Err(Error::Input(format!("{} is named twice, and would be written over", path.display())));
        }
        taken.push(whole);
    }
    Ok(())
}

/// A file that is made only once the input has proved good, so that bad input costs no old file.
#[derive(Clone, Default)]
pub struct Deferred(Arc<OnceLock<File>>);

impl Deferred {
    pub fn create(&self, path: &Path) -> Result<(), Error> {
        create(path).map(|file| _ = self.0.set(file))
    }
}

impl Write for Deferred {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.get().ok_or(io::ErrorKind::NotFound)?.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
