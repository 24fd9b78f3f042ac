//! `review --puzzles`: writes each puzzle of the games once.

use std::collections::HashSet;
use std::path::PathBuf;

use antitb_lines::pgn::{Game, to_pgn};
use antitb_lines::review::{Review, Reviewer};
use antitb_lines::study::LICHESS_CHAPTERS;
use antitb_proof::Key;

use crate::games::PgnFile;
use crate::means::Means;
use crate::note::note;
use crate::{Failure, units};

/// Their searches get one part in so many of the search's memory.
const MEMORY_PARTS: usize = 4;

pub(super) struct Puzzles {
    file: PgnFile,
    search_bytes: usize,
    written: HashSet<Key>,
}

impl Puzzles {
    /// It takes its memory from the review's.
    pub(super) fn create(path: PathBuf, means: &mut Means) -> Result<Puzzles, Failure> {
        let search_bytes = means.search_bytes / MEMORY_PARTS;
        means.search_bytes -= search_bytes;
        Ok(Puzzles { file: PgnFile::create(path)?, search_bytes, written: HashSet::new() })
    }

    pub(super) fn add(
        &mut self,
        reviewer: &Reviewer,
        game: &Game,
        review: &Review,
    ) -> Result<(), Failure> {
        for puzzle in reviewer.puzzles(review, self.search_bytes)? {
            if self.written.insert(Key::of(&puzzle.solution.start)) {
                let chapter = puzzle.to_game(game, self.written.len() as u64);
                self.file.write(&to_pgn(&chapter, reviewer.analyser.rules()))?;
            }
        }
        Ok(())
    }

    /// Unless all games have been read, it replaces no file.
    pub(super) fn finish(self, is_whole: bool) -> Result<(), Failure> {
        let count = self.written.len() as u64;
        note(format_args!("found {}", units::counted(count, "puzzle", "puzzles")));
        if count > LICHESS_CHAPTERS {
            note(format_args!(
                "note: a lichess study has room for only {LICHESS_CHAPTERS} of them"
            ));
        }
        if is_whole { self.file.finish() } else { self.file.finish_in_part() }
    }
}
