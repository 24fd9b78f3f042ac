//! Follows a reference to wherever its subproof is kept.

use antitb_rules::{Color, Position, Rules};

use super::Journal;
use crate::{Key, Proof, ProofError, Subproof};

/// The places that the references of a subproof may lead to.
#[derive(Clone, Copy)]
pub struct Shelves<'a> {
    /// What errors call the proof that they are a part of.
    pub name: &'a str,
    /// The rules of all of them.
    pub rules: Rules,
    /// It is looked in first.
    pub journal: Option<&'a Journal>,
    /// A reference may lead to any position of these.
    pub proofs: &'a [Proof],
}

impl<'a> Shelves<'a> {
    /// Those of one file.
    pub fn of(proof: &'a Proof) -> Shelves<'a> {
        let proofs = std::slice::from_ref(proof);
        Shelves { name: proof.name(), rules: proof.rules(), journal: None, proofs }
    }

    /// The same subproof, once a walk has shown that its moves can be played.
    pub(crate) fn sound(&self, subproof: Subproof) -> Result<Subproof, ProofError> {
        if subproof.is_sound(self.rules) { Ok(subproof) } else { Err(self.unsound()) }
    }

    pub(crate) fn unsound(&self) -> ProofError {
        ProofError::unsound(self.name)
    }

    /// A sound subproof in which `winner` wins a position at clock 0.
    pub(crate) fn take(&self, position: &Position, winner: Color) -> Result<Subproof, ProofError> {
        let Some(subproof) = self.find(position)? else {
            let reason = format!("it builds on a proof of {position}, which is not at hand");
            return Err(ProofError::damaged(self.name, reason));
        };
        if subproof.winner == winner { self.sound(subproof) } else { Err(self.unsound()) }
    }

    fn find(&self, position: &Position) -> Result<Option<Subproof>, ProofError> {
        if let Some(subproof) = self.journal.and_then(|journal| journal.get(position).transpose()) {
            return subproof.map(Some);
        }
        for proof in self.proofs {
            if let Some((number, _)) = proof.directory()?.find(Key::of(position)) {
                return proof.subproof(number).map(Some);
            }
        }
        match self.proofs.iter().find_map(|proof| proof.find(position)) {
            Some(found) => Ok(Some(found.strategy)),
            None => self.proofs.iter().find_map(Proof::take_fault).map_or(Ok(None), Err),
        }
    }
}
