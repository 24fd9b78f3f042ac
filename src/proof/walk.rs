//! Plays a proof out on the board. It checks all that needs no table, so that no file can lead a
//! reader astray; the checker in `verify` is the one to trust.

use antitb_rules::{CLOCK_LIMIT, Color, Position, Rules, Wdl};

use super::format::{Edges, Node, Nodes};
use super::{Key, KeyMap, MAX_PLIES, Proof, ProofError, Root};

/// A position of a proof, visited after those below it.
pub struct Visit<'a> {
    /// The position.
    pub position: &'a Position,
    /// The offset of its strategy.
    pub node: u32,
    /// The most plies until a capture, a pawn move or the end of the game.
    pub plies: u8,
}

#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub(super) positions: u64,
    pub(super) longest: u32,
}

pub(super) struct Walk<'a> {
    pub(super) nodes: Nodes<'a>,
    pub(super) rules: Rules,
    pub(super) winner: Color,
    /// Positions with fewer men are passed over.
    pub(super) min_men: u32,
    pub(super) max_positions: u64,
}

struct Walker<'a, F> {
    walk: Walk<'a>,
    visit: F,
    /// The longest line from each position at clock 0.
    seen: KeyMap<(Key, u32), u16>,
    positions: u64,
}

impl Walk<'_> {
    /// `None` if the nodes are no proof.
    pub(super) fn run(
        self,
        position: &Position,
        node: u32,
        visit: impl FnMut(Visit<'_>),
    ) -> Option<Extent> {
        let mut walker = Walker { walk: self, visit, seen: KeyMap::default(), positions: 0 };
        let (_, longest) = walker.descend(position, node, 0)?;
        let extent = Extent { positions: walker.positions, longest: longest.into() };
        (usize::from(longest) <= MAX_PLIES).then_some(extent)
    }

    // Kept apart, so that the list of moves is not on the stack at every ply.
    #[inline(never)]
    fn are_the_right_moves(&self, position: &Position, edges: Edges<'_>) -> bool {
        let mut legal = position.legal_moves();
        if position.turn() == self.winner {
            return edges.len() == 1 && edges.into_iter().all(|(m, _)| legal.contains(&m));
        }
        legal.sort_unstable();
        edges.map(|(m, _)| m).eq(legal)
    }
}

impl<F: FnMut(Visit<'_>)> Walker<'_, F> {
    /// Gives [`Visit::plies`], which is of no use where the clock is 0, and the longest line.
    fn descend(&mut self, position: &Position, node: u32, depth: usize) -> Option<(u8, u16)> {
        if position.occupied().count_ones() < self.walk.min_men {
            return Some((0, 0));
        }
        let merges = (position.clock() == 0).then(|| (Key::of(position), node));
        if let Some(&longest) = merges.and_then(|key| self.seen.get(&key)) {
            return Some((0, longest));
        }
        self.positions += 1;
        if self.positions > self.walk.max_positions || depth > MAX_PLIES {
            return None;
        }
        let (mut plies, mut longest) = (0, 0);
        match self.walk.nodes.get(node)? {
            Node::Table { .. } if position.may_die_before_table_win(self.walk.rules) => {
                return None;
            }
            Node::Moves(_) if position.is_dead(self.walk.rules) => return None,
            Node::Over => {
                let won = if position.turn() == self.walk.winner { Wdl::Win } else { Wdl::Loss };
                position.outcome(self.walk.rules).filter(|&outcome| outcome == won)?;
            }
            Node::Table { plies: stated } => plies = stated.max(1),
            Node::Moves(edges) => {
                if !self.walk.are_the_right_moves(position, edges.clone()) {
                    return None;
                }
                for (m, child) in edges {
                    let next = position.after(m);
                    let below = self.descend(&next, child, depth + 1)?;
                    plies = plies.max(if next.clock() == 0 { 1 } else { below.0 + 1 });
                    longest = longest.max(below.1.saturating_add(1));
                }
            }
        }
        if !is_in_time(position, plies) {
            return None;
        }
        (self.visit)(Visit { position, node, plies });
        if let Some(key) = merges {
            self.seen.insert(key, longest);
        }
        Some((plies, longest))
    }
}

pub(super) fn is_in_time(position: &Position, plies: u8) -> bool {
    plies == 0 || position.clock().saturating_add(plies.into()) <= CLOCK_LIMIT
}

#[doc(hidden)]
impl Proof {
    pub(super) fn walk_of(&self, root: &Root) -> Walk<'_> {
        let (nodes, rules) = (self.nodes(), self.rules());
        Walk { nodes, rules, winner: root.winner, min_men: 0, max_positions: root.positions }
    }

    /// Visits every position below a root.
    pub fn walk(&self, root: &Root, visit: impl FnMut(Visit<'_>)) -> Result<(), ProofError> {
        let extent = self.walk_of(root).run(&root.line.end(), root.node, visit);
        extent.map(drop).ok_or_else(|| self.unsound())
    }

    pub(crate) fn unsound(&self) -> ProofError {
        self.damaged("its moves are no proof; antitb verify --proof shows where")
    }
}
