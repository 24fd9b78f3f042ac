//! The files from which a search goes on after it was stopped or killed.

use std::io;
use std::path::Path;

use antitb_proof::write::Journal;
use antitb_proof::{Key, ProofError};
use antitb_rules::{Color, Line, Rules};
use antitb_support::checkpoint::Checkpoint;
use borsh::BorshDeserialize;

use crate::search::Tree;

/// Raise this with any change to what is saved.
const REVISION: u32 = 5;

/// A journal of the subproofs that are finished, and a checkpoint of the tree above them.
pub struct Saved {
    journal: Journal,
    checkpoint: Checkpoint,
}

impl Saved {
    /// The names of its files start with `beside`, and differ from one search to another.
    pub fn open(
        beside: &Path,
        rules: Rules,
        line: &Line,
        winner: Color,
    ) -> Result<Saved, ProofError> {
        // The key shows whether positions still hash as they did.
        let (start, moves, key) = (line.start, &line.moves, Key::of(&line.start).0);
        let heading =
            format!("antitb checkpoint {REVISION} {rules} {winner} {start} {moves:?} {key:?}");
        let stem =
            beside.with_added_extension(format!("{:08x}", crc32fast::hash(heading.as_bytes())));
        Ok(Saved {
            journal: Journal::open(&stem.with_added_extension("journal"))?,
            checkpoint: Checkpoint::new(stem.with_added_extension("checkpoint"), heading).durable(),
        })
    }

    pub fn journal(&self) -> &Journal {
        &self.journal
    }

    /// The path of the checkpoint.
    pub fn path(&self) -> &Path {
        self.checkpoint.path()
    }

    pub fn remove(&self) {
        self.checkpoint.remove();
        self.journal.remove();
    }

    pub(super) fn save(&self, tree: &Tree) -> io::Result<()> {
        self.journal.sync()?;
        self.checkpoint.save(&(self.journal.count(), tree.to_save()))
    }

    pub(super) fn load(&self, bytes: usize) -> io::Result<Tree> {
        let mut file = self.checkpoint.open()?;
        if usize::deserialize_reader(&mut file)? > self.journal.count() {
            // The journal will grow past that count again, with other subproofs.
            self.checkpoint.remove();
            return Err(io::Error::other("its journal lacks subproofs that it builds on"));
        }
        Tree::load(&mut file, bytes)
    }
}
