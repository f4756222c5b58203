//! The names that things go by, and what to say of one that is not known.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::ops::{Bound, Range};
use std::sync::Arc;

use rubble_sim::structure::Structure;
use rubble_sim::{MemberId, ShapeKey};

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

/// For an error message: the known word that is nearest to `word`, or else a list of them all.
pub(crate) fn hint<'a>(word: &str, known: impl Iterator<Item = &'a str> + Clone) -> String {
    suggestion(word, known.clone()).unwrap_or_else(|| format!("; there are {}", known.collect::<Vec<_>>().join(", ")))
}

/// What has a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum NameOwner {
    Building(u32),
    Shape(ShapeKey),
}

/// What follows a building's name and a dot in the names of its frame's and its model's members. They are gathered as
/// it is prepared, so that adding it to a world does no work for each.
#[derive(Debug, Default)]
pub(crate) struct MemberNames {
    /// By member.
    endings: Vec<Option<Arc<str>>>,
    members: HashMap<Arc<str>, u32>,
    /// The members that were made of each of a model's nodes, ascending. The first has the node's name.
    pub(crate) nodes: Vec<Range<u32>>,
}

impl MemberNames {
    /// Names the next member, or passes over one that has no name of this kind. False if another has that name.
    pub(crate) fn push(&mut self, ending: Option<&str>) -> bool {
        let (ending, index) = (ending.map(Arc::<str>::from), self.endings.len() as u32);
        self.endings.push(ending.clone());
        ending.is_none_or(|ending| self.members.insert(ending, index).is_none())
    }

    pub(crate) fn member(&self, ending: &str) -> Option<u32> {
        self.members.get(ending).copied()
    }

    pub(crate) fn ending(&self, member: u32) -> Option<&str> {
        self.endings.get(member as usize)?.as_deref()
    }

    /// The whole names, in a building of this name.
    pub(crate) fn within(&self, building: &str) -> impl Iterator<Item = String> {
        self.endings.iter().flatten().map(move |ending| format!("{building}.{ending}"))
    }
}

#[derive(Debug, Default)]
pub(crate) struct Names {
    owners: BTreeMap<Arc<str>, NameOwner>,
    names: HashMap<NameOwner, Arc<str>>,
    /// By building.
    pub(crate) members: HashMap<u32, MemberNames>,
}

impl Names {
    /// Gives a name, taking it from whatever had it.
    pub(crate) fn give(&mut self, name: &str, owner: NameOwner) {
        let name = Arc::<str>::from(name);
        if let Some(before) = self.owners.insert(name.clone(), owner) {
            self.names.remove(&before);
        }
        self.names.insert(owner, name);
    }

    pub(crate) fn forget(&mut self, owner: NameOwner) {
        if let Some(name) = self.names.remove(&owner) {
            self.owners.remove(&name);
        }
    }

    /// The buildings whose members' names begin as this one does, each with the rest of it.
    fn buildings_over<'a>(&self, name: &'a str) -> impl Iterator<Item = (u32, &'a str)> {
        name.match_indices('.').filter_map(|(dot, _)| match self.owners.get(&name[..dot])? {
            NameOwner::Building(index) => Some((*index, &name[dot + 1..])),
            NameOwner::Shape(_) => None,
        })
    }

    /// Whether a name that is in use could be that of a member of a new building of this name.
    pub(crate) fn may_clash(&self, building: &str) -> bool {
        let start = format!("{building}.");
        let mut later = self.owners.range::<str, _>((Bound::Included(&*start), Bound::Unbounded));
        later.next().is_some_and(|(name, _)| name.starts_with(&start)) || self.buildings_over(building).next().is_some()
    }

    pub(crate) fn owner(&self, name: &str) -> Option<NameOwner> {
        let member = |(building, ending): (u32, &str)| {
            Some(MemberId { building, index: self.members.get(&building)?.member(ending)? })
        };
        self.owners
            .get(name)
            .copied()
            .or_else(|| self.buildings_over(name).find_map(member).map(|id| NameOwner::Shape(ShapeKey::Member(id))))
    }

    pub(crate) fn of(&self, owner: NameOwner) -> Option<Cow<'_, str>> {
        self.names.get(&owner).map(|name| Cow::Borrowed(&**name)).or_else(|| {
            let NameOwner::Shape(ShapeKey::Member(MemberId { building, index })) = owner else { return None };
            let ending = self.members.get(&building)?.ending(index)?;
            Some(format!("{}.{ending}", self.names.get(&NameOwner::Building(building))?).into())
        })
    }

    /// All that a thing's name stands for: itself or, if it has a node's name, every member that was made of that.
    /// What holes have left of those comes after them.
    pub(crate) fn namesakes(&self, key: ShapeKey, structure: &Structure) -> Vec<ShapeKey> {
        let of_node = key.member().and_then(|MemberId { building, index }| {
            let nodes = &self.members.get(&building)?.nodes;
            let members = nodes[nodes.binary_search_by_key(&index, |node| node.start).ok()?].clone();
            Some(members.map(|index| ShapeKey::Member(MemberId { building, index })).collect())
        });
        let own: Vec<ShapeKey> = of_node.unwrap_or_else(|| vec![key]);
        let remains = own.iter().filter_map(|key| key.member()).flat_map(|id| {
            let found = structure.buildings.get(id.building).map(|building| building.descendants(id.index));
            found.into_iter().flatten().map(move |index| ShapeKey::Member(MemberId { index, ..id }))
        });
        own.iter().copied().chain(remains).collect()
    }
}
