//! The names that things go by, and what to say of one that is not known.

use std::collections::HashMap;
use std::sync::Arc;

use rubble_sim::Thing;

/// The end of a message about an unknown word: the nearest known one, if any is near.
pub(crate) fn suggestion<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    /// Comparing takes time in the square of this.
    const LETTERS: usize = 64;
    let plain = |word: &str| word.chars().take(LETTERS).flat_map(char::to_lowercase).collect::<String>();
    let word = plain(word);
    let scored = known.into_iter().map(|other| (strsim::jaro_winkler(&word, &plain(other)), other));
    let (score, nearest) = scored.max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(a.1)))?;
    (score > 0.8).then(|| format!("; did you mean `{nearest}`?"))
}

/// The same, or else all the known words.
pub(crate) fn hint<'a>(word: &str, known: impl Iterator<Item = &'a str> + Clone) -> String {
    suggestion(word, known.clone()).unwrap_or_else(|| format!("; there are {}", known.collect::<Vec<_>>().join(", ")))
}

/// What has a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Bearer {
    Building(u32),
    Thing(Thing),
}

#[derive(Debug, Default)]
pub(crate) struct Names {
    bearers: HashMap<Arc<str>, Bearer>,
    names: HashMap<Bearer, Arc<str>>,
}

impl Names {
    /// Gives a name, taking it from whatever had it.
    pub(crate) fn give(&mut self, name: &str, bearer: Bearer) {
        let name = Arc::<str>::from(name);
        if let Some(before) = self.bearers.insert(name.clone(), bearer) {
            self.names.remove(&before);
        }
        self.names.insert(bearer, name);
    }

    pub(crate) fn forget(&mut self, bearer: Bearer) {
        if let Some(name) = self.names.remove(&bearer) {
            self.bearers.remove(&name);
        }
    }

    pub(crate) fn bearer(&self, name: &str) -> Option<Bearer> {
        self.bearers.get(name).copied()
    }

    pub(crate) fn of(&self, bearer: Bearer) -> Option<&str> {
        self.names.get(&bearer).map(|name| &**name)
    }
}
