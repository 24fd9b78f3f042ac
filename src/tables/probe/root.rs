//! Choosing a move in a game, where the clock and the earlier positions count too.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use antitb_rules::{CLOCK_LIMIT, Category, Color, Move, Position, Value, Wdl};
use quick_cache::DefaultHashBuilder;

use super::ranking::RankedMove;
use super::tablebase::Tablebase;
use crate::error::Error;

/// The most positions that one call probes to see whether repetition changes a result.
const PROBE_LIMIT: usize = 100_000;

/// A legal move with its result for the side that plays it.
///
/// ```
/// # let tables = antitb_generate::testing::tables(2);
/// let best = tables.root_moves(&"8/8/8/8/8/3K4/8/4k3 w".parse()?, &[])?[0];
/// assert_eq!((best.category, best.dtz, best.certain), (antitb::Wdl::Win, 2, true));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RootMove {
    /// The move.
    pub mv: Move,
    /// The result at the game's clock. It is a draw where repetition saves the loser.
    pub category: Category,
    /// The tables' distance to the next capture, pawn move or end of the game, this move included.
    pub dtz: i32,
    /// The tables' [depth to win](Tablebase::dtw), this move included, if the files for that are
    /// there. It ignores both the clock and repetition.
    pub dtw: Option<i32>,
    /// False if the search for a saving repetition was cut short, so that this win or loss may
    /// yet be a draw. That takes a position that has already occurred twice.
    pub certain: bool,
}

impl Tablebase {
    /// The result at the position's own clock. DTZ files are read only where the clock can matter.
    ///
    /// ```
    /// # let tables = antitb_generate::testing::tables(2);
    /// let too_late = "8/8/8/8/8/3K4/8/4k3 w - - 99 80".parse()?;
    /// assert_eq!(tables.category(&too_late)?, antitb::Wdl::CursedWin);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn category(&self, position: &Position) -> Result<Category, Error> {
        match self.wdl(position)? {
            Wdl::Win | Wdl::Loss if position.clock() > 0 => {
                Ok(self.value(position)?.category(position.clock()))
            }
            wdl => Ok(wdl),
        }
    }

    /// Every legal move, best first, under the fifty-move rule and threefold repetition.
    ///
    /// `history` holds the game's earlier positions, oldest first; those before the last capture
    /// or pawn move may be left out. A move that is a certain win can be played without losing the
    /// win to either rule, so an engine may pick among them as it likes. The first makes the
    /// quickest progress or, with DTW files, is the quickest win that is sure to be in time.
    ///
    /// ```
    /// # let tables = antitb_generate::testing::tables(2);
    /// let mut position: antitb::Position = "8/8/8/8/8/3K4/8/4k3 w - - 0 1".parse()?;
    /// let mut history = Vec::new();
    /// while let Some(best) = tables.root_moves(&position, &history)?.first() {
    ///     println!("{} is a {}", best.mv, best.category);
    ///     history.push(position);
    ///     position = position.play(best.mv).expect("root moves are legal");
    /// }
    /// assert_eq!(history.len(), 2);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn root_moves(
        &self,
        position: &Position,
        history: &[Position],
    ) -> Result<Vec<RootMove>, Error> {
        self.root_moves_until(position, history, &|| false, &Err)
    }
}

#[doc(hidden)]
impl Tablebase {
    /// [`Tablebase::root_moves`], which stops its searches once `hurry` is true. Where a DTW file
    /// fails, it goes on without depths if `depths_failed` lets it.
    pub fn root_moves_until(
        &self,
        position: &Position,
        history: &[Position],
        hurry: &dyn Fn() -> bool,
        depths_failed: &dyn Fn(Error) -> Result<(), Error>,
    ) -> Result<Vec<RootMove>, Error> {
        let drawn = HashSet::from_iter(position.seen_twice(history));
        let (by_distance, may_repeat) = (self.moves_by_distance(position)?, !drawn.is_empty());
        let ranked = self
            .by_depth(position, by_distance.clone(), hurry)
            .or_else(|error| depths_failed(error).map(|()| by_distance))?;
        let has_depths = ranked.iter().all(|m| m.dtw.is_some());
        // Where a repetition looms, a winner makes progress first.
        let by_depth = |m: &RootMove| {
            has_depths && (m.category == Wdl::Loss || m.category == Wdl::Win && !may_repeat)
        };
        let mut moves = Vec::from_iter(ranked.iter().map(|m| RootMove::new(position, m)));
        if may_repeat {
            let mut search = RepetitionSearch::new(self, drawn, hurry)?;
            for root_move in moves.iter_mut().filter(|m| !position.is_zeroing(m.mv)) {
                search.correct(position, root_move)?;
            }
        }
        moves.sort_by_key(|m| rank(m, by_depth(m)));
        Ok(moves)
    }
}

impl RootMove {
    fn new(position: &Position, ranked: &RankedMove) -> RootMove {
        let (mv, dtz) = (ranked.mv, ranked.score());
        let category = Value::from_dtz(dtz).category(position.clock());
        RootMove {
            mv,
            category,
            dtz,
            dtw: ranked.dtw.map(|left| dtz.signum() - left),
            certain: true,
        }
    }
}

