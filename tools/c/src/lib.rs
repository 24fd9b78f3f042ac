//! The C interface. `include/antitb.h` is generated from this crate, comments included.

// The types have the names that C sees.
#![allow(non_camel_case_types)]

pub mod analysis;
pub mod book;
pub mod position;
pub mod proof;
pub mod status;
pub mod table;
pub mod tablebase;
