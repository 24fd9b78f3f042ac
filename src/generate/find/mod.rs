//! Finds positions that meet some conditions: all those of a table, or some drawn at random.

mod draw;
mod pool;
mod query;

pub use draw::{Draw, Population};
pub use query::Query;
