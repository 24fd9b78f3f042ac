//! `antitb find`.

use std::ops::{ControlFlow, RangeInclusive};

use antitb_generate::find::{Draw, Population, Query};
use antitb_rules::{Color, MAX_MEN, Material, Position, Wdl};
use antitb_tables::{Error, Tablebase};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use rayon::prelude::*;

use super::note::note;
use super::output::Output;
use super::probe::{Answer, Epd, Request, Row};
use super::proofs::Side;
use super::{Exit, Failure, Options, generate, units};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A table such as KRvN. White has the men before the v
    #[arg(value_name = "MATERIAL", required_unless_present = "men")]
    material: Option<Material>,
    /// Draw so many positions at random, each placement as likely as any other, instead of listing all
    #[arg(long, value_name = "COUNT", conflicts_with = "limit")]
    random: Option<u64>,
    /// Draw from all positions with exactly this many men, instead of from one table
    #[arg(long, value_name = "N", requires = "random", conflicts_with = "material")]
    #[arg(value_parser = clap::value_parser!(u8).range(2..=MAX_MEN as i64))]
    men: Option<u8>,
    /// Draw the same positions as on any other run with this number [default: a new one]
    #[arg(long, value_name = "N", requires = "random")]
    seed: Option<u64>,
    /// Only this result for the side to move, at clock 0; several may be given
    #[arg(long, value_name = "C", value_delimiter = ',', value_parser = results())]
    category: Vec<Wdl>,
    /// Only distances in this range, won or lost, such as 20..30, 90.. or 7
    #[arg(long, value_name = "MIN..MAX", value_parser = parse_range)]
    dtz: Option<RangeInclusive<u32>>,
    /// Only mutual zugzwangs: without a capture at hand, each side would rather pass
    #[arg(long)]
    zugzwang: bool,
    /// Only where one of several moves keeps the result
    #[arg(long)]
    only_move: bool,
    /// Only with this side to move
    #[arg(long, value_enum, ignore_case = true)]
    turn: Option<Side>,
    /// Stop after so many positions
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Print this instead of the rows of `probe --batch --no-moves`
    #[arg(long, conflicts_with = "json")]
    format: Option<Format>,
    #[command(flatten)]
    means: generate::Resources,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// The FEN alone
    Fen,
    /// EPD, with the values and the moves that keep the result
    Epd,
}

fn results() -> impl TypedValueParser<Value = Wdl> {
    let named =
        |name: String| Wdl::ALL.into_iter().find(|wdl| wdl.name() == name).ok_or("no result");
    PossibleValuesParser::new(Wdl::ALL.map(Wdl::name)).try_map(named)
}

fn parse_range(text: &str) -> Result<RangeInclusive<u32>, &'static str> {
    let (least, most) = text.split_once("..").unwrap_or((text, text));
    let end = |text: &str, open| if text.is_empty() { Ok(open) } else { text.parse() };
    match (end(least, 0), end(most, u32::MAX)) {
        (Ok(least), Ok(most)) if least <= most => Ok(least..=most),
        (Ok(_), Ok(_)) => Err("the range is empty; put the lesser number first"),
        _ => Err("write plies without a sign, such as 20..30, 90.. or 7"),
    }
}

pub(super) fn run(args: Args, options: &Options) -> Result<Exit, Failure> {
    let query = Query {
        turn: args.turn.map(Color::from),
        results: if args.category.is_empty() { Wdl::ALL.into() } else { args.category },
        dtz: args.dtz.unwrap_or(0..=u32::MAX),
        is_zugzwang: args.zugzwang,
        has_only_move: args.only_move,
    };
    let generator = args.means.generator(options);
    let tables = match args.random {
        Some(_) => Draw::tables(&generator),
        None => Query::tables(&options.tables, options.rules),
    };
    let (mut output, mut printed) = (Output::new(), Ok(()));
    let (limit, mut count) = (args.limit.unwrap_or(usize::MAX), 0);
    let mut print = |mut positions: Vec<Position>| {
        positions.truncate(limit - count);
        count += positions.len();
        let rows =
            positions.par_iter().map(|position| row(&tables, position, args.format, options));
        rows.collect::<Result<Vec<_>, _>>()?.iter().try_for_each(|row| output.line(row))?;
        output.flush().map(|()| count < limit)
    };
    let found = |positions| match print(positions) {
        Ok(true) => ControlFlow::Continue(()),
        ending => {
            printed = ending.map(drop);
            ControlFlow::Break(())
        }
    };
    let population = match (args.material, args.men) {
        (Some(material), _) => Population::Material(material),
        (None, men) => whole_set(&tables, men.expect("clap asks for one of the two").into())?,
    };
    let seed = args.seed.unwrap_or_else(|| fastrand::u32(..).into());
    if args.random.is_some() && args.seed.is_none() {
        note(format_args!("drawing with --seed {seed}"));
    }
    units::pool(args.means.threads)?.install(|| match (args.random, population) {
        (Some(count), _) => {
            Draw { population, count, seed }.run(&query, &generator, &tables, found)
        }
        (None, Population::Material(material)) => query.list(material, &generator, &tables, found),
        (None, Population::Men(_)) => unreachable!("clap asks for --random"),
    })?;
    printed?;
    let positions = units::counted(count as u64, "position", "positions");
    match args.random {
        Some(1..) if count == 0 => note("found 0 positions: none meets the conditions"),
        Some(_) => note(format_args!("drew {positions}")),
        None => note(format_args!("found {positions}")),
    }
    Ok(Exit::Success)
}

/// A draw from a part of a set would not be even, so every table must be there.
fn whole_set(tables: &Tablebase, men: usize) -> Result<Population, Failure> {
    let (found, mut missing) = (tables.tables()?, Material::all(men));
    missing.retain(|table| found.binary_search(table).is_err());
    let Some(&first) = missing.first() else { return Ok(Population::Men(men)) };
    let (folder, lacking) = (tables.folder().display(), missing.len() as u64);
    let lacking = units::counted(lacking, "table", "tables");
    let message = format!(
        "--men {men} needs every table of up to {men} men, and {folder} lacks {lacking}, such as \
         {first}; build them with antitb generate --men {men}, or name one table to draw from"
    );
    Err(Failure::new(Exit::NoAnswer, message))
}

fn row(
    tables: &Tablebase,
    position: &Position,
    format: Option<Format>,
    options: &Options,
) -> Result<String, Error> {
    let answer = |moves| Answer::new(tables, position, Request { moves, best_line: false });
    Ok(match format {
        Some(Format::Fen) => position.to_string(),
        Some(Format::Epd) => Epd(&answer(true)?).to_string(),
        None if options.json => serde_json::to_string(&answer(false)?).expect("an answer is JSON"),
        None => Row(&answer(false)?).to_string(),
    })
}
