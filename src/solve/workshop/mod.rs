//! Measures a change to the search: whether there is one, whether it gains, and what the constants
//! should be.

mod bench;
mod contestant;
#[cfg(feature = "train")]
pub(crate) mod openings;
#[cfg(feature = "train")]
mod sequential;
#[cfg(test)]
mod tests;
#[cfg(feature = "train")]
mod trial;
#[cfg(feature = "train")]
mod trim;
#[cfg(feature = "train")]
mod tuning;

pub use self::bench::bench;
pub use self::contestant::{Allowance, Contestant};
#[cfg(feature = "train")]
pub use self::sequential::Tally;
#[cfg(feature = "train")]
pub use self::trial::{Trial, compare};
#[cfg(feature = "train")]
pub use self::trim::Trim;
#[cfg(feature = "train")]
pub use self::tuning::tune;
