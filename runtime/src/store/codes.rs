//! The numbers that stand for variants in a save. A variant that has no number here does not compile.

use rubble_sim::pieces::ledger::Fate;

use crate::Cause;
use crate::limits::Checked;

pub(crate) trait Coded: Sized {
    fn code(self) -> u8;

    fn decode(code: u8) -> Checked<Self>;
}

macro_rules! codes {
    ($kind:ident { $($variant:ident = $code:literal),* }) => {
        impl Coded for $kind {
            fn code(self) -> u8 {
                match self {
                    $(Self::$variant => $code,)*
                }
            }

            fn decode(code: u8) -> Checked<Self> {
                match code {
                    $($code => Ok(Self::$variant),)*
                    _ => Err(format!("{code} is not a known kind")),
                }
            }
        }
    };
}

codes!(Fate { Chipped = 0, Broken = 1, Removed = 2, Retired = 3, Lost = 4 });
codes!(Cause { Charge = 0, Blast = 1, GasLine = 2, Eruption = 3 });
