//! Writes a review into its game, as lichess imports it.

use antitb_rules::Color;
use antitb_solve::analysis::{Mistake, Outcome, Standing};
use antitb_solve::engine::score::moves_in;
use bstr::ByteSlice;

use super::{Ply, Review};
use crate::pgn::{Comment, Game};
use crate::san;

/// The marks of mistakes, with their NAGs.
const NAGS: [(&str, u8); 3] = [("?", 2), ("??", 4), ("?!", 6)];
/// Lichess draws its graph from pawns, and takes each for this much in the logarithm of the odds.
const ODDS_PER_PAWN: f32 = 0.368_208;
/// A proved win of unknown length. No estimate comes to 13.
const PROVED_PAWNS: f32 = 100.0;
const EVAL: &[u8] = b"[%eval ";

impl Review {
    /// Evaluations that the game already has are replaced, and so is what an earlier review said.
    pub fn annotate(&self, game: &mut Game) {
        for ply in &self.plies {
            let node = &mut game.nodes[ply.node];
            node.comments.iter_mut().for_each(remove_eval);
            if node.comments.iter().any(|comment| is_remark(comment) && comment.contains(&b';')) {
                node.nags.retain(|nag| NAGS.iter().all(|(_, own)| own != nag));
            }
            node.comments.retain(|comment| !comment.trim_ascii().is_empty() && !is_remark(comment));
            if let Some(eval) = eval(ply.after) {
                node.comments.insert(0, format!("[%eval {eval}]").as_bytes().into());
            }
            if let Some(remark) = ply.remark(self.viewer()) {
                node.comment_once(&remark);
            }
            let Some(better) = &ply.better else { continue };
            // A move has one mark of its quality.
            node.nags.retain(|nag| !(1..=6).contains(nag));
            node.nags.splice(..0, NAGS.iter().filter(|nag| nag.0 == ply.mark()).map(|nag| nag.1));
            let parent = node.parent;
            better.iter().fold(parent, |node, &mv| game.add(node, mv));
        }
    }
}

impl Ply {
    /// `?!`, `?`, `??` or nothing.
    pub fn mark(&self) -> &'static str {
        self.mistake().map_or("", Mistake::mark)
    }

    /// What there is to say of a mistake, or of a move after which another outcome is proved.
    pub fn remark(&self, viewer: Color) -> Option<String> {
        let [before, after] = [self.before, self.after].map(|standing| standing.in_words(viewer));
        let Some(line) = &self.better else {
            return (self.after.outcome() != self.before.outcome()).then_some(after);
        };
        let better = san::numbered(&self.from, line[0]);
        Some(match self.before.outcome() {
            Some(Outcome::Drawn) => format!("{after}; {better} draws"),
            Some(_) => format!("{after}; {better} wins"),
            None if self.mistake() == Some(Mistake::ThrowsAwayDraw) => {
                format!("{after}; {better} holds")
            }
            None => format!("{after}; {better} looks better ({before})"),
        })
    }
}

/// A finished game has none.
fn eval(Standing { bounds, score, plies, .. }: Standing) -> Option<String> {
    let outcome = bounds.outcome();
    let sign = if outcome == Some(Outcome::Won(Color::Black)) { -1 } else { 1 };
    match (outcome, plies) {
        (_, Some(0)) => None,
        (_, Some(plies)) => Some(format!("#{}", sign * moves_in(plies))),
        (Some(Outcome::Won(_)), None) => Some(format!("{:.2}", sign as f32 * PROVED_PAWNS)),
        _ => Some(format!("{:.2}", (score / (1.0 - score)).ln() / ODDS_PER_PAWN)),
    }
}

/// Whether it starts as a [`Standing`] does.
fn is_remark(comment: &[u8]) -> bool {
    let starts = ["proved: White wins", "proved: Black wins", "proved: a draw"];
    starts.iter().any(|start| comment.starts_with_str(start))
        || comment.starts_with_str("estimate: ") && comment.contains_str("% for ")
}

fn remove_eval(comment: &mut Comment) {
    let (mut kept, mut rest) = (Vec::new(), &comment[..]);
    while let Some((before, eval)) = rest.split_once_str(EVAL)
        && let Some((_, after)) = eval.split_once_str("]")
    {
        kept.extend_from_slice(before);
        rest = after;
    }
    kept.extend_from_slice(rest);
    *comment = kept.trim_ascii().into();
}
