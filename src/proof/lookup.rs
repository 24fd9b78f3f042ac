//! Finding a position in a proof.

use std::cmp::Reverse;
use std::sync::{Mutex, OnceLock, PoisonError};

use antitb_rules::{Color, Move, Position, Role};

use super::index::{Index, landmark_hash};
use super::recent::Recent;
use super::{Found, Key, Node, Positions, Proof, ProofError, Root};

/// A move that a proof plays or answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Branch {
    /// The move.
    pub mv: Move,
    /// The size of the proof after the move.
    pub positions: u64,
    /// False for a move that only leads to roots.
    pub proved: bool,
}

/// What play only ever uses up: no man comes back to the board, and no pawn to its first square.
#[derive(Clone, Copy)]
struct Supply {
    men: [u32; 2],
    unmoved_pawns: u64,
}

impl Supply {
    #[inline]
    fn of(position: &Position) -> Supply {
        let [white, black] =
            Color::ALL.map(|color| position.men(color, Role::Pawn) & color.rank_mask(1));
        Supply {
            men: Color::ALL.map(|color| position.side(color).count_ones()),
            unmoved_pawns: white | black,
        }
    }

    #[inline]
    fn covers(self, later: Supply) -> bool {
        later.men[0] <= self.men[0]
            && later.men[1] <= self.men[1]
            && later.unmoved_pawns & !self.unmoved_pawns == 0
    }
}

/// What look-ups keep from one to the next.
pub(super) struct Lookups {
    /// One for each root.
    supplies: Vec<Supply>,
    /// In format 1, the positions of each root, unless it is unsound.
    uncut: Vec<OnceLock<Option<Positions>>>,
    recent: Recent,
    first_fault: Mutex<Option<ProofError>>,
}

impl Lookups {
    pub(super) fn new(roots: &[Root]) -> Lookups {
        Lookups {
            supplies: roots.iter().map(|root| Supply::of(&root.line.end())).collect(),
            uncut: roots.iter().map(|_| OnceLock::new()).collect(),
            recent: Recent::new(),
            first_fault: None.into(),
        }
    }
}

impl Proof {
    /// The side that the proof shows to win, at the position's clock.
    pub fn winner(&self, position: &Position) -> Option<Color> {
        self.find(position).map(|found| found.strategy.winner)
    }

    /// The move with which the side to move wins, at the position's clock. There is none where the
    /// proof hands over to a table. Following these moves never repeats a position.
    pub fn winning_move(&self, position: &Position) -> Option<Move> {
        self.find(position)?.winning_move()
    }

    /// Like [`Proof::winning_move`], but a damaged part of the file is an error.
    pub fn try_winning_move(&self, position: &Position) -> Result<Option<Move>, ProofError> {
        Ok(self.try_find(position)?.and_then(|found| found.winning_move()))
    }

    fn try_find(&self, position: &Position) -> Result<Option<Found>, ProofError> {
        let (supply, supplies) = (Supply::of(position), &self.0.lookups.supplies);
        let roots = (0..supplies.len()).filter(|&root| supplies[root].covers(supply));
        let Some((_, index)) = &self.0.catalog.parts else {
            let key = Key::of(position);
            let find = |root| self.uncut_positions(root)?.find_by(position, key);
            return Ok(soonest(roots.filter_map(find)));
        };
        let may_win = |&side: &Color| roots.clone().any(|root| self.roots()[root].winner == side);
        let find = |winner| self.find_for(position, winner, index).transpose();
        Color::ALL.into_iter().filter(may_win).find_map(find).transpose()
    }

    fn uncut_positions(&self, root: usize) -> Option<&Positions> {
        let index = || Positions::of(self.top(&self.roots()[root]).ok()?, self.rules());
        self.0.lookups.uncut[root].get_or_init(index).as_ref()
    }

    fn find_for(
        &self,
        position: &Position,
        winner: Color,
        index: &Index,
    ) -> Result<Option<Found>, ProofError> {
        let mut found = Vec::new();
        for number in index.subproofs(&self.0.source, landmark_hash(position, winner))? {
            // An entry that matches by chance is often of a subproof that cannot lead here.
            let listing = self.directory()?.listings().get(number as usize);
            if listing.is_some_and(|listed| !Supply::of(&listed.start).covers(Supply::of(position)))
            {
                continue;
            }
            let read = || {
                let positions = Positions::of(self.subproof(number)?, self.rules());
                positions.ok_or_else(|| ProofError::unsound(self.name()))
            };
            found.extend(self.0.lookups.recent.find(number, position, read)?);
        }
        Ok(soonest(found))
    }

    /// Keeps the first fault for [`Proof::take_fault`].
    fn unless_faulty<T>(&self, result: Result<T, ProofError>) -> Option<T> {
        let first = || self.0.lookups.first_fault.lock().unwrap_or_else(PoisonError::into_inner);
        result.map_err(|fault| _ = first().get_or_insert(fault)).ok()
    }

