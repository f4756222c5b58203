//! Reads the custom properties that an editor writes as `extras`.

use serde_json::Value;

use crate::{Checked, Extras, words};

const MASS_KG: std::ops::RangeInclusive<f64> = 0.001..=1e10;

/// Editors write a tick as a boolean, a number or a word.
fn flag(value: &Value) -> Option<bool> {
    let word = |text: &str| match text.trim().to_lowercase().as_str() {
        "true" | "yes" | "1" => Some(true),
        "false" | "no" | "0" => Some(false),
        _ => None,
    };
    value.as_bool().or(value.as_f64().map(|number| number != 0.0)).or_else(|| word(value.as_str()?))
}

/// Changes `extras` by the `properties` of the node at `index`. Returns the keys whose values are of the wrong kind.
///
/// Other tools write here too, so keys that are not known mean nothing.
pub(super) fn apply(properties: &Value, index: usize, extras: &mut Extras) -> Checked<Vec<String>> {
    let mut unread = Vec::new();
    for (key, value) in properties.as_object().into_iter().flatten() {
        let plain = words(key).concat();
        let read = match plain.strip_prefix("rubble").unwrap_or(&plain) {
            "material" => value.as_str().map(|name| extras.material = Some(name.to_owned())),
            "mass" | "masskg" => match value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()) {
                // An editor's new property starts at zero.
                Some(0.0) | None => None,
                Some(kg) if MASS_KG.contains(&kg) => extras.mass_kg.replace((index, kg)).map(drop).or(Some(())),
                Some(kg) => {
                    return Err(format!("its `{key}` must be from {} to {}, not {kg}", MASS_KG.start(), MASS_KG.end()));
                }
            },
            "unbreakable" => flag(value).map(|on| extras.unbreakable = on),
            "breakable" => flag(value).map(|on| extras.unbreakable = !on),
            "ignore" => flag(value).map(|on| extras.ignore = on),
            "gasline" => flag(value).map(|on| extras.gas_line = on),
            "prop" => flag(value).map(|on| extras.prop = Some(on)),
            "terrain" => flag(value).map(|on| extras.terrain = Some(on)),
            _ => Some(()),
        };
        unread.extend(read.is_none().then(|| key.clone()));
    }
    Ok(unread)
}
