//! Gets a scene file's text.

use std::path::Path;

use super::SceneError;
use crate::limits::SCENE_BYTES;

/// UTF-8, or the UTF-16 that a byte-order mark names.
pub(super) fn read(path: &Path, file: &str) -> Result<String, SceneError> {
    let bytes = crate::file::read(path, SCENE_BYTES).map_err(|cause| SceneError {
        file: file.to_owned(),
        line: None,
        cause,
    })?;
    let (text, encoding, malformed) = encoding_rs::UTF_8.decode(&bytes);
    match text.find(char::REPLACEMENT_CHARACTER).filter(|_| malformed) {
        Some(offset) => {
            let cause = format!("this is not {} text: save the file as UTF-8", encoding.name());
            Err(SceneError::at(file, text.as_bytes(), offset, cause))
        }
        None => Ok(text.into_owned()),
    }
}
