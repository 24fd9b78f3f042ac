//! How a game ends, what is proved of that, and what the proof rests on.

#![warn(missing_docs)]

use antitb_rules::{Color, Position, Wdl};

use crate::endings::winner;

/// How a game ends under best play.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// This side wins by force.
    Won(Color),
    /// Neither side can force a win.
    Drawn,
}

impl Outcome {
    /// `white`, `black` or `draw`.
    pub fn name(self) -> &'static str {
        match self {
            Outcome::Won(winner) => winner.name(),
            Outcome::Drawn => "draw",
        }
    }

    /// White's points.
    pub fn score(self) -> f32 {
        match self {
            Outcome::Won(Color::White) => 1.0,
            Outcome::Won(Color::Black) => 0.0,
            Outcome::Drawn => 0.5,
        }
    }

    /// `result` is that of the side to move, at its clock.
    pub(crate) fn of(position: &Position, result: Wdl) -> Outcome {
        winner(position, result).map_or(Outcome::Drawn, Outcome::Won)
    }
}

/// What an outcome rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Basis {
    /// The game is over.
    GameEnd,
    /// The tables have the position.
    Tables,
    /// A stored proof has it.
    Proof,
    /// It is a proved line of a book.
    Book,
    /// The search has proved it.
    Search,
}

impl Basis {
    /// `end`, `tables`, `proof`, `book` or `search`.
    pub fn name(self) -> &'static str {
        ["end", "tables", "proof", "book", "search"][self as usize]
    }

    #[doc(hidden)]
    pub fn in_words(self) -> &'static str {
        ["the end of the game", "the tables", "a stored proof", "a book", "search"][self as usize]
    }
}

/// The outcomes that are still possible, such as "at least a draw for Black".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    /// Both are White's points, doubled.
    least: u8,
    most: u8,
}

impl Bounds {
    /// Nothing is proved.
    pub const OPEN: Bounds = Bounds { least: 0, most: 2 };

    /// Just one outcome is possible.
    pub fn of(outcome: Outcome) -> Bounds {
        let points = (2.0 * outcome.score()) as u8;
        Bounds { least: points, most: points }
    }

    /// This side cannot force a win.
    pub fn no_win_for(side: Color) -> Bounds {
        match side {
            Color::White => Bounds { least: 0, most: 1 },
            Color::Black => Bounds { least: 1, most: 2 },
        }
    }

    /// The one that is left, if all others are ruled out.
    pub fn outcome(self) -> Option<Outcome> {
        let all = [Outcome::Won(Color::Black), Outcome::Drawn, Outcome::Won(Color::White)];
        (self.least == self.most).then(|| all[usize::from(self.least)])
    }

    /// The side that is proved to win.
    pub fn winner(self) -> Option<Color> {
        if let Some(Outcome::Won(winner)) = self.outcome() { Some(winner) } else { None }
    }

    /// Whether a forced win for this side is still possible.
    pub fn may_win(self, side: Color) -> bool {
        self.for_side(side).most == 2
    }

    /// What follows from both. Should they contradict each other, as a false proof could make them,
    /// the first stands.
    #[must_use]
    pub fn and(self, other: Bounds) -> Bounds {
        let both = Bounds { least: self.least.max(other.least), most: self.most.min(other.most) };
        if both.least <= both.most { both } else { self }
    }

    /// Those of a position in which `mover` may choose between the two.
    #[must_use]
    pub fn or(self, other: Bounds, mover: Color) -> Bounds {
        let [a, b] = [self, other].map(|bounds| bounds.for_side(mover));
        Bounds { least: a.least.max(b.least), most: a.most.max(b.most) }.for_side(mover)
    }

    /// Whether it cannot be better for `mover` than the other, and may be worse.
    pub fn is_inferior_to(self, other: Bounds, mover: Color) -> bool {
        self != other && self.for_side(mover).most <= other.for_side(mover).least
    }

    /// The least and the most of White's points.
    pub(super) fn scores(self) -> [f32; 2] {
        [self.least, self.most].map(|doubled| f32::from(doubled) / 2.0)
    }

    /// Turns White's points into a side's, and back.
    fn for_side(self, side: Color) -> Bounds {
        match side {
            Color::White => self,
            Color::Black => Bounds { least: 2 - self.most, most: 2 - self.least },
        }
    }
}
