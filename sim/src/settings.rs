//! Structures of numbers that are checked, stored and set by name.

/// Numbers with names and ranges.
pub trait Settings {
    /// Each number, with its name.
    fn numbers(&self) -> Vec<(&'static str, f64)>;

    /// Changes a number, without checking its range. False if there is none of that name, or it cannot hold `value`.
    fn set_number(&mut self, name: &str, value: f64) -> bool;

    /// Says which number, if any, is out of its range.
    fn check(&self) -> Result<(), String>;
}

pub(crate) trait Number: Copy + Into<f64> {
    fn exactly(value: f64) -> Option<Self>;
}

impl Number for f32 {
    fn exactly(value: f64) -> Option<Self> {
        Some(value as Self)
    }
}

impl Number for u32 {
    fn exactly(value: f64) -> Option<Self> {
        Some(value as Self).filter(|&whole| f64::from(whole) == value)
    }
}

macro_rules! settings {
    ($kind:ty { $($name:ident: $range:expr,)* }) => {
        impl $crate::Settings for $kind {
            fn numbers(&self) -> Vec<(&'static str, f64)> {
                vec![$((stringify!($name), self.$name.into()),)*]
            }

            fn set_number(&mut self, name: &str, value: f64) -> bool {
                match name {
                    $(stringify!($name) => $crate::settings::Number::exactly(value).map(|value| self.$name = value).is_some(),)*
                    _ => false,
                }
            }

            fn check(&self) -> Result<(), String> {
                $($crate::settings::within(stringify!($name), self.$name, $range)?;)*
                Ok(())
            }
        }
    };
}
pub(crate) use settings;

pub(crate) fn within<T: PartialOrd + std::fmt::Display>(
    name: &str,
    value: T,
    range: std::ops::RangeInclusive<T>,
) -> Result<(), String> {
    if range.contains(&value) {
        return Ok(());
    }
    Err(format!("`{name}` must be from {} to {}, not {value}", range.start(), range.end()))
}
