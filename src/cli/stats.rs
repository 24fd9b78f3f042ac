//! `antitb stats`.

use antitb_rules::{CLOCK_LIMIT, Color, Material, Position};
use antitb_tables::{Error, RealWin, SideStats, Stats, Tablebase};
use clap::Args;
use serde_json::json;

use super::output::Output;
use super::{Exit, Failure, Options, units};

#[derive(Args)]
pub(super) struct Statistics {
    /// Tables such as KRvN. White has the men before the v
    #[arg(value_name = "MATERIAL", required = true)]
    materials: Vec<Material>,
}

impl Statistics {
    pub(super) fn run(self, options: &Options) -> Result<Exit, Failure> {
        let (tables, mut output, mut exit) =
            (options.tablebase(None), Output::new(), Exit::Success);
        for (at, &material) in self.materials.iter().enumerate() {
            match Table::read(&tables, material) {
                Ok(table) if options.json => output.json(&object(&table))?,
                Ok(table) => {
                    let gap = if at == 0 { "" } else { "\n" };
                    output.line(format_args!("{gap}{}", page(&table).join("\n")))?;
                }
                Err(error) => exit = exit.and(Failure::from(error).report()),
            }
            output.flush()?;
        }
        Ok(exit)
    }
}

struct Table {
    stats: Stats,
    /// By side to move.
    real_wins: [Option<RealWin>; 2],
}

impl Table {
    fn read(tables: &Tablebase, material: Material) -> Result<Table, Error> {
        let stats = tables.stats(material)?;
        let real_wins =
            [tables.longest_real_win(&stats.white)?, tables.longest_real_win(&stats.black)?];
        Ok(Table { stats, real_wins })
    }
}

fn object(Table { stats, real_wins }: &Table) -> serde_json::Value {
    let side = |side: &SideStats, real: Option<RealWin>| {
        let longest = side.longest_win.map(
            |(at, dtz)| json!({"fen": at.to_string(), "dtz": dtz, "cursed": dtz > CLOCK_LIMIT}),
        );
        let real =
            real.map(|win| json!({"fen": win.position.map(|at| at.to_string()), "dtz": win.dtz}));
        json!({
            "win": side.win,
            "cursed_win": side.cursed_win,
            "draw": side.draw,
            "blessed_loss": side.blessed_loss,
            "loss": side.loss,
            "max_dtz": side.max_dtz,
            "longest_win": longest,
            "longest_real_win": real,
        })
    };
    let examples: Vec<_> = stats.zugzwang_examples.iter().map(Position::to_string).collect();
    json!({
        "material": stats.material.to_string(),
        "white": side(&stats.white, real_wins[0]),
        "black": side(&stats.black, real_wins[1]),
        "zugzwangs": stats.zugzwangs,
        "zugzwang_examples": examples,
        "wdl_bytes": stats.wdl_bytes,
        "dtz_bytes": stats.dtz_bytes,
    })
}

fn page(Table { stats, real_wins }: &Table) -> Vec<String> {
    let row = |name: &str, [white, black]: [String; 2]| format!("{name:<13}{white:>24}{black:>24}");
    let sides = [&stats.white, &stats.black];
    let counts = sides.map(|s| [s.win, s.cursed_win, s.draw, s.blessed_loss, s.loss]);
    let headings = ["White to move", "Black to move"].map(String::from);
    let mut lines = vec![row(&stats.material.to_string(), headings)];
    for (at, name) in ["win", "cursed win", "draw", "blessed loss", "loss"].iter().enumerate() {
        let cell = |counts: [u64; 5]| {
            let share = 100.0 * counts[at] as f64 / counts.iter().sum::<u64>() as f64;
            format!("{} {share:5.1}%", units::count(counts[at]))
        };
        lines.push(row(name, counts.map(cell)));
    }
    lines.push(row("largest DTZ", sides.map(|side| side.max_dtz.to_string())));
    for (turn, (side, real)) in Color::ALL.into_iter().zip(sides.iter().zip(real_wins)) {
        if let Some(RealWin { dtz, position }) = real {
            let example = position.map_or("no example was found".into(), |at| at.to_string());
            lines.push(format!("Longest win for {turn} (DTZ {dtz}): {example}"));
        }
        if let Some((position, dtz)) = side.longest_win.filter(|win| win.1 > CLOCK_LIMIT) {
            lines.push(format!("Longest cursed win for {turn} (DTZ {dtz}, drawn by the fifty-move rule): {position}"));
        }
    }
    lines.push(format!("Mutual zugzwangs: {}", units::count(stats.zugzwangs)));
    lines.extend(stats.zugzwang_examples.iter().map(|position| format!("  {position}")));
    let [wdl, dtz] = [stats.wdl_bytes, stats.dtz_bytes].map(units::size);
    lines.push(format!("Files: WDL {wdl}, DTZ {dtz}"));
    lines
}
