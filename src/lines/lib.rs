//! Games and lines as people write them: reading, judging, reviewing and writing them.
//!
//! This is a part of `antitb`, and its interface may change in any release.

pub mod book;
pub mod check;
pub mod compression;
pub mod ending;
pub mod json;
pub mod pgn;
pub mod polyglot;
pub mod published;
pub mod review;
pub mod san;
pub mod study;
pub mod text;
