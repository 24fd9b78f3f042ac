//! `antitb book`: the winning moves of proofs, as a Polyglot opening book.

use std::io::Write;
use std::path::PathBuf;

use serde_json::json;
use shakmaty::zobrist::Zobrist64;
use shakmaty::{EnPassantMode, Position as _};

use super::output::Output;
use super::{Exit, Failure, Options, proofs, units};
use crate::proof::format::Node;
use crate::proof::{Proof, ProofError, write_atomically};
use crate::verify::bridge;
use crate::{Move, Position};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Proof files, folders of them, or `repertoire` for the one that comes with antitb
    #[arg(value_name = "PROOF", required = true)]
    proofs: Vec<PathBuf>,
    /// The Polyglot file to write
    #[arg(long, value_name = "FILE")]
    polyglot: PathBuf,
    /// Add the winner's moves that lead to the proofs, such as 1.e3, though they are not proved
    #[arg(long)]
    lead_in: bool,
}

/// Sorts by position, and then by how soon the move resets the clock.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    key: u64,
    plies: u8,
    mv: u16,
}

impl Entry {
    fn new(position: &Position, m: Move, plies: u8) -> Entry {
        let key: Zobrist64 = bridge::to_shakmaty(position).zobrist_hash(EnPassantMode::Legal);
        // Polyglot counts from 1 for a knight to 4 for a queen. Antichess readers take 5 as a king.
        let promotion = m.promotion().map_or(0, |role| bridge::their_role(role) as usize - 1);
        let mv = m.to().index() | m.from().index() << 6 | promotion << 12;
        Entry { key: key.0, plies, mv: mv as u16 }
    }

    /// The key, the move, a weight of 1 and four bytes that are not used.
    fn bytes(&self) -> [u8; 16] {
        (u128::from(self.key) << 64 | u128::from(self.mv) << 48 | 1 << 32).to_be_bytes()
    }
}

/// One move for each position. Taking the one that resets the clock soonest leaves no cycle.
fn entries(proofs: &[Proof], lead_in: bool) -> Result<Vec<Entry>, ProofError> {
    let mut entries = Vec::new();
    for (proof, root) in proofs.iter().flat_map(|p| p.roots().iter().map(move |root| (p, root))) {
        proof.walk(root, |visit| {
            if let Some(Node::Moves(edges)) = proof.nodes().get(visit.node)
                && visit.position.turn() == root.winner
            {
                entries.extend(edges.map(|(m, _)| Entry::new(visit.position, m, visit.plies)));
            }
        })?;
        for (position, &m) in root.line.positions().zip(&root.line.moves) {
            if lead_in && position.turn() == root.winner {
                entries.push(Entry::new(&position, m, u8::MAX));
            }
        }
    }
    entries.sort_unstable();
    entries.dedup_by_key(|entry| entry.key);
    Ok(entries)
}

pub(super) fn run(args: Args, options: &Options) -> Result<Exit, Failure> {
    proofs::check_is_no_input(&args.polyglot, &args.proofs)?;
    let entries = entries(&proofs::open_some(&args.proofs, options.rules)?, args.lead_in)?;
    write_atomically(&args.polyglot, |file| {
        entries.iter().try_for_each(|entry| file.write_all(&entry.bytes()))
    })
    .map_err(|cause| ProofError::io("write", &args.polyglot, cause))?;
    let (mut output, count) = (Output::new(), entries.len() as u64);
    if options.json {
        output.json(&json!({"entries": count, "bytes": 16 * count}))?;
    } else {
        let (positions, size) =
            (units::counted(count, "position", "positions"), units::size(16 * count));
        output.line(format_args!("wrote {}: {positions}, {size}", args.polyglot.display()))?;
    }
    output.flush().map(|()| Exit::Success)
}
