//! The UCI engine. It plays from proofs, then from tables, then by search or by another engine.

mod book;
mod cache;
mod clock;
mod command;
mod delegate;
mod endgame;
mod eval;
mod game;
mod options;
mod output;
mod player;
mod score;
mod search;
mod think;
mod uci;

pub(crate) use uci::run;
