//! `solve --guide`: reads the files, and says what is wrong with them.

use std::path::PathBuf;

use antitb_lines::book::Reading;
use antitb_rules::{Line, Rules};
use antitb_solve::book::Book;

use crate::note::note;
use crate::proofs::is_repertoire;
use crate::{Failure, books, proofs};

/// A guide that cannot help is refused, for a search without it may take days. A job of a cluster
/// gets whatever its leader's guide has left for it, which may be nothing.
pub(super) fn read(
    files: &[PathBuf],
    root: &Line,
    rules: Rules,
    is_job: bool,
) -> Result<Book, Failure> {
    let (mut guide, mut has_hint) = (Book::new("the guide", rules, None), false);
    for file in files {
        if is_repertoire(file) {
            let book = books::open(file, rules)?;
            has_hint |= book.entry(&root.end()).is_some();
            guide.merge(&book.into_guide());
            continue;
        }
        let reading = Reading::of(file, rules, root)?;
        reading.warnings().iter().for_each(|warning| note(format_args!("warning: {warning}")));
        if !(reading.has_sound_line || reading.has_hint || is_job) {
            let name = file.display();
            return Err(Failure::usage(format_args!("the guide {name} has no usable line")));
        }
        has_hint |= reading.has_hint;
        guide.merge(&reading.book.into_guide());
    }
    if !(has_hint || files.is_empty() || is_job) {
        let root = proofs::describe(root);
        return Err(Failure::usage(format_args!(
            "the guide has no usable line: none goes on from {root}"
        )));
    }
    Ok(guide)
}
