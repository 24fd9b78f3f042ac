//! Follows a reference to wherever its subproof is kept.

use antitb_rules::{Color, Position, Rules};

use super::Journal;
use crate::{Key, Proof, ProofError, Subproof};

/// The places that the references of a subproof may lead to.
#[derive(Clone, Copy)]
pub struct Resolver<'a> {
    /// What errors call the proof that has the references.
    pub name: &'a str,
    /// The rules under which all of these proofs hold.
    pub rules: Rules,
    /// The first place to look.
    pub journal: Option<&'a Journal>,
    /// A reference may lead to any position of these.
    pub proofs: &'a [Proof],
}

impl<'a> Resolver<'a> {
    /// Resolves references within one file.
    pub fn of(proof: &'a Proof) -> Resolver<'a> {
        let proofs = std::slice::from_ref(proof);
        Resolver { name: proof.name(), rules: proof.rules(), journal: None, proofs }
    }

    /// The error for a subproof that is no proof.
    pub fn unsound(&self) -> ProofError {
        ProofError::unsound(self.name)
    }

    /// The subproof in which `winner` wins a position at clock 0. Its moves are not checked yet.
    pub fn resolve(&self, position: &Position, winner: Color) -> Result<Subproof, ProofError> {
        let Some(subproof) = self.find(position)? else {
            let reason = format!("it builds on a proof of {position}, which is not at hand");
            return Err(ProofError::damaged(self.name, reason));
        };
        if subproof.winner == winner && !subproof.is_reference() {
            Ok(subproof)
        } else {
            Err(self.unsound())
        }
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
