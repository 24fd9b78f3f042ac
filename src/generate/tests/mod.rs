//! Tests that build whole tables.

mod definition;
mod example;
mod handover;
mod resume;
