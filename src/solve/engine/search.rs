//! Alpha-beta search that follows forced captures to their end and probes the tables.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use antitb_rules::{CLOCK_LIMIT, Move, Position, Role, Wdl, repeatable};
use antitb_support::simd::Simd;
use arrayvec::ArrayVec;

use super::cache::{self, Cache, Entry};
use super::clock::Timer;
use super::endgame::Endgames;
use super::eval::evaluate;
use super::game::Game;
use super::score::{self, DECIDED, KNOWN_WIN, MAX_PLY, WIN};

/// Enough for [`MAX_PLY`] frames with a probe or the solver on top.
pub const STACK_BYTES: usize = 16 << 20;
/// Depth counts quarters of a ply, so that a narrow choice can cost less than a wide one.
const PLY: i32 = 4;
const NODES_BETWEEN_CHECKS: u64 = 256;
const HISTORY_LIMIT: i32 = 1 << 14;

/// What the threads of one search share.
pub(super) struct Shared<'a> {
    pub game: &'a Game,
    pub endgames: &'a Endgames<'a>,
    pub cache: &'a Cache,
    pub timer: Timer<'a>,
    pub node_limit: u64,
    pub nodes: AtomicU64,
    pub table_hits: AtomicU64,
    pub abort: AtomicBool,
}

/// One thread's search.
pub(super) struct Searcher<'a> {
    shared: &'a Shared<'a>,
    /// The keys of the game's recent positions, then of the line being searched.
    path: Vec<u64>,
    /// How well each move has done, by side, origin and destination.
    history: Box<[[[i32; 64]; 64]; 2]>,
    killers: [Option<Move>; MAX_PLY],
    simd: Simd,
    uncounted_nodes: u64,
    aborted: bool,
}

