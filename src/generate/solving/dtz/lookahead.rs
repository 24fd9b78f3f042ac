//! The first two plies of one side, which decide most of its positions in a single pass.
//!
//! The first ply has the zeroing moves, and the second the threats. What they leave open goes into
//! [`StageSets`], for retrograde iteration.

use std::io;

use antitb_rules::{Value, Wdl};
use antitb_support::kernel;
use antitb_tables::index::{LocalRow, Rows};
use antitb_tables::planes::masks::{keep_representatives, valid};
use antitb_tables::planes::mobility::without_piece_move;
use antitb_tables::planes::{
    Captured, Level, Packed, Plane, Replies, Row, RowValues, Threats, Values, ValuesPart, WordSet,
    Workers,
};

use super::zeroing::Zeroing;
use crate::counting::histogram::Bin;
use crate::solving::retrograde::FIRST_CURSED_PLY;
use crate::solving::sets::{SetId, StageSets};
use crate::solving::stage::PawnPlanes;

/// The opponent's positions, as the targets of piece moves.
struct Opponent<'a> {
    replies: &'a Replies<'a>,
    /// Those that it does not win in a ply or less, if they are fewer than those without a capture.
    no_quick_win: Option<&'a [Row]>,
    /// Those in which it has not won already, if it has anywhere.
    ongoing: Option<&'a [Row]>,
}

/// One side to move in a stage of a slice.
pub(crate) struct Lookahead<'a> {
    pub(crate) own: &'a Zeroing<'a>,
    pub(crate) other: &'a Zeroing<'a>,
    /// The captures of the side itself and of its opponent, where they are worked out already. A
    /// side with a piece needs the latter.
    pub(crate) own_captures: Option<&'a Replies<'a>>,
    pub(crate) replies: Option<&'a Replies<'a>>,
    /// Whether the files have this side to move. With the same men on both sides, they have only one.
    pub(crate) is_stored: bool,
    pub(crate) in_stage: &'a Row,
    pub(crate) chunks: &'a [Rows],
    pub(crate) workers: Workers,
}

/// What the rows of one chunk come to.
#[derive(Default)]
struct ChunkSets {
    unwon: Packed,
    endangered: Packed,
    stored: Packed,
    hinted: Packed,
    /// By ply.
    lost: [Packed; 3],
    /// By a pawn move, and a ply later by a threat.
    cursed: [Packed; 2],
    blessed: [Packed; 2],
}

/// How many positions have each value.
struct Counted {
    over: Bin,
    /// In one ply and in two.
    won: [Bin; 2],
    lost: [Bin; 2],
    cursed: Bin,
    blessed: Bin,
}

