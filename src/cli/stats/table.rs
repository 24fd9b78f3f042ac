//! The counts and records of one table.

use antitb_generate::Generator;
use antitb_generate::find::{QuietCounts, count_quiet};
use antitb_routes::records::{self, DeepestWin};
use antitb_rules::{CLOCK_LIMIT, Color, Material, Position, Wdl};
use antitb_tables::{Error, RealWin, SideStats, Stats, Tablebase};
use serde_json::{Value, json};

use super::{cursed_win_line, deepest_win_line, real_win_line};
use crate::note::note;
use crate::units;

pub(super) struct Table {
    stats: Stats,
    /// By side to move.
    real_wins: [Option<RealWin>; 2],
    deepest_wins: [Option<DeepestWin>; 2],
    /// Unless they were not wanted. An error leaves the rest of the statistics as they are.
    quiet: Option<Result<QuietCounts, Error>>,
}

fn counts_object(counts: [u64; 5]) -> Value {
    Value::from_iter(
        Wdl::ALL.map(|result| (result.name().replace('-', "_"), counts[result.index()])),
    )
}

fn row(name: &str, [white, black]: [String; 2]) -> String {
    format!("{name:<13}{white:>24}{black:>24}")
}

fn count_rows(counts: [[u64; 5]; 2]) -> impl Iterator<Item = String> {
    Wdl::ALL.into_iter().rev().map(move |result| {
        let cell = |counts: [u64; 5]| {
            let (count, all) = (counts[result.index()], counts.iter().sum::<u64>());
            format!("{} {:5.1}%", units::count(count), 100.0 * count as f64 / all as f64)
        };
        row(&result.name().replace('-', " "), counts.map(cell))
    })
}

impl Table {
    pub(super) fn read(
        tables: &Tablebase,
        material: Material,
        counts_quiet: bool,
    ) -> Result<Table, Error> {
        let stats = tables.stats(material)?;
        let real_wins =
            [tables.longest_real_win(&stats.white)?, tables.longest_real_win(&stats.black)?];
        let deepest_wins = [&stats.white, &stats.black].map(|side| DeepestWin::of(tables, side));
        let generator = Generator::new(tables.folder(), tables.rules());
        let quiet = counts_quiet.then(|| count_quiet(material, &generator));
        if let Some(Err(error)) = &quiet {
            note(format_args!(
                "note: {material}'s positions with no capture are not counted: {error}"
            ));
        }
        Ok(Table { stats, real_wins, deepest_wins, quiet })
    }

    pub(super) fn object(&self) -> Value {
        let Table { stats, real_wins, deepest_wins, quiet } = self;
        let quiet = quiet.as_ref().and_then(|quiet| quiet.as_ref().ok());
        let side = |side: &SideStats, turn: usize| {
            let mut object = counts_object(records::counts(side));
            for (field, value) in [
                ("max_dtz", json!(side.max_dtz)),
                ("distances", json!(side.distances)),
                ("quiet", json!(quiet.map(|quiet| counts_object(quiet[turn])))),
                ("longest_win", json!(side.longest_win.map(records::longest_win))),
                ("longest_real_win", json!(real_wins[turn].map(records::longest_real_win))),
                ("deepest_win", json!(deepest_wins[turn].map(records::deepest_win))),
            ] {
                object[field] = value;
            }
            object
        };
        let examples: Vec<_> = stats.zugzwang_examples.iter().map(Position::to_string).collect();
        json!({
            "material": stats.material.to_string(),
            "white": side(&stats.white, 0),
            "black": side(&stats.black, 1),
            "zugzwangs": stats.zugzwangs,
            "zugzwang_examples": examples,
            "wdl_bytes": stats.wdl_bytes,
            "dtz_bytes": stats.dtz_bytes,
            "dtw_bytes": stats.dtw_bytes,
        })
    }

    pub(super) fn page(&self) -> Vec<String> {
        let Table { stats, real_wins, deepest_wins, quiet } = self;
        let sides = [&stats.white, &stats.black];
        let headings = ["White to move", "Black to move"].map(String::from);
        let mut lines = vec![row(&stats.material.to_string(), headings)];
        lines.extend(count_rows(sides.map(records::counts)));
        lines.push(row("largest DTZ", sides.map(|side| side.max_dtz.to_string())));
        match quiet {
            Some(Ok(counts)) => {
                lines.push("With no capture at hand:".into());
                lines.extend(count_rows(*counts));
            }
            Some(Err(_)) => {}
            None => lines.push("With no capture at hand: --quiet-counts counts them".into()),
        }
        for (turn, side) in Color::ALL.into_iter().zip(sides) {
            let (whose, cursed) =
                (format!("for {turn}"), side.longest_win.filter(|win| win.1 > CLOCK_LIMIT));
            lines.extend(real_wins[turn as usize].map(|win| real_win_line(&whose, win)));
            lines.extend(cursed.map(|win| cursed_win_line(&whose, win)));
            lines.extend(deepest_wins[turn as usize].map(|win| deepest_win_line(&whose, win)));
        }
        lines.push(format!("Mutual zugzwangs: {}", units::count(stats.zugzwangs)));
        lines.extend(stats.zugzwang_examples.iter().map(|position| format!("  {position}")));
        let [wdl, dtz, dtw] = [stats.wdl_bytes, stats.dtz_bytes, stats.dtw_bytes].map(units::size);
        let depths = if stats.dtw_bytes > 0 { format!(", DTW {dtw}") } else { String::new() };
        lines.push(format!("Files: WDL {wdl}, DTZ {dtz}{depths}"));
        lines
    }
}
