//! What `check` prints, as text or JSON, and the file of annotated games.

use std::collections::HashSet;
use std::fmt;
use std::path::{Path, PathBuf};

use antitb_lines::check::{Coverage, Gap, JudgedLine, Listener, Verdict};
use antitb_lines::compression::Compressor;
use antitb_lines::san;
use antitb_lines::text::TextError;
use antitb_rules::{Color, Rules};
use antitb_support::files::NewFile;
use serde::Serialize;
use serde_json::json;

use crate::destination::unwritable;
use crate::note::note;
use crate::output::Output;
use crate::{Exit, Failure, Options, proofs, units};

const MAX_GAPS_AS_TEXT: usize = 10;
const MAX_GAPS_AS_JSON: usize = 10_000;

#[derive(Default, Serialize)]
struct Place {
    /// `None` for `--line`.
    file: Option<String>,
    game: u64,
    row: u64,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.file {
            Some(file) => write!(f, "{file}:{}, game {}", self.row, self.game),
            None => write!(f, "line {}", self.game),
        }
    }
}

#[derive(Serialize)]
struct Row<'a> {
    #[serde(flatten)]
    place: &'a Place,
    #[serde(flatten)]
    line: &'a JudgedLine,
}

pub(super) struct Report {
    output: Output,
    annotated: Option<(PathBuf, Compressor<NewFile>)>,
    side: Color,
    rules: Rules,
    is_json: bool,
    place: Place,
    has_noted_rules: bool,
    /// What has been said of openings that others have proved. Each is said once.
    told: HashSet<String>,
    /// By verdict.
    counts: [u64; 4],
    unreadable: u64,
    exit: Exit,
}

impl Listener for Report {
    type Error = Failure;

    fn game(&mut self, row: u64, rules: Option<Rules>) {
        (self.place.game, self.place.row) = (self.place.game + 1, row);
        if let Some(named) = rules.filter(|&named| named != self.rules && !self.has_noted_rules) {
            self.has_noted_rules = true;
            note(format_args!(
                "note: {}: its Variant means --rules {named}, and it is checked under {} rules",
                self.place, self.rules
            ));
        }
    }

    fn unreadable(&mut self, reason: &str) -> Result<(), Failure> {
        self.unreadable += 1;
        self.output.flush()?;
        self.fail(Failure::usage(format_args!("{}: {reason}", self.place)));
        if self.is_json {
            let Place { file, game, row } = &self.place;
            self.output.json(&json!({"file": file, "game": game, "row": row, "error": reason}))?;
        }
        Ok(())
    }

    fn line(&mut self, line: &JudgedLine) -> Result<(), Failure> {
        self.counts[line.verdict as usize] += 1;
        self.exit = self.exit.and(match line.verdict {
            Verdict::Proved => Exit::Success,
            Verdict::Refuted | Verdict::Illegal => Exit::Finding,
            Verdict::Unknown => Exit::NoAnswer,
        });
        if self.is_json {
            return self.output.json(&Row { place: &self.place, line });
        }
        let name = if line.moves.is_empty() { &line.fen } else { &line.moves };
        self.output.line(format_args!("{}: {name}\n  {}", self.place, line.conclusion()))?;
        if let Some(known) = line.known.as_ref().filter(|&known| self.told.insert(known.clone())) {
            self.output.line(format_args!("  {known}"))?;
        }
        line.mistakes.iter().try_for_each(|mistake| self.output.line(format_args!("  {mistake}")))
    }

    fn annotated(&mut self, pgn: &[u8]) -> Result<(), Failure> {
        let Some((path, file)) = &mut self.annotated else { return Ok(()) };
        file.write_all(pgn).map_err(|cause| unwritable(path, cause))
    }

    fn pause(&mut self) -> Result<(), Failure> {
        self.output.flush()
    }
}

