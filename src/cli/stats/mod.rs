//! `antitb stats`.

mod folder;
mod table;

use antitb_routes::records::DeepestWin;
use antitb_rules::{Material, Position};
use antitb_tables::RealWin;
use clap::Args;

use super::output::Output;
use super::{Exit, Failure, Options};
use table::Table;

/// A table of so many men is solved again in about a second.
const QUICK_MEN: usize = 5;

#[derive(Args)]
pub(super) struct Statistics {
    /// Tables such as KRvN. White has the men before the v [default: a summary of the folder]
    #[arg(value_name = "MATERIAL")]
    materials: Vec<Material>,
    /// Every table in the folder that has this many men
    #[arg(long, value_name = "N", conflicts_with = "materials")]
    #[arg(value_parser = clap::value_parser!(u8).range(2..=antitb_rules::MAX_MEN as i64))]
    men: Option<u8>,
    /// Count the positions with no capture at hand, which takes as long as building the table
    /// [default: for a named table of up to five men]
    #[arg(long)]
    quiet_counts: bool,
}

impl Statistics {
    pub(super) fn run(mut self, options: &Options) -> Result<Exit, Failure> {
        let (tables, mut output, mut exit) =
            (options.tablebase(None), Output::new(), Exit::Success);
        if let Some(men) = self.men {
            self.materials = tables.tables()?;
            self.materials.retain(|table| table.men() == usize::from(men));
            if self.materials.is_empty() {
                let folder = options.tables.display();
                let message =
                    format!("{folder} has no tables of {men} men; see antitb generate --help");
                return Err(Failure::new(Exit::NoAnswer, message));
            }
        } else if self.materials.is_empty() {
            return folder::sum_up(&tables, options.json, &mut output);
        }
        for (at, &material) in self.materials.iter().enumerate() {
            let counts_quiet =
                self.quiet_counts || self.men.is_none() && material.men() <= QUICK_MEN;
            match Table::read(&tables, material, counts_quiet) {
                Ok(table) if options.json => output.json(&table.object())?,
                Ok(table) => {
                    let gap = if at == 0 { "" } else { "\n" };
                    output.line(format_args!("{gap}{}", table.page().join("\n")))?;
                }
                Err(error) => exit = exit.and(Failure::from(error).report()),
            }
            output.flush()?;
        }
        Ok(exit)
    }
}

/// `whose` is a side, or a table.
fn real_win_line(whose: &str, RealWin { dtz, position }: RealWin) -> String {
    let example = position.map_or("no example was found".into(), |at| at.to_string());
    format!("Longest win {whose} (DTZ {dtz}): {example}")
}

fn deepest_win_line(whose: &str, DeepestWin { position, dtw, is_cursed }: DeepestWin) -> String {
    let caveat = match is_cursed {
        Some(true) => ", drawn by the fifty-move rule",
        Some(false) => "",
        None => ", which the fifty-move rule may draw",
    };
    format!("Deepest win {whose} (DTW {dtw}{caveat}): {position}")
}

fn cursed_win_line(whose: &str, (position, dtz): (Position, u32)) -> String {
    format!("Longest cursed win {whose} (DTZ {dtz}, drawn by the fifty-move rule): {position}")
}