    fn branches_below(&self, Found { strategy, .. }: Found) -> Option<Vec<Branch>> {
        let Node::Moves(edges) = strategy.nodes().get(strategy.node)? else { return None };
        let directory = self.unless_faulty(self.directory())?;
        let branch = |(mv, child)| {
            let (next, mut children) = (strategy.start.play(mv)?, Vec::new());
            let mut refer = |position: &Position| {
                children.push(directory.find(Key::of(position))?.0);
                Some(0)
            };
            let own = match strategy.nodes().get(child)? {
                Node::Reference => refer(&next).map(u64::from)?,
                _ => strategy.below(next, child).walk(self.rules(), refer, |_| ())?.0,
            };
            Some(Branch { mv, positions: own + directory.positions(children), proved: true })
        };
        Some(edges.filter_map(branch).collect())
    }

    fn branches_to_roots(&self, position: &Position) -> Vec<Branch> {
        let mut branches: Vec<Branch> = Vec::new();
        for root in self.roots() {
            let mut steps = root.line.positions().zip(&root.line.moves);
            let Some((_, &mv)) = steps.find(|(at, _)| at.repeats(position)) else { continue };
            match branches.iter_mut().find(|branch| branch.mv == mv) {
                Some(branch) => branch.positions = branch.positions.saturating_add(root.positions),
                None => {
                    let proved = self.find(&position.after(mv)).is_some();
                    branches.push(Branch { mv, positions: root.positions, proved });
                }
            }
        }
        branches
    }
}

/// Of several strategies, the one that resets the clock soonest.
fn soonest(found: impl IntoIterator<Item = Found>) -> Option<Found> {
    found.into_iter().min_by_key(|found| found.plies)
}

#[doc(hidden)]
impl Proof {
    /// What the subproofs that stay in memory may take.
    pub const MEMORY: u64 = 128 << 20;

    /// Divides so many bytes among proofs of format 2. What a small one has no use for goes to the rest.
    pub fn share_memory(proofs: &[Proof], mut bytes: u64) {
        let mut cut = Vec::from_iter(proofs.iter().filter(|proof| !proof.is_uncut()));
        cut.sort_by_key(|proof| Reverse(proof.positions()));
        while let Some(proof) = cut.pop() {
            // The cache admits nothing that would nearly fill it.
            let wanted = proof.positions().saturating_mul(2 * Positions::BYTES_EACH);
            let share = wanted.min(bytes / (cut.len() as u64 + 1));
            proof.0.lookups.recent.set_memory(share);
            bytes -= share;
        }
    }

    /// The most that look-ups in a proof of format 1 take: its file and its entries, and for a moment
    /// the spare room of the longest list and the positions that its walk remembers.
    pub fn uncut_memory(&self) -> u64 {
        const WHILE_WALKING: u64 = 64;
        let largest = self.roots().iter().map(|root| root.positions).max().unwrap_or(0);
        self.bytes() + Positions::BYTES_EACH * self.positions() + WHILE_WALKING * largest
    }

    /// Readies proofs for look-ups that must not wait: they share the usual memory, and those of
    /// format 1 are indexed now.
    pub fn prepare(proofs: &[Proof]) {
        Proof::share_memory(proofs, Proof::MEMORY);
        proofs.iter().for_each(Proof::index_uncut);
    }

    /// Indexes a proof of format 1 now, so that no look-up has to.
    pub fn index_uncut(&self) {
        if self.is_uncut() {
            (0..self.roots().len()).for_each(|root| _ = self.uncut_positions(root));
        }
    }

    /// The first damage that has cost a look-up its answer, since this was last asked.
    pub fn take_fault(&self) -> Option<ProofError> {
        self.0.lookups.first_fault.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    /// Like [`Proof::find`], but only if no line of the strategy can pass through one of `avoided`.
    pub fn find_avoiding(&self, position: &Position, avoided: &[Position]) -> Option<Found> {
        let found = self.find(position)?;
        let avoided = Vec::from_iter(avoided.iter().filter(|other| !other.repeats(position)));
        (avoided.is_empty() || !found.strategy.may_reach(&avoided)).then_some(found)
    }

    /// Of several strategies, takes the one that resets the clock soonest. Damage gives none.
    pub fn find(&self, position: &Position) -> Option<Found> {
        self.unless_faulty(self.try_find(position))?
    }

    /// The moves of the proof in a position, or else those that lead to its roots; largest first.
    pub fn branches(&self, position: &Position) -> Vec<Branch> {
        let mut branches = match self.find(position) {
            Some(found) => self.branches_below(found).unwrap_or_default(),
            None => self.branches_to_roots(position),
        };
        branches.sort_by_key(|branch| (Reverse(branch.positions), branch.mv));
        branches
    }
}
