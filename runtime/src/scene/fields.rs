//! Takes typed, checked values out of TOML tables. Every fault knows its place in the text.

use glam::Vec3;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::limits::{self, Range};
use crate::names::suggestion;

pub(super) struct Fault {
    pub(super) offset: usize,
    pub(super) cause: String,
}

pub(super) type Read<T> = Result<T, Fault>;

/// A value and the key that it was found under.
#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    key: &'a str,
    value: &'a Spanned<DeValue<'a>>,
}

impl<'a> Field<'a> {
    pub(super) fn fault(&self, cause: String) -> Fault {
        Fault { offset: self.value.span().start, cause }
    }

    fn mismatch(&self, wanted: &str) -> Fault {
        self.fault(format!("`{}` must be {wanted}, not a TOML {}", self.key, self.value.get_ref().type_str()))
    }

    pub(super) fn text(&self) -> Read<&'a str> {
        self.value.get_ref().as_str().ok_or_else(|| self.mismatch("text in quotes"))
    }

    pub(super) fn flag(&self) -> Read<bool> {
        self.value.get_ref().as_bool().ok_or_else(|| self.mismatch("true or false"))
    }

    fn integer(&self) -> Option<i128> {
        self.value.get_ref().as_integer().and_then(|whole| i128::from_str_radix(whole.as_str(), whole.radix()).ok())
    }

    fn number(&self) -> Option<f64> {
        let real = || self.value.get_ref().as_float()?.as_str().parse().ok();
        self.integer().map(|whole| whole as f64).or_else(real)
    }

    pub(super) fn real(&self, range: &Range) -> Read<f64> {
        let value = self.number().ok_or_else(|| self.mismatch("a number"))?;
        limits::check(self.key, value, range).map(|()| value).map_err(|cause| self.fault(cause))
    }

    pub(super) fn whole(&self, least: u64, most: u64) -> Read<u64> {
        let round = || self.number().filter(|real| real.fract() == 0.0).map(|real| real as i128);
        let value = self.integer().or_else(round).ok_or_else(|| self.mismatch("a whole number"))?;
        u64::try_from(value).ok().filter(|value| (least..=most).contains(value)).ok_or_else(|| {
            self.fault(format!("`{}` must be from {least} to the limit of {most}, not {value}", self.key))
        })
    }

    pub(super) fn list(&self) -> Read<Vec<Self>> {
        let items = self.value.get_ref().as_array().ok_or_else(|| self.mismatch("a list"))?;
        Ok(items.iter().map(|value| Self { key: self.key, value }).collect())
    }

    /// A list of exactly `N`, each read by `read`.
    pub(super) fn array<const N: usize, T: Copy + Default>(&self, read: impl Fn(&Self) -> Read<T>) -> Read<[T; N]> {
        let items = self.list().map_err(|_| self.mismatch(&format!("a list of {N} numbers")))?;
        if items.len() != N {
            return Err(self.fault(format!("`{}` must have {N} numbers, not {}", self.key, items.len())));
        }
        let mut values = [T::default(); N];
        values.iter_mut().zip(&items).try_for_each(|(value, item)| read(item).map(|read| *value = read))?;
        Ok(values)
    }

    pub(super) fn reals<const N: usize>(&self, range: &Range) -> Read<[f32; N]> {
        self.array(|item| item.real(range).map(|real| real as f32))
    }

    /// A table that may have only the `known` keys.
    pub(super) fn table(&self, known: &[&[&str]]) -> Read<Table<'a>> {
        self.any_table().and_then(|table| table.only(known))
    }

    pub(super) fn any_table(&self) -> Read<Table<'a>> {
        let entries = self.value.get_ref().as_table().ok_or_else(|| self.mismatch("a table"))?;
        Ok(Table { what: self.key, offset: self.value.span().start, entries })
    }
}

#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    pub(super) what: &'a str,
    pub(super) offset: usize,
    pub(super) entries: &'a DeTable<'a>,
}

impl<'a> Table<'a> {
    pub(super) fn only(self, known: &[&[&str]]) -> Read<Self> {
        let known = || known.iter().copied().flatten().copied();
        let Some(key) = self.entries.keys().find(|key| !known().any(|other| other == key.get_ref())) else {
            return Ok(self);
        };
        let hint = suggestion(key.get_ref(), known())
            .unwrap_or_else(|| format!("; it has {}", known().collect::<Vec<_>>().join(", ")));
        Err(Fault {
            offset: key.span().start,
            cause: format!("unknown key `{}` in a {}{hint}", key.get_ref(), self.what),
        })
    }

    pub(super) fn fault(&self, cause: String) -> Fault {
        Fault { offset: self.offset, cause }
    }

    pub(super) fn fields(&self) -> impl Iterator<Item = (&'a str, Field<'a>)> + use<'a> {
        self.entries.iter().map(|(key, value)| (&**key.get_ref(), Field { key: key.get_ref(), value }))
    }

    pub(super) fn get(&self, key: &'a str) -> Option<Field<'a>> {
        self.entries.get(key).map(|value| Field { key, value })
    }

    pub(super) fn need(&self, key: &'a str) -> Read<Field<'a>> {
        self.get(key).ok_or_else(|| self.fault(format!("a {} needs `{key}`", self.what)))
    }

    pub(super) fn real(&self, key: &'a str, range: &Range) -> Read<Option<f64>> {
        self.get(key).map(|field| field.real(range)).transpose()
    }

    pub(super) fn flag(&self, key: &'a str, default: bool) -> Read<bool> {
        self.get(key).map_or(Ok(default), |field| field.flag())
    }

    /// A vector that is zero if absent.
    pub(super) fn vector(&self, key: &'a str, range: &Range) -> Read<Vec3> {
        self.get(key).map_or(Ok(Vec3::ZERO), |field| field.reals(range).map(Vec3::from))
    }

    /// The tables of a list that may be absent.
    pub(super) fn tables(&self, key: &'a str, known: &[&[&str]]) -> Read<Vec<Self>> {
        let Some(field) = self.get(key) else { return Ok(Vec::new()) };
        let items =
            field.list().map_err(|_| field.fault(format!("`{key}` must be a list of tables: write `[[{key}]]`")))?;
        items.iter().map(|item| item.table(known)).collect()
    }
}
