//! Finds positions that meet some conditions: all those of a table, or some drawn at random.
//! It also counts those without a capture.

mod draw;
mod pool;
mod query;
mod quiet;

pub use draw::{Draw, Population};
pub use query::Query;
pub use quiet::{QuietCounts, count_quiet};
