//! What the explorer asks, and the answers.
//!
//! A route is a plain function that reads a [`Request`] and gives the [`Work`] that answers it. The
//! server does that work on its threads, and the static site in a worker of the browser.
//!
//! This is a part of `antitb`, and its interface may change in any release.

mod app;
mod attempt;
mod exercise;
mod explanation;
mod game;
mod map;
pub mod material;
mod position;
pub mod records;
pub mod reply;
mod request;
mod search;
mod work;

pub use app::{App, Settings};
pub use reply::Refusal;
pub use request::{Caller, OWN_SEARCH_TIME, Query, Request};
pub use work::{Client, Job, JobKind, Work};

pub type Route = fn(Request) -> Result<Work, Refusal>;

/// Each with its name under `/explorer/`.
pub const ROUTES: [(&str, Route); 11] = [
    ("analysis", search::analysis),
    ("attempt", attempt::attempt),
    ("exercise", exercise::exercise),
    ("game", game::game),
    ("lines", explanation::lines),
    ("map", map::map),
    ("position", position::position),
    ("puzzle", search::puzzle),
    ("review", search::review),
    ("stats", material::stats),
    ("tables", material::tables),
];