/// Sorts the best move first, and leaves those that go `by_depth` as they come. Doubt counts against
/// a win and for a loss.
fn rank(m: &RootMove, by_depth: bool) -> Reverse<(Category, bool, i32)> {
    let progress = if by_depth { 0 } else { Value::preference(m.dtz) };
    Reverse((m.category, m.certain == (m.category == Wdl::Win), progress))
}

/// Solves the game in which the positions that have occurred twice are draws.
///
/// That is the real game: the quickest win never visits a position twice, so a position that has
/// occurred only once is no obstacle.
struct RepetitionSearch<'a> {
    tables: &'a Tablebase,
    drawn: HashSet<Position>,
    /// For each winner, the least distance of a drawn position. Best play lowers the distance with
    /// every ply, so from here down it meets none.
    safe_distance: [u32; 2],
    nodes: HashMap<Position, Node, DefaultHashBuilder>,
    hurry: &'a dyn Fn() -> bool,
}

#[derive(Clone, Copy)]
struct Node {
    value: Value,
    /// The win needs at least this many plies...
    least: u32,
    /// ...and at most this many.
    most: u32,
}

enum Halt {
    CutShort,
    Failed(Error),
}

impl<'a> RepetitionSearch<'a> {
    fn new(
        tables: &'a Tablebase,
        drawn: HashSet<Position>,
        hurry: &'a dyn Fn() -> bool,
    ) -> Result<Self, Error> {
        let mut safe_distance = [u32::MAX; 2];
        for position in &drawn {
            let value = tables.value(position)?;
            if let Some(winner) = winner(position, value) {
                let distance = &mut safe_distance[winner as usize];
                *distance = value.dtz.unsigned_abs().min(*distance);
            }
        }
        Ok(RepetitionSearch { tables, drawn, safe_distance, nodes: HashMap::default(), hurry })
    }

    /// Turns a quiet move's result into a draw, if repetition makes it one.
    fn correct(&mut self, position: &Position, root_move: &mut RootMove) -> Result<(), Error> {
        let next = position.after(root_move.mv).without_counters();
        if self.drawn.contains(&next) {
            root_move.category = Wdl::Draw;
        }
        let winner = match root_move.category {
            Wdl::Win => position.turn(),
            Wdl::Loss => !position.turn(),
            _ => return Ok(()),
        };
        if root_move.dtz.unsigned_abs() - 1 <= self.safe_distance[winner as usize] {
            return Ok(());
        }
        match self.wins(winner, next, CLOCK_LIMIT - position.clock() - 1) {
            Ok(true) => {}
            Ok(false) => root_move.category = Wdl::Draw,
            Err(Halt::CutShort) => root_move.certain = false,
            Err(Halt::Failed(error)) => return Err(error),
        }
        Ok(())
    }

    fn node(&mut self, position: Position) -> Result<Node, Halt> {
        if let Some(&node) = self.nodes.get(&position) {
            return Ok(node);
        }
        if self.nodes.len() >= PROBE_LIMIT || (self.hurry)() {
            return Err(Halt::CutShort);
        }
        let value = self.tables.value(&position).map_err(Halt::Failed)?;
        let distance = value.dtz.unsigned_abs();
        let (least, most) = match winner(&position, value) {
            _ if self.drawn.contains(&position) => (u32::MAX, u32::MAX),
            Some(winner) if distance <= self.safe_distance[winner as usize] => (distance, distance),
            _ => (distance, u32::MAX),
        };
        let node = Node { value, least, most };
        self.nodes.insert(position, node);
        Ok(node)
    }

    /// Whether `side` can force a winning capture, pawn move or end of the game within `plies`.
    fn wins(&mut self, side: Color, position: Position, plies: u32) -> Result<bool, Halt> {
        let mut node = self.node(position)?;
        if winner(&position, node.value) != Some(side) || plies < node.least {
            return Ok(false);
        }
        // A winner at distance 1 needs no quiet move that leaves the game open.
        let to_move = position.turn() == side;
        if plies >= node.most || node.value.dtz == 1 {
            return Ok(true);
        }
        // A loser's captures and pawn moves all lose, and a winner has none that wins.
        let mut children = Vec::new();
        for mv in position.legal_moves().into_iter().filter(|&mv| !position.is_zeroing(mv)) {
            let child = position.after(mv).without_counters();
            children.push((self.node(child)?.least, child));
        }
        children.sort_by_key(|&(least, _)| if to_move { least } else { !least });
        let mut won = !to_move;
        for (_, child) in children {
            if self.wins(side, child, plies - 1)? == to_move {
                won = to_move;
                break;
            }
        }
        if won {
            node.most = plies;
        } else {
            node.least = plies + 1;
        }
        self.nodes.insert(position, node);
        Ok(won)
    }
}

/// The side that wins from clock 0.
fn winner(position: &Position, value: Value) -> Option<Color> {
    match value.wdl {
        Wdl::Win => Some(position.turn()),
        Wdl::Loss => Some(!position.turn()),
        _ => None,
    }
}
