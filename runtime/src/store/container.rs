//! What surrounds the contents of a save, a replay or a cooked building: its kind, version, length and checksum.

use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64;

use crate::limits::{Checked, STORED_BYTES, require};
use crate::{Error, file};

/// Eight bytes of kind, four of version, and eight each of length and checksum.
const HEADER_BYTES: usize = 28;

pub(crate) struct Format {
    name: &'static str,
    magic: &'static [u8; 8],
    /// The newest, which is what is written.
    version: u32,
}

pub(crate) const SAVE: Format = Format { name: "save", magic: b"RUBBLESV", version: 2 };
pub(crate) const REPLAY: Format = Format { name: "replay", magic: b"RUBBLERP", version: 2 };
pub(crate) const COOKED: Format = Format { name: "cooked building", magic: b"RUBBLECK", version: 1 };
const FORMATS: [Format; 3] = [SAVE, REPLAY, COOKED];

/// Whether bytes begin as one of Rubble's own files does.
pub(crate) fn is_stored(bytes: &[u8]) -> bool {
    FORMATS.iter().any(|format| bytes.starts_with(format.magic))
}

impl Format {
    pub(crate) fn pack(&self, contents: &impl Serialize) -> Result<Vec<u8>, Error> {
        let packed = postcard::to_extend(contents, vec![0; HEADER_BYTES]);
        let mut bytes = packed.map_err(|error| Error::Internal(format!("could not make a {}: {error}", self.name)))?;
        // What could not be read again must not take the place of what can.
        file::check_size(bytes.len() as u64, STORED_BYTES)
            .map_err(|cause| Error::Write(format!("the {} {cause}", self.name)))?;
        let (header, body) = bytes.split_at_mut(HEADER_BYTES);
        let [length, checksum] = [body.len() as u64, xxh3_64(body)].map(u64::to_le_bytes);
        header.copy_from_slice(&[&self.magic[..], &self.version.to_le_bytes(), &length, &checksum].concat());
        Ok(bytes)
    }

    /// Why a file of a version that has no reader is refused.
    pub(crate) fn unread(&self, version: u64) -> String {
        let newest = self.version;
        format!("has format {version}, and this release of Rubble reads up to format {newest}: it is newer, or damaged")
    }

    /// The version and the contents of a whole file. The cause of a failure reads on from the file's name.
    pub(crate) fn unpack<'a>(&self, bytes: &'a [u8]) -> Checked<(u64, &'a [u8])> {
        let Self { name, magic, version: newest } = *self;
        file::check_size(bytes.len() as u64, STORED_BYTES)?;
        if !magic.starts_with(&bytes[..bytes.len().min(magic.len())]) {
            let other = FORMATS.into_iter().find(|other| bytes.starts_with(other.magic));
            return Err(
                other.map_or(format!("is not a Rubble {name}"), |other| format!("is a {}, not a {name}", other.name))
            );
        }
        let (header, body) = bytes.split_at_checked(HEADER_BYTES).ok_or("is cut short, within its header")?;
        let number =
            |range: std::ops::Range<usize>| header[range].iter().rev().fold(0, |sum, &byte| sum << 8 | u64::from(byte));
        let (version, length, found) = (number(8..12), number(12..20), body.len() as u64);
        require((1..=newest.into()).contains(&version), || self.unread(version))?;
        require(found >= length, || format!("is cut short: it has {found} of its {length} bytes"))?;
        require(found == length, || format!("is damaged: it has {} bytes after its end", found - length))?;
        require(xxh3_64(body) == number(20..28), || "is damaged: its checksum does not match".to_owned())?;
        Ok((version, body))
    }
}

/// Reads the contents of a file as the type that its version has.
pub(crate) fn decode<T: DeserializeOwned>(contents: &[u8]) -> Checked<T> {
    match postcard::take_from_bytes(contents) {
        Ok((contents, [])) => Ok(contents),
        Ok(_) => Err("is damaged: its contents end early".to_owned()),
        Err(error) => Err(format!("is damaged: {error}")),
    }
}

/// Gives `read` the bytes of a file, and what to call it.
pub(crate) fn open<T>(path: &Path, read: impl FnOnce(&[u8], &str) -> Result<T, Error>) -> Result<T, Error> {
    let name = path.display().to_string();
    read(&file::read(path, STORED_BYTES).map_err(|cause| Error::Read(format!("{name} {cause}")))?, &name)
}
