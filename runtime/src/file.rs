//! Reads files within a limit, and writes them whole or not at all.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use crate::Error;
use crate::limits::{Checked, require};

pub(crate) fn check_size(bytes: u64, most_bytes: u64) -> Checked {
    require(bytes <= most_bytes, || format!("is larger than the limit of {} MiB", most_bytes >> 20))
}

pub(crate) fn unread(error: io::Error) -> String {
    format!("cannot be read: {error}")
}

/// A file's bytes. The cause of a failure reads on from the file's name.
pub(crate) fn read(path: &Path, most_bytes: u64) -> Checked<Vec<u8>> {
    let (file, mut bytes) = (File::open(path).map_err(unread)?, Vec::new());
    // A pipe has no length until it ends.
    let length = file.metadata().map_err(unread)?.len();
    check_size(length, most_bytes)?;
    bytes.reserve(length as usize);
    file.take(most_bytes + 1).read_to_end(&mut bytes).map_err(unread)?;
    check_size(bytes.len() as u64, most_bytes).map(|()| bytes)
}

/// Reads a file that another file names. A pipe or a device, which could keep the reader waiting, is refused.
pub(crate) fn read_named(path: &Path, most_bytes: u64) -> Checked<Vec<u8>> {
    require(path.is_file() || !path.exists(), || "is not an ordinary file".to_owned())?;
    read(path, most_bytes)
}

/// Writes beside `path`, and gives the file that name once all of it is on the disk.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    replace(path, bytes).map_err(|error| Error::Write(format!("could not write {}: {error}", path.display())))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A link stays a link, and a pipe or a device is written to, not replaced.
    let (path, before) = (path.canonicalize().unwrap_or_else(|_| path.to_owned()), path.metadata().ok());
    if before.as_ref().is_some_and(|before| !before.is_file()) {
        return File::options().write(true).open(path)?.write_all(bytes);
    }
    let folder = path.parent().filter(|folder| folder != &Path::new("")).unwrap_or(Path::new("."));
    let mut draft = tempfile::Builder::new().prefix(".rubble-").make_in(folder, |draft| File::create_new(draft))?;
    draft.as_file_mut().write_all(bytes)?;
    before.into_iter().try_for_each(|before| draft.as_file().set_permissions(before.permissions()))?;
    draft.as_file().sync_all()?;
    draft.persist(path).map(drop).map_err(|failed| failed.error)
}
