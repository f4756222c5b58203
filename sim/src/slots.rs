//! A list whose indices are never used twice.

/// Keeps something for each building. One that is gone leaves only a null pointer behind.
#[derive(Debug)]
pub struct Slots<T>(Vec<Option<Box<T>>>);

impl<T> Default for Slots<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Slots<T> {
    /// The lowest index that has never been used.
    pub fn next_index(&self) -> u32 {
        self.0.len() as u32
    }

    /// Counts all indices below this as used.
    pub fn skip_to(&mut self, index: u32) {
        self.0.resize_with(self.0.len().max(index as usize), || None);
    }

    /// Fills a slot.
    pub fn insert(&mut self, index: u32, item: T) {
        self.skip_to(index + 1);
        self.0[index as usize] = Some(Box::new(item));
    }

    /// Empties a slot.
    pub fn remove(&mut self, index: u32) -> Option<Box<T>> {
        self.0.get_mut(index as usize)?.take()
    }

    /// What is in a slot.
    #[inline]
    pub fn get(&self, index: u32) -> Option<&T> {
        self.0.get(index as usize)?.as_deref()
    }

    /// The item at an index, to be changed, if there is one.
    #[inline]
    pub fn get_mut(&mut self, index: u32) -> Option<&mut T> {
        self.0.get_mut(index as usize)?.as_deref_mut()
    }

    /// The slots that are filled.
    pub fn iter(&self) -> impl Iterator<Item = (u32, &T)> {
        (0..).zip(&self.0).filter_map(|(index, item)| Some((index, item.as_deref()?)))
    }

    /// The items at the ascending `indices` that are filled, to be changed.
    pub fn pick_mut<'a>(&'a mut self, indices: &'a [u32]) -> impl Iterator<Item = (u32, &'a mut T)> {
        let (mut rest, mut next) = (self.0.iter_mut(), 0);
        indices.iter().filter_map(move |&index| {
            let skipped = index - std::mem::replace(&mut next, index + 1);
            Some((index, rest.nth(skipped as usize)?.as_deref_mut()?))
        })
    }
}

impl<T> std::ops::Index<u32> for Slots<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: u32) -> &T {
        self.get(index).expect("the slot is filled")
    }
}

impl<T> std::ops::IndexMut<u32> for Slots<T> {
    #[inline]
    fn index_mut(&mut self, index: u32) -> &mut T {
        self.get_mut(index).expect("the slot is filled")
    }
}