impl<'a> Searcher<'a> {
    pub fn new(shared: &'a Shared<'a>) -> Searcher<'a> {
        let played = shared.game.recent_history().iter().chain([shared.game.position()]);
        Searcher {
            shared,
            path: played.map(cache::key).collect(),
            history: Box::new([[[0; 64]; 64]; 2]),
            killers: [None; MAX_PLY],
            simd: Simd::detect(),
            uncounted_nodes: 0,
            aborted: false,
        }
    }

    pub fn aborted(&self) -> bool {
        self.aborted
    }

    /// Searches `moves` to a depth and puts the best first. There is no score if time ran out
    /// before the first move was done.
    pub fn root(&mut self, moves: &mut [Move], plies: u32) -> Option<i32> {
        let (position, depth) = (self.shared.game.position(), (plies as i32 - 1) * PLY);
        let mut best: Option<i32> = None;
        for index in 0..moves.len() {
            let next = position.after(moves[index]);
            let alpha = best.unwrap_or(-WIN);
            let reduction = (index > 0).then(|| reduction(depth, index) / 2);
            let score = self.child(&next, depth, reduction, 1, alpha, WIN);
            if self.aborted {
                break;
            }
            if best.is_none_or(|best| score > best) {
                best = Some(score);
                moves[..=index].rotate_right(1);
            }
        }
        self.check_limits();
        best
    }

    /// The score of the move that leads to `next`. With a `reduction`, the move must first beat
    /// `alpha` in a cheaper search.
    fn child(
        &mut self,
        next: &Position,
        depth: i32,
        reduction: Option<i32>,
        ply: usize,
        alpha: i32,
        beta: i32,
    ) -> i32 {
        if let Some(reduction) = reduction {
            let mut score = -self.search(next, depth - reduction, ply, -alpha - 1, -alpha);
            if score > alpha && reduction > 0 {
                score = -self.search(next, depth, ply, -alpha - 1, -alpha);
            }
            if score <= alpha || score >= beta {
                return score;
            }
        }
        -self.search(next, depth, ply, -beta, -alpha)
    }

    fn search(
        &mut self,
        position: &Position,
        depth: i32,
        ply: usize,
        alpha: i32,
        beta: i32,
    ) -> i32 {
        self.uncounted_nodes += 1;
        if self.uncounted_nodes >= NODES_BETWEEN_CHECKS {
            self.check_limits();
        }
        if self.aborted {
            return 0;
        }
        let forced = position.has_capture();
        if !forced && let Some(wdl) = position.outcome(self.shared.endgames.rules()) {
            return score::of_result(wdl, WIN, ply);
        }
        let key = cache::key(position);
        let is_dead = position.is_dead(self.shared.endgames.rules());
        if is_dead || position.clock() >= CLOCK_LIMIT || self.repeats(key, position.clock()) {
            return 0;
        }
        if let Some(wdl) = self.probe(position) {
            return score::of_result(wdl, KNOWN_WIN, ply);
        }
        // A side that must capture cannot stand on the evaluation, so captures go on past depth 0.
        if (depth <= 0 && !forced) || ply >= MAX_PLY {
            return evaluate(position, self.simd);
        }
        self.path.push(key);
        let score = self.expand(position, key, forced, depth.max(0), ply, (alpha, beta));
        self.path.pop();
        score
    }

    fn expand(
        &mut self,
        position: &Position,
        key: u64,
        forced: bool,
        depth: i32,
        ply: usize,
        (mut alpha, beta): (i32, i32),
    ) -> i32 {
        let moves = position.legal_moves();
        if let [only] = moves[..] {
            let depth = if forced { depth } else { depth - 1 };
            return -self.search(&position.after(only), depth, ply + 1, -beta, -alpha);
        }
        let entry = self.shared.cache.get(key);
        // The key leaves out the clock, which matters near its limit.
        if let Some(entry) = entry.filter(|e| i32::from(e.depth) >= depth && position.clock() < 80)
        {
            let score = score::shifted(entry.score.into(), -(ply as i32));
            if (entry.is_lower_bound && score >= beta) || (entry.is_upper_bound && score <= alpha) {
                return score;
            }
        }

        let mut order = self.order(position, &moves, entry.map(|entry| entry.best), ply);
        let next_depth = depth - if forced || moves.len() <= 4 { PLY / 2 } else { PLY };
        let (first_alpha, mut best_score, mut best) = (alpha, -WIN, 0);
        for tried in 0..order.len() {
            let index = take_greatest(&mut order[tried..]);
            let reduction = (tried > 0).then(|| if forced { 0 } else { reduction(depth, tried) });
            let next = position.after(moves[index]);
            let score = self.child(&next, next_depth, reduction, ply + 1, alpha, beta);
            if self.aborted {
                return 0;
            }
            if score > best_score {
                (best_score, best, alpha) = (score, index, alpha.max(score));
            }
            if score >= beta {
                let failed = order[..tried].iter().map(|&(_, index)| moves[usize::from(index)]);
                self.learn(position, moves[index], failed, depth);
                if !forced {
                    self.killers[ply] = Some(moves[index]);
                }
                break;
            }
        }

        let (is_lower_bound, is_upper_bound) = (best_score > first_alpha, best_score < beta);
        // More depth could only shorten a forced result, so it counts as searched deeper.
        let proved =
            (is_lower_bound && best_score > DECIDED) || (is_upper_bound && best_score < -DECIDED);
        let entry = Entry {
            score: score::shifted(best_score, ply as i32) as i16,
            depth: (depth + if proved { 4 * PLY } else { 0 }) as i16,
            best: entry.filter(|_| !is_lower_bound).map_or(best as u16, |entry| entry.best),
            is_lower_bound,
            is_upper_bound,
        };
        self.shared.cache.put(key, entry);
        best_score
    }

    /// Each move's promise, with its place in `moves`.
    fn order(
        &self,
        position: &Position,
        moves: &[Move],
        cached: Option<u16>,
        ply: usize,
    ) -> ArrayVec<(i32, u16), 432> {
        let history = &self.history[position.turn() as usize];
        let promise = |index, mv: Move| {
            if Some(index) == cached {
                4 * HISTORY_LIMIT
            } else if Some(mv) == self.killers[ply] {
                2 * HISTORY_LIMIT
            } else {
                let kings_first = i32::from(mv.promotion() == Some(Role::King));
                history[mv.from().index()][mv.to().index()] + kings_first
            }
        };
        (0..).zip(moves).map(|(index, &mv)| (promise(index, mv), index)).collect()
    }

    fn learn(
        &mut self,
        position: &Position,
        best: Move,
        failed: impl Iterator<Item = Move>,
        depth: i32,
    ) {
        let history = &mut self.history[position.turn() as usize];
        let bonus = (depth * depth + 8).min(HISTORY_LIMIT / 8);
        for (mv, change) in failed.map(|mv| (mv, -bonus)).chain([(best, bonus)]) {
            let value = &mut history[mv.from().index()][mv.to().index()];
            *value += change - *value * bonus / HISTORY_LIMIT;
        }
    }

    /// One recurrence counts as a draw: whoever could do better would have done so the first time.
    fn repeats(&self, key: u64, clock: u32) -> bool {
        repeatable(&self.path, clock).any(|&other| other == key)
    }

    fn probe(&mut self, position: &Position) -> Option<Wdl> {
        if !self.shared.endgames.may_answer(position) {
            return None;
        }
        let wdl = self.shared.endgames.probe(position);
        self.shared.table_hits.fetch_add(wdl.is_some().into(), Relaxed);
        // A probe may have waited for the disk.
        self.check_limits();
        wdl
    }

    fn check_limits(&mut self) {
        let Shared { nodes, node_limit, timer, abort, .. } = self.shared;
        let fresh = std::mem::take(&mut self.uncounted_nodes);
        let total = nodes.fetch_add(fresh, Relaxed) + fresh;
        self.aborted |= total >= *node_limit || abort.load(Relaxed) || timer.expired();
    }
}

/// How much less deeply a quiet move is searched once `tried` others have failed.
fn reduction(depth: i32, tried: usize) -> i32 {
    if depth < 2 * PLY {
        return 0;
    }
    ((depth / PLY).ilog2() * tried.ilog2()) as i32 * PLY / 2
}

/// Moves the most promising entry to the front, and gives its move's place.
fn take_greatest(order: &mut [(i32, u16)]) -> usize {
    let greatest = (0..order.len()).max_by_key(|&at| order[at].0).unwrap_or(0);
    order.swap(0, greatest);
    order[0].1.into()
}

/// The line that the cache expects after `first`.
pub(super) fn expected_line(cache: &Cache, position: &Position, first: Move) -> Vec<Move> {
    let (mut line, mut position) = (vec![first], position.after(first));
    let mut seen = Vec::new();
    while line.len() < 40 && !seen.contains(&cache::key(&position)) {
        let (moves, key) = (position.legal_moves(), cache::key(&position));
        let index = if moves.len() == 1 { Some(0) } else { cache.get(key).map(|entry| entry.best) };
        let Some(&mv) = index.and_then(|index| moves.get(usize::from(index))) else { break };
        seen.push(key);
        line.push(mv);
        position = position.after(mv);
    }
    line
}
