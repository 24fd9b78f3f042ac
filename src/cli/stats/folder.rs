//! The summary of a folder, by *set*: the tables with one number of men.

use std::cmp::Reverse;

use antitb_routes::records::{self, DeepestWin};
use antitb_rules::{CLOCK_LIMIT, Material, Position};
use antitb_tables::format::Kind;
use antitb_tables::{Error, RealWin, SideStats, Stats, Tablebase};
use serde_json::{Value, json};

use super::{cursed_win_line, deepest_win_line, real_win_line};
use crate::output::Output;
use crate::{Exit, Failure, units};

/// A table that cannot be read is reported, and counts as absent.
pub(super) fn sum_up(tables: &Tablebase, json: bool, output: &mut Output) -> Result<Exit, Failure> {
    let (found, mut exit) = (tables.tables()?, Exit::Success);
    let Some(largest) = found.last() else { return Err(Failure::no_tables(tables.folder())) };
    let mut report = |error| exit = exit.and(Failure::from(error).report());
    let mut sets = Vec::new();
    for all in Material::all(largest.men()).chunk_by(|a, b| a.men() == b.men()) {
        let present = all.iter().filter(|table| found.binary_search(table).is_ok());
        let read = present.filter_map(|&table| tables.stats(table).map_err(&mut report).ok());
        let stats = Vec::from_iter(read);
        let longest_real_win = longest_real_win(tables, &stats).map_err(&mut report).ok().flatten();
        sets.push(Set::new(tables, all, &stats, longest_real_win));
    }
    let printed = if json {
        sets.iter().try_for_each(|set| output.json(&set.object()))
    } else {
        output.line(page(&sets).join("\n"))
    };
    let printed = printed.and_then(|()| output.flush());
    printed.map(|()| exit).map_err(|stop| Failure { exit: stop.exit.and(exit), ..stop })
}

/// The best of a set, and the first table that has it.
type Record<T> = Option<(Material, T)>;

struct Set {
    men: usize,
    /// The tables that a complete set has.
    tables: u64,
    /// Of WDL, DTZ and DTW.
    files: [u64; 3],
    bytes: [u64; 3],
    longest_win: Record<(Position, u32)>,
    longest_real_win: Record<RealWin>,
    deepest_win: Record<DeepestWin>,
    most_zugzwangs: Record<u64>,
}

fn sides(stats: &[Stats]) -> impl Iterator<Item = (Material, &SideStats)> {
    stats.iter().flat_map(|table| [&table.white, &table.black].map(|side| (table.material, side)))
}

/// Only the record's position is searched for, and not even that if some file names one.
fn longest_real_win(tables: &Tablebase, stats: &[Stats]) -> Result<Record<RealWin>, Error> {
    let rank =
        |side: &SideStats| (Reverse(side.longest_real_dtz()), side.longest_win.map(|(_, dtz)| dtz));
    let Some((table, side)) = sides(stats).min_by_key(|(_, side)| rank(side)) else {
        return Ok(None);
    };
    Ok(tables.longest_real_win(side)?.map(|win| (table, win)))
}

impl Set {
    fn new(
        tables: &Tablebase,
        all: &[Material],
        stats: &[Stats],
        longest_real_win: Record<RealWin>,
    ) -> Set {
        let wins = sides(stats).filter_map(|(table, side)| Some((table, side.longest_win?)));
        let deepest =
            sides(stats).filter_map(|(table, side)| Some((table, DeepestWin::of(tables, side)?)));
        let sizes: [fn(&Stats) -> u64; 3] =
            [|table| table.wdl_bytes, |table| table.dtz_bytes, |table| table.dtw_bytes];
        let zugzwangs = stats.iter().map(|table| (table.material, table.zugzwangs));
        Set {
            men: all[0].men(),
            tables: all.len() as u64,
            files: sizes.map(|size| stats.iter().filter(|table| size(table) > 0).count() as u64),
            bytes: sizes.map(|size| stats.iter().map(size).sum()),
            longest_win: wins.min_by_key(|&(_, (_, dtz))| Reverse(dtz)),
            longest_real_win,
            deepest_win: deepest.min_by_key(|(_, win)| Reverse(win.dtw)),
            most_zugzwangs: zugzwangs.filter(|most| most.1 > 0).min_by_key(|most| Reverse(most.1)),
        }
    }

