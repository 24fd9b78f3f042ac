//! One look at a node's moves: what they add up to, and which of them to search next.

use std::cmp::Reverse;
use std::sync::atomic::Ordering::Acquire;

use antitb_rules::{Color, Move};

use super::arena::Arena;
use super::edge::{Edge, Link, Solved};
use super::estimate::{Estimate, Goal, Size};
use super::manner::Manner;
use super::node::{Node, Prior};
use super::win::Win;
use crate::math::{exp, ln};

/// Once a guide is in doubt, its moves get so many times the work of all others together.
const HINT_SHARE: f32 = 32.0;
/// The others count as having had this much at the start.
const HINT_HEAD_START: f32 = 2000.0;
/// In play, the promise that an untried move loses with each factor of e in its share.
const POLICY_WEIGHT: f32 = 2.3;
/// Its claim then goes by this share, so that its own does not count twice.
const PLAIN_SHARE: f32 = 0.37;
/// A move's weight in a node's result falls by a factor of e with each unit of promise, times this.
const SHARPNESS: f32 = 1.1;

/// A move that can be searched.
#[derive(Clone, Copy)]
struct Candidate {
    at: usize,
    promise: f32,
    work: f32,
    busy: f32,
    share: f32,
}

pub(super) struct Survey {
    pub(super) estimate: Estimate,
    /// Who has won, or `Some(None)` for a draw.
    pub(super) end: Option<Option<Color>>,
    /// The move with the smallest proof for the mover.
    pub(super) best: Option<Move>,
    /// A strategy that has beaten one of the moves since the last survey.
    pub(super) answer: Option<Win>,
    manner: Manner,
}

/// Keeps the room for surveys, and the candidates of the last.
pub(super) struct Surveyor {
    tried: Box<[u16; 512]>,
    candidates: Vec<Candidate>,
    /// The promise and the result of every move, for play.
    results: Vec<(f32, f32)>,
}

impl Surveyor {
    pub(super) fn new() -> Surveyor {
        Surveyor { tried: Box::new([0; _]), candidates: Vec::new(), results: Vec::new() }
    }

    /// The mover needs one move that wins, and the other side an answer to each.
    #[inline(always)]
    pub(super) fn survey(&mut self, arena: &Arena, goal: Goal, node: Node, mover: Color) -> Survey {
        let edges = node.edges();
        // The lowest bits of a share matter little, so `next` holds the place of the largest there.
        let (mut tried, mut next, mut untried_share) = (0, 0, 0.0);
        for (at, word) in edges.iter().enumerate() {
            let edge = Edge(word.load(Acquire));
            let share = if edge.is_untried() { edge.weight() } else { 0.0 };
            next = next.max(share.to_bits() | at as u32);
            untried_share += share;
            self.tried[tried % 512] = at as u16;
            tried += usize::from(!edge.is_untried());
        }

        self.candidates.clear();
        self.results.clear();
        let (mut own, mut other) = (Size::NEVER, Size { open: 0.0, found: 1.0 });
        // The guess at another move is no match for what a guide knows.
        let trusted = match goal == Goal::Prove(mover) && node.is_on_track(mover) {
            true => node.hints(),
            false => usize::MAX,
        };
        let (mut won, mut has_draw, mut best, mut answer) = (f32::INFINITY, false, None, None);
        for &at in &self.tried[..tried] {
            let word = &edges[usize::from(at)];
            let (before, edge) = (Edge(word.load(Acquire)), node.edge(word));
            let (promise, result) = match edge.link() {
                Link::Untried => unreachable!("a link never goes back"),
                Link::Open(child) => {
                    let child = Node::at(arena, child);
                    let estimate = child.estimate().before(edge.forced());
                    let [size, against] =
                        [estimate.sizes[mover as usize], estimate.sizes[!mover as usize]];
                    if size.burden(goal) < own.burden(goal)
                        && won == f32::INFINITY
                        && (usize::from(at) < trusted || best.is_none())
                    {
                        (own, best) = (size, Some(edge.mv()));
                    }
                    other = Size {
                        open: other.open + against.open,
                        found: other.found + against.found,
                    };
                    let promise = if goal == Goal::Play {
                        child.promise(mover)
                    } else {
                        estimate.promise(goal, mover)
                    };
                    let (work, busy) = (child.work(), child.busy());
                    self.candidates.push(Candidate {
                        at: at.into(),
                        promise,
                        work,
                        busy,
                        share: edge.weight(),
                    });
                    (promise, estimate.result_for(mover))
                }
                Link::Solved(Solved::Drawn) => {
                    (has_draw, other) = (true, Size::NEVER);
                    (0.0, 0.0)
                }
                Link::Solved(Solved::Won(winner, _)) if winner == mover => {
                    if edge.weight() < won {
                        (won, best) = (edge.weight(), Some(edge.mv()));
                    }
                    continue;
                }
                Link::Solved(Solved::Won(_, win)) => {
                    other.found += edge.weight();
                    answer = if before != edge && !win.is_leaf() { Some(win) } else { answer };
                    continue;
                }
            };
            if goal == Goal::Play {
                self.results.push((promise, result));
            }
        }

        let manner = Manner::of(goal, mover, node.work());
        if tried < edges.len() {
            let (prior, share) = (node.prior(), f32::from_bits(next & !511));
            let (size, promise) = untried_move(goal, mover, &prior, share);
            if size.burden(goal) < own.burden(goal) && (trusted == usize::MAX || best.is_none()) {
                own = size;
            }
            other.open += prior.estimate.sizes[!mover as usize].open * untried_share;
            self.candidates.push(Candidate {
                at: next as usize & 511,
                promise: promise + manner.optimism,
                work: 0.0,
                busy: 0.0,
                share: if goal == Goal::Play { PLAIN_SHARE } else { share },
            });
            if goal == Goal::Play {
                self.results.push((promise, prior.estimate.result_for(mover)));
            }
        }

        own.found += 1.0;
        let (estimate, end) = match self.candidates.is_empty() {
            _ if won < f32::INFINITY => (Estimate::won(mover, won + 1.0), Some(Some(mover))),
            true if has_draw => (Estimate::DRAWN, Some(None)),
            true => (Estimate::won(!mover, other.found), Some(Some(!mover))),
            false => (Estimate::new(mover, own, other, self.result()), None),
        };
        Survey { estimate, end, best, answer, manner }
    }