impl Lookahead<'_> {
    /// Fills the side's sets, and counts what is decided. `new` values get those of the captures,
    /// and count all other positions as won.
    pub(crate) fn run(
        &self,
        planes: &mut PawnPlanes,
        sets: &StageSets<'_>,
        new: Option<&mut Values>,
    ) -> io::Result<Vec<Bin>> {
        let Zeroing { region, turn, captures, .. } = *self.own;
        let opponent = self.replies.map(|replies| self.opponent(replies, planes));
        let run_chunk = |chunk: Rows, mut new: Option<&mut ValuesPart<'_>>| {
            let (mut found, mut counted) = (ChunkSets::default(), Counted::new(self.own));
            let mut captured = Captured::default();
            kernel!(region.simd, look_ahead, || for row in chunk.iter() {
                match self.own_captures {
                    Some(known) => known.read(region.rows.local(row), &mut captured),
                    None => captures.evaluate(&region.layout.placement(row), &mut captured),
                }
                if let Some(new) = &mut new {
                    new.set(region.rows.local(row), &captured.values);
                    new.raise_to_win(region.rows.local(row), &captured.quiet);
                }
                self.decide(
                    region.rows.local(row),
                    &mut captured,
                    opponent.as_ref(),
                    &mut found,
                    &mut counted,
                );
            });
            found
                .into_sets()
                .try_for_each(|(set, positions)| sets.put(chunk, turn, set, positions))?;
            Ok(counted.into_bins())
        };
        let chunks = match new {
            Some(new) => {
                new.rewrite(self.chunks, self.workers, |chunk, part| run_chunk(chunk, Some(part)))
            }
            None => self.workers.map(self.chunks.to_vec(), |chunk| run_chunk(chunk, None)),
        };
        Ok(chunks.into_iter().collect::<io::Result<Vec<_>>>()?.concat())
    }

    fn opponent<'s>(&self, replies: &'s Replies<'s>, planes: &'s mut PawnPlanes) -> Opponent<'s> {
        let (region, other) = (&self.own.region, self.other);
        let no_quick_win = other.has_quick_wins().then(|| {
            self.fill(
                &mut planes.no_quick_win,
                #[inline(always)]
                |row| {
                    let (quiet, mut best) =
                        (&replies.quiet[row].and(self.in_stage), RowValues::lost());
                    other.raise(row, quiet, &mut best);
                    quiet.without(best.at_least(Level::Win))
                },
            )
        });
        let ongoing = other.stalemates.with_result(Wdl::Win).map(|over| {
            self.fill(
                &mut planes.ongoing,
                #[inline(always)]
                |row| {
                    valid(region.layout, region.table_row(row))
                        .without(&over.packed_row(row).unpack())
                },
            )
        });
        Opponent { replies, no_quick_win, ongoing }
    }

    fn fill<'s>(
        &self,
        plane: &'s mut Plane,
        positions: impl Fn(LocalRow) -> Row + Sync,
    ) -> &'s [Row] {
        let region = &self.own.region;
        let plane = plane.reuse(region.rows.count());
        self.workers.map_parts(self.chunks, [&mut *plane], |chunk, _, [part]| {
            kernel!(region.simd, list_escapes, || for (row, out) in chunk.iter().zip(part) {
                *out = positions(region.rows.local(row));
            });
        });
        plane
    }

    #[inline(always)]
    fn decide(
        &self,
        row: LocalRow,
        captured: &mut Captured,
        opponent: Option<&Opponent<'_>>,
        found: &mut ChunkSets,
        counted: &mut Counted,
    ) {
        let Zeroing { ref region, turn, stalemates, .. } = *self.own;
        let (layout, in_table) = (region.layout, region.table_row(row));
        let Captured { quiet, values: zeroing, .. } = captured;
        *quiet &= self.in_stage;
        if self.own.has_quick_wins() {
            self.own.raise(row, quiet, zeroing);
        }
        let (wins, holds) = (zeroing.at_least(Level::Win), zeroing.at_least(Level::Blessed));

        let mut going = valid(layout, in_table).and(self.in_stage);
        let over = stalemates.positions.packed_row(row);
        if !over.words.is_empty() {
            let over = &over.unpack();
            going.remove(over);
            counted.over.add(layout, in_table, over);
            if stalemates.result == Wdl::Loss {
                found.lost[0].push(row, over);
            }
        }
        counted.won[0].add(layout, in_table, &going.and(wins));
        counted.lost[0].add(layout, in_table, &Row::from_fn(|i| going[i] & !quiet[i] & !holds[i]));
        if zeroing.has_cursed() {
            let forced = &going.without(quiet);
            counted.cursed.add(layout, in_table, &zeroing.exactly(Wdl::CursedWin).and(forced));
            counted.blessed.add(layout, in_table, &zeroing.exactly(Wdl::BlessedLoss).and(forced));
        }
        // Where one outer man can take another, no position is left.
        if quiet.is_empty() {
            return;
        }

        let threats =
            &mut Threats::of(region, row, turn, quiet, opponent.map(|known| known.replies));
        let (threat_wins, threat_holds) =
            (threats.best.at_least(Level::Win), threats.best.at_least(Level::Blessed));
        counted.won[1].add(layout, in_table, &threat_wins.without(wins));

        let unwon = &Row::from_fn(|i| quiet[i] & !wins[i] & !threat_wins[i]);
        found.unwon.push(row, unwon);
        let endangered = &mut Row::from_fn(|i| going[i] & quiet[i] & !holds[i] & !threat_holds[i]);
        if !endangered.is_empty() {
            self.quick_losses(
                row,
                endangered,
                threats,
                opponent,
                #[inline(always)]
                |ply, lost, words| {
                    found.lost[ply].push_words(row, lost, words);
                    counted.lost[ply - 1].add_words(layout, in_table, lost, words);
                },
            );
            found.endangered.push(row, endangered);
        }

        if zeroing.has_cursed() || threats.best.has_cursed() {
            found.add_cursed(row, unwon, zeroing, &threats.best);
        }
        if self.is_stored {
            let stored = &mut threats.stored;
            keep_representatives(layout, in_table, stored);
            found.stored.push(row, stored);
            *stored &= threats.best.at_least(Threats::HINTED);
            found.hinted.push(row, stored);
        }
    }

    /// Hands `take` the `endangered` positions that are lost in one ply, and in two, and removes them.
    /// A piece move into a game that is over scores as a capture does, and so does having no piece
    /// move.
    #[inline(always)]
    fn quick_losses(
        &self,
        row: LocalRow,
        endangered: &mut Row,
        threats: &Threats,
        opponent: Option<&Opponent<'_>>,
        mut take: impl FnMut(usize, &Row, WordSet),
    ) {
        let Zeroing { ref region, turn, pushes, .. } = *self.own;
        let lost = &mut endangered.clone();
        let keep_without_move_into = |targets: &[Row], asked: &mut Row, words| {
            region.remove_reaching(row, turn, targets, asked, words)
        };
        let words = match opponent {
            None => lost.nonempty_words(),
            Some(Opponent { no_quick_win: None, .. }) if pushes.is_none() => {
                *lost &= &threats.only_threats;
                lost.nonempty_words()
            }
            Some(known) => {
                let words = lost.nonempty_words();
                keep_without_move_into(
                    known.no_quick_win.unwrap_or(known.replies.quiet),
                    lost,
                    words,
                )
            }
        };
        if words.is_empty() {
            return;
        }
        endangered.remove(lost);
        let in_one = &mut lost.clone();
        match opponent.and_then(|known| known.ongoing) {
            Some(ongoing) => _ = keep_without_move_into(ongoing, in_one, words),
            None => *in_one = without_piece_move(region.layout, region.table_row(row), turn, lost),
        }
        lost.remove(in_one);
        for (ply, lost) in [(1, in_one), (2, lost)] {
            take(ply, lost, lost.nonempty_words());
        }
    }
}