    fn is_complete(&self) -> bool {
        self.files[..2] == [self.tables; 2]
    }

    fn state(&self) -> &'static str {
        match self.files[0] {
            _ if self.is_complete() => "complete",
            0 => "absent",
            files if files == self.tables => "lacks DTZ",
            _ => "partial",
        }
    }

    fn object(&self) -> Value {
        json!({
            "men": self.men,
            "complete": self.is_complete(),
            "tables": self.tables,
            "wdl_files": self.files[0],
            "dtz_files": self.files[1],
            "dtw_files": self.files[2],
            "wdl_bytes": self.bytes[0],
            "dtz_bytes": self.bytes[1],
            "dtw_bytes": self.bytes[2],
            "longest_win": with_table(self.longest_win, records::longest_win),
            "longest_real_win": with_table(self.longest_real_win, records::longest_real_win),
            "deepest_win": with_table(self.deepest_win, records::deepest_win),
            "most_zugzwangs": with_table(self.most_zugzwangs, |count| json!({"zugzwangs": count})),
        })
    }

    fn record_lines(&self) -> impl Iterator<Item = String> {
        let whose = |table| format!("in {table}");
        let cursed = self.longest_win.filter(|&(_, (_, dtz))| dtz > CLOCK_LIMIT);
        let lines = [
            self.longest_real_win.map(|(table, win)| real_win_line(&whose(table), win)),
            cursed.map(|(table, win)| cursed_win_line(&whose(table), win)),
            self.deepest_win.map(|(table, win)| deepest_win_line(&whose(table), win)),
            self.most_zugzwangs.map(|(table, count)| {
                format!("Most mutual zugzwangs in {table}: {}", units::count(count))
            }),
        ];
        lines.into_iter().flatten()
    }
}

fn with_table<T>(record: Record<T>, object: impl Fn(T) -> Value) -> Option<Value> {
    record.map(|(table, best)| {
        let mut object = object(best);
        object["material"] = table.to_string().into();
        object
    })
}

fn page(sets: &[Set]) -> Vec<String> {
    let kinds: &[Kind] =
        if sets.iter().any(|set| set.files[2] > 0) { &Kind::ALL } else { &Kind::USUAL };
    let row = |men: &str, cells: Vec<String>, state: &str| {
        let cells = String::from_iter(cells.iter().map(|cell| format!("{cell:>11}")));
        format!("{men:<3}{cells}  {state}").trim_end().to_owned()
    };
    let cells = |sets: &[Set]| {
        let sum = |of: &dyn Fn(&Set) -> u64| sets.iter().map(of).sum();
        let files = kinds.iter().map(|&kind| units::count(sum(&|set| set.files[kind as usize])));
        let sizes = kinds.iter().map(|&kind| units::size(sum(&|set| set.bytes[kind as usize])));
        [units::count(sum(&|set| set.tables))].into_iter().chain(files).chain(sizes).collect()
    };
    let named =
        |what| kinds.iter().map(move |kind| format!("{} {what}", kind.extension().to_uppercase()));
    let headings = ["tables".into()].into_iter().chain(named("files")).chain(named("size"));
    let mut lines = vec![row("men", headings.collect(), "")];
    for set in sets {
        lines.push(row(&set.men.to_string(), cells(std::slice::from_ref(set)), set.state()));
    }
    lines.push(row("all", cells(sets), ""));
    for set in sets.iter().filter(|set| set.record_lines().next().is_some()) {
        lines.push(format!("\n{} men", set.men));
        lines.extend(set.record_lines());
    }
    lines
}