    /// A mean of the moves' results, which the best of them all but decide.
    #[inline(always)]
    fn result(&self) -> f32 {
        let best = self.results.iter().fold(f32::MIN, |best, &(promise, _)| best.max(promise));
        let (mut sum, mut total) = (0.0, f32::MIN_POSITIVE);
        for &(promise, result) in &self.results {
            let weight = exp((promise - best) * SHARPNESS);
            (sum, total) = (sum + weight * result, total + weight);
        }
        sum / total
    }

    /// Leaves only a guide's moves, which are a node's first, or else only the others.
    pub(super) fn follow_hints(&mut self, hints: usize, is_on_track: bool) {
        let is_hint = |candidate: &Candidate| candidate.at < hints;
        let mut work = [0.0; 2];
        self.candidates
            .iter()
            .for_each(|candidate| work[usize::from(is_hint(candidate))] += candidate.work);
        let follows = is_on_track || work[1] < HINT_SHARE * (work[0] + HINT_HEAD_START);
        if self.candidates.iter().any(|candidate| is_hint(candidate) == follows) {
            self.candidates.retain(|candidate| is_hint(candidate) == follows);
        }
    }

    /// Leaves the defence that has had most work, once all are tried, and of those with fewest threads.
    /// Where every defence is known to fail, finishing one at a time spares the memory.
    pub(super) fn keep_to_one_defence(&mut self) {
        let key = |candidate: &Candidate| {
            (candidate.work == 0.0, Reverse(candidate.busy as u32), candidate.work as u64)
        };
        let best = self.candidates.iter().copied().max_by_key(key);
        self.candidates.clear();
        self.candidates.extend(best);
    }

    /// The place of the edge to search: the one that has had least work for its promise.
    #[inline(always)]
    pub(super) fn choose(&self, Survey { manner, .. }: &Survey) -> Option<usize> {
        let greater = |a: f32, b: f32| if a > b { a } else { b };
        let top =
            self.candidates.iter().fold(f32::MIN, |top, candidate| greater(top, candidate.promise));
        let (mut best, mut chosen) = (f32::MIN, None);
        for &Candidate { at, promise, work, busy, share } in &self.candidates {
            let priority = manner.priority(top - promise, share, work, busy);
            (best, chosen) = if priority > best { (priority, Some(at)) } else { (best, chosen) };
        }
        chosen
    }
}

/// The mover's proof after a move that has not been tried, and its promise. The move's share is its
/// part of the other side's proof, and says how much larger than the least it makes the mover's.
#[inline(always)]
fn untried_move(goal: Goal, mover: Color, prior: &Prior, share: f32) -> (Size, f32) {
    let (mut estimate, shortfall) = (prior.estimate, prior.top_share / share);
    estimate.sizes[mover as usize].open *= shortfall;
    estimate.sizes[!mover as usize].open *= share;
    let promise = match goal {
        Goal::Play => prior.estimate.promise(goal, mover) - POLICY_WEIGHT * ln(shortfall),
        Goal::Prove(_) => estimate.promise(goal, mover),
    };
    (estimate.sizes[mover as usize], promise)
}