impl Report {
    pub(super) fn new(
        side: Color,
        pgn: Option<PathBuf>,
        options: &Options,
    ) -> Result<Report, Failure> {
        let create = |path: PathBuf| {
            let file = NewFile::output(&path).and_then(|file| Compressor::new(&path, file));
            file.map_err(|cause| unwritable(&path, cause)).map(|file| (path, file))
        };
        Ok(Report {
            output: if pgn.is_some() { Output::beside_a_file() } else { Output::new() },
            annotated: pgn.map(create).transpose()?,
            side,
            rules: options.rules,
            is_json: options.json,
            place: Place::default(),
            has_noted_rules: false,
            told: HashSet::new(),
            counts: [0; 4],
            unreadable: 0,
            exit: Exit::Success,
        })
    }

    fn fail(&mut self, failure: Failure) {
        self.exit = self.exit.and(failure.report());
    }

    pub(super) fn start_file(&mut self, path: &Path) {
        self.place = Place { file: Some(path.display().to_string()), ..Place::default() };
    }

    pub(super) fn end_file(&mut self, ending: Result<(), TextError>) {
        match (ending, &self.place) {
            (Err(error), _) => self.fail(error.into()),
            (Ok(()), Place { file: Some(name), game: 0, .. }) => {
                self.fail(Failure::usage(format_args!("{name} holds no line")));
            }
            _ => {}
        }
    }

    pub(super) fn finish(mut self, coverage: &Coverage) -> Result<Exit, Failure> {
        let lines = self.counts.iter().sum();
        // With a file to write, the work is done whoever reads the report, and so is its exit code.
        let is_whole = self.annotated.is_some();
        // A mistyped input must not cost the file that is there.
        if let Some((path, file)) = self.annotated.take().filter(|_| lines > 0)
            && let Err(cause) = file.finish().and_then(NewFile::finish_durably)
        {
            self.fail(unwritable(&path, cause));
        }
        if self.is_json {
            self.summary_as_json(lines, coverage)?;
        } else if lines > 0 {
            self.summary_as_text(lines, coverage)?;
        }
        match self.output.finish() {
            Ok(()) => Ok(self.exit),
            Err(stop) if is_whole => Ok(stop.report().and(self.exit)),
            Err(stop) => Err(stop),
        }
    }

    fn summary_as_json(&mut self, lines: u64, coverage: &Coverage) -> Result<(), Failure> {
        let ([proved, refuted, unknown, illegal], mut gaps) = (self.counts, coverage.gaps());
        let describe = |gap: Gap| {
            let after = san::write_line(&gap.line.start, &gap.line.moves);
            json!({"after": after, "fen": gap.line.end().to_string(), "moves": names(&gap)})
        };
        let unanswered: Vec<_> = gaps.by_ref().take(MAX_GAPS_AS_JSON).map(describe).collect();
        self.output.json(&json!({"summary": {
            "for": self.side.name(), "lines": lines, "proved": proved,
            "refuted": refuted, "unknown": unknown, "illegal": illegal,
            "unreadable": self.unreadable, "unanswered": unanswered,
            "more_unanswered": coverage.is_partial() || gaps.next().is_some(),
        }}))
    }

    fn summary_as_text(&mut self, lines: u64, coverage: &Coverage) -> Result<(), Failure> {
        let ([proved, refuted, unknown, illegal], mut gaps) = (self.counts, coverage.gaps());
        // One line is no repertoire.
        for gap in gaps.by_ref().take(MAX_GAPS_AS_TEXT).filter(|_| lines > 1) {
            let (line, moves) = (proofs::describe(&gap.line), names(&gap).join(" "));
            self.output.line(format_args!("unanswered after {line}: {moves}"))?;
        }
        if lines > 1 && gaps.next().is_some() {
            self.output.line("more defences are unanswered; --json lists them")?;
        } else if coverage.is_partial() {
            self.output.line("there are too many positions to list every unanswered defence")?;
        }
        self.output.line(format_args!(
            "{} for {}: {proved} proved, {refuted} refuted, {unknown} unknown, {illegal} illegal",
            units::counted(lines, "line", "lines"),
            self.side
        ))
    }
}

fn names(gap: &Gap) -> Vec<String> {
    let end = gap.line.end();
    let mut names: Vec<_> = gap.defences.iter().map(|&m| san::write(&end, m)).collect();
    names.sort();
    names
}
