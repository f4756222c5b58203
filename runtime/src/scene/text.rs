//! Gets a scene file's text, in the encodings that editors save.

use std::path::Path;

use super::SceneError;
use crate::limits::SCENE_BYTES;

pub(super) fn read(path: &Path, file: &str) -> Result<String, SceneError> {
    let refuse = |cause: String| SceneError { file: file.to_owned(), line: None, cause };
    let bytes = crate::file::read(path, SCENE_BYTES).map_err(refuse)?;
    let unit = match bytes[..] {
        [0xff, 0xfe, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] => u16::from_be_bytes,
        _ => {
            return String::from_utf8(bytes).map_err(|error| {
                let cause = "this is not UTF-8 text: save the file as UTF-8".to_owned();
                SceneError::at(file, error.as_bytes(), error.utf8_error().valid_up_to(), cause)
            });
        }
    };
    let units: Vec<u16> = bytes.as_chunks::<2>().0.iter().copied().map(unit).collect();
    String::from_utf16(&units).map_err(|_| refuse("is marked as UTF-16 but is not: save it as UTF-8".to_owned()))
}
