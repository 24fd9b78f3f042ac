//! A book as text, which `docs/books.md` describes. Its rows keep their order, so two versions differ little.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::str::SplitAsciiWhitespace;

use antitb_proof::ProofError;
use antitb_rules::{CLOCK_LIMIT, Color, MAX_MEN, Position, Rules};

use super::{Book, Open, State, Step, after_forced};

const VERSION: u16 = 1;

/// It leaves out the white space around each row, which programs change as they save text.
pub(super) fn checksum<'a>(rows: impl Iterator<Item = &'a str>) -> String {
    let mut hasher = crc32fast::Hasher::new();
    for row in rows {
        hasher.update(row.as_bytes());
        hasher.update(b"\n");
    }
    format!("{:08x}", hasher.finalize())
}

fn write_state(text: &mut String, state: State) -> std::fmt::Result {
    match state {
        State::Proved { clock, positions } => write!(text, " proved {clock} {positions}"),
        State::Open(Open { left, work, hinted, points }) => {
            write!(text, " open {left:.1e} {work:.1e} {hinted:.0}")?;
            points.map_or(Ok(()), |points| write!(text, " {points:.3}"))
        }
    }
}

fn read_state(word: &str, words: &mut SplitAsciiWhitespace) -> Option<State> {
    if word == "proved" {
        let clock = words.next()?.parse().ok().filter(|&clock| u32::from(clock) < CLOCK_LIMIT)?;
        return Some(State::Proved { clock, positions: words.next()?.parse().ok()? });
    }
    let mut number =
        |most: f32| words.next().map(|n| n.parse().ok().filter(|n| (0.0..=most).contains(n)));
    let (left, work, hinted) = (number(f32::INFINITY)??, number(1e20)??, number(1e20)??);
    let points = number(1.0).map_or(Some(None), |points| points.map(Some))?;
    (word == "open").then_some(State::Open(Open { left, work, hinted, points }))
}

impl Book {
    /// Reads a file that `antitb solve --book` has written.
    pub fn open(path: impl AsRef<Path>) -> Result<Book, ProofError> {
        let path = path.as_ref();
        let bytes = fs::read(path).map_err(|cause| ProofError::io("read", path, cause))?;
        Book::parse(&path.display().to_string(), &String::from_utf8_lossy(&bytes))
    }
}

#[doc(hidden)]
impl Book {
    /// Its file starts with this.
    pub const MARK: &str = "antitb book ";

    /// `name` is what messages call it.
    pub fn parse(name: &str, text: &str) -> Result<Book, ProofError> {
        let numbered = (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim));
        let mut rows = numbered.filter(|(_, row)| !row.is_empty());
        let heading =
            rows.next().and_then(|(_, row)| row.strip_prefix(Book::MARK)?.split_once(' '));
        let Some((Ok(version), stated)) = heading.map(|(version, rest)| (version.parse(), rest))
        else {
            return Err(ProofError::damaged(name, "it does not start as antitb's books do"));
        };
        if version > VERSION {
            return Err(ProofError::newer(name, version));
        } else if stated != checksum(rows.clone().map(|(_, row)| row)) {
            return Err(ProofError::damaged(
                name,
                "it was cut short or changed, for its checksum fails",
            ));
        }
        let bad = |number: usize| ProofError::damaged(name, format!("row {number} is unreadable"));
        let (number, row) = rows.next().unwrap_or((2, ""));
        let (mut book, mut above) =
            (Book::headed(name, row).ok_or_else(|| bad(number))?, Vec::new());
        for (number, row) in rows {
            book.read_row(row, &mut above).ok_or_else(|| bad(number))?;
        }
        Ok(book)
    }

    fn headed(name: &str, row: &str) -> Option<Book> {
        let ["for", side, "rules", rules, "tables", men] = Vec::from_iter(row.split(' '))[..]
        else {
            return None;
        };
        let side = Color::ALL.into_iter().find(|color| color.name() == side)?;
        let rules =
            [Rules::Lichess, Rules::Fics].into_iter().find(|set| set.to_string() == rules)?;
        let men = men.parse().ok().filter(|&men| men <= MAX_MEN as u32)?;
        Some(Book { men, ..Book::new(name, rules, Some(side)) })
    }

    /// `above` has the positions of the line that the last row has ended.
    fn read_row(&mut self, row: &str, above: &mut Vec<Position>) -> Option<()> {
        if let Some(fen) = row.strip_prefix("start ") {
            self.starts.push(fen.parse().ok()?);
            above.clear();
            return Some(());
        }
        let mut words = row.split_ascii_whitespace();
        let (depth, mv): (usize, _) = (words.next()?.parse().ok()?, words.next()?);
        let position = after_forced(&match depth.checked_sub(1) {
            None => *self.starts.last()?,
            Some(last) => {
                let parent = above.get(last)?;
                let mv = parent.parse_uci(mv)?;
                let moves = &mut self.entry_mut(parent).moves;
                (!moves.contains(&mv)).then(|| moves.reserve_exact(1))?;
                moves.push(mv);
                parent.after(mv)
            }
        });
        above.truncate(depth);
        if let Some(word) = words.next() {
            self.entry_mut(&position).state = read_state(word, &mut words)?;
            above.push(position);
        }
        words.next().is_none().then_some(())
    }

    /// Its file. Entries that no line reaches any more are left out.
    pub(super) fn to_text(&self, side: Color) -> String {
        let mut body = format!("for {} rules {} tables {}\n", side.name(), self.rules, self.men);
        self.walk(self.tops(), |step| {
            let Step::Down { line, depth, mv, entry } = step else { return };
            let written = match mv {
                Some(mv) => write!(body, "{depth} {mv}"),
                None => write!(body, "start {}\n0 -", line.start),
            };
            let state = entry.map_or(Ok(()), |entry| write_state(&mut body, entry.state));
            written.and(state).and(writeln!(body)).expect("a string takes any text");
        });
        format!("{}{VERSION} {}\n{body}", Book::MARK, checksum(body.lines()))
    }

    pub fn check_rules(&self, wanted: Rules) -> Result<(), ProofError> {
        if self.rules == wanted {
            Ok(())
        } else {
            Err(ProofError::rules(&self.name, self.rules, wanted))
        }
    }
}