impl ChunkSets {
    /// Notes what the fifty-move rule changes for the `unwon` positions of a row.
    #[cold]
    fn add_cursed(&mut self, row: LocalRow, unwon: &Row, pushes: &RowValues, threats: &RowValues) {
        for (packed, best) in self.cursed.iter_mut().zip([pushes, threats]) {
            packed.push(row, &best.exactly(Wdl::CursedWin).and(unwon));
        }
        let by_push = pushes.exactly(Wdl::BlessedLoss).without(threats.at_least(Level::Blessed));
        let by_threat = threats.exactly(Wdl::BlessedLoss).without(pushes.at_least(Level::Draw));
        for (packed, blessed) in self.blessed.iter_mut().zip([by_push, by_threat]) {
            packed.push(row, &blessed.and(unwon));
        }
    }

    fn into_sets(self) -> impl Iterator<Item = (SetId, Packed)> {
        let plain = [
            (SetId::Unwon, self.unwon),
            (SetId::Endangered, self.endangered),
            (SetId::Stored, self.stored),
            (SetId::Hinted, self.hinted),
        ];
        let cursed = (FIRST_CURSED_PLY..).map(SetId::WonBy).zip(self.cursed);
        let blessed = (FIRST_CURSED_PLY..).map(SetId::EndangeredFrom).zip(self.blessed);
        plain.into_iter().chain((0..).map(SetId::Lost).zip(self.lost)).chain(cursed).chain(blessed)
    }
}

impl Counted {
    fn new(side: &Zeroing<'_>) -> Counted {
        let (bin, cursed) =
            (|dtz| Bin::new(side.turn, Value::from_dtz(dtz)), i32::from(FIRST_CURSED_PLY));
        Counted {
            over: Bin::new(side.turn, Value::finished(side.stalemates.result)),
            won: [1, 2].map(bin),
            lost: [-1, -2].map(bin),
            cursed: bin(cursed),
            blessed: bin(-cursed),
        }
    }

    fn into_bins(self) -> Vec<Bin> {
        [self.over, self.cursed, self.blessed]
            .into_iter()
            .chain(self.won)
            .chain(self.lost)
            .collect()
    }
}
