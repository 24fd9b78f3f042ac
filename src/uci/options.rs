//! The UCI options. Setting one only records it, so that their order never matters.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use antitb_rules::Rules;

use super::command::quote;
use super::variant::Variant;

const MEBIBYTES: RangeInclusive<u64> = 1..=65_536;
const THREADS: RangeInclusive<u64> = 1..=256;
const LINES: RangeInclusive<u64> = 1..=500;
const OVERHEAD: RangeInclusive<u64> = 0..=10_000;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Options {
    pub variant: Variant,
    /// Those of the last variant that had any.
    pub rules: Rules,
    /// Castling is written as the king's move onto the rook.
    pub is_chess960: bool,
    /// Empty for no tables.
    pub tables: PathBuf,
    pub table_mebibytes: u64,
    /// A proof file or a folder of them; empty for none.
    pub proofs: PathBuf,
    /// A book or a file of lines; empty for none.
    pub book: PathBuf,
    pub own_book: bool,
    pub solver: bool,
    pub hash_mebibytes: u64,
    pub threads: usize,
    pub lines: usize,
    pub shows_wdl: bool,
    pub analyses: bool,
    pub overhead: Duration,
    /// The program that plays the middlegame; empty for our own search.
    pub engine: PathBuf,
    pub engine_options: Vec<(String, String)>,
}

impl Options {
    pub fn new(tables: PathBuf, rules: Rules) -> Options {
        Options {
            variant: Variant::of(rules),
            rules,
            is_chess960: false,
            tables,
            table_mebibytes: 256,
            proofs: PathBuf::new(),
            book: PathBuf::new(),
            own_book: true,
            solver: true,
            hash_mebibytes: 64,
            threads: 1,
            lines: 1,
            shows_wdl: false,
            analyses: false,
            overhead: Duration::from_millis(30),
            engine: PathBuf::new(),
            engine_options: Vec::new(),
        }
    }

    /// The `option` lines that announce these values as the defaults.
    pub fn declarations(&self) -> Vec<String> {
        let spin = |default: u64, range: RangeInclusive<u64>| {
            format!("spin default {default} min {} max {}", range.start(), range.end())
        };
        let variants = Variant::ALL.map(Variant::name).join(" var ");
        [
            ("UCI_Variant", format!("combo default {} var {variants}", self.variant.name())),
            ("UCI_Chess960", format!("check default {}", self.is_chess960)),
            ("TablePath", format!("string default {}", self.tables.display())),
            ("TableMemory", spin(self.table_mebibytes, MEBIBYTES)),
            ("ProofPath", "string default <empty>".into()),
            ("BookPath", "string default <empty>".into()),
            ("OwnBook", format!("check default {}", self.own_book)),
            ("Solver", format!("check default {}", self.solver)),
            ("Hash", spin(self.hash_mebibytes, MEBIBYTES)),
            ("Threads", spin(self.threads as u64, THREADS)),
            ("MultiPV", spin(self.lines as u64, LINES)),
            ("UCI_ShowWDL", format!("check default {}", self.shows_wdl)),
            ("UCI_AnalyseMode", format!("check default {}", self.analyses)),
            ("Move Overhead", spin(self.overhead.as_millis() as u64, OVERHEAD)),
            ("Ponder", "check default false".into()),
            ("Engine", "string default <empty>".into()),
            ("EngineOptions", "string default <empty>".into()),
        ]
        .map(|(name, kind)| format!("option name {name} type {kind}"))
        .into()
    }

    pub fn set(&mut self, name: &str, value: &str) -> Result<(), String> {
        let value = if value == "<empty>" { "" } else { value };
        let bad = |wanted: &str| format!("option {name} takes {wanted}, not {}", quote(value));
        let number = |range: RangeInclusive<u64>| {
            let wanted = format!("a number from {} to {}", range.start(), range.end());
            value.parse().ok().filter(|number| range.contains(number)).ok_or_else(|| bad(&wanted))
        };
        let switch = || value.to_ascii_lowercase().parse().map_err(|_| bad("true or false"));
        // File managers copy a path with quotes around it.
        let unquoted = value.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        let path = || PathBuf::from(unquoted.unwrap_or(value));
        match name.to_ascii_lowercase().replace([' ', '\t', '_'], "").as_str() {
            "ucivariant" => {
                self.variant = Variant::ALL
                    .into_iter()
                    .find(|variant| variant.name().eq_ignore_ascii_case(value))
                    .ok_or_else(|| bad("antichess, giveaway or suicide"))?;
                self.rules = self.variant.rules().unwrap_or(self.rules);
            }
            "ucichess960" => self.is_chess960 = switch()?,
            "tablepath" => self.tables = path(),
            "tablememory" => self.table_mebibytes = number(MEBIBYTES)?,
            "proofpath" => self.proofs = path(),
            "bookpath" => self.book = path(),
            "ownbook" => self.own_book = switch()?,
            "solver" => self.solver = switch()?,
            "hash" => self.hash_mebibytes = number(MEBIBYTES)?,
            "threads" => self.threads = number(THREADS)? as usize,
            "multipv" => self.lines = number(LINES)? as usize,
            "ucishowwdl" => self.shows_wdl = switch()?,
            "ucianalysemode" => self.analyses = switch()?,
            "moveoverhead" => self.overhead = Duration::from_millis(number(OVERHEAD)?),
            // It only tells the client that `go ponder` works.
            "ponder" => _ = switch()?,
            "engine" => self.engine = path(),
            "engineoptions" => {
                self.engine_options = pairs(value).ok_or_else(|| bad("NAME=VALUE;NAME=VALUE"))?;
            }
            _ => return Err(format!("unknown option {}", quote(name))),
        }
        Ok(())
    }
}

fn pairs(text: &str) -> Option<Vec<(String, String)>> {
    // A control character could end the line, and start a command of its own in the other engine.
    if text.contains(|c: char| c.is_control() && c != '\t') {
        return None;
    }
    (text.split(';').filter(|pair| !pair.trim().is_empty()))
        .map(|pair| pair.split_once('=').map(|(n, v)| (n.trim().into(), v.trim().into())))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn setting_each_option_to_its_declared_default_changes_nothing() {
        let defaults = Options::new("my tables".into(), Rules::Fics);
        let mut options = defaults.clone();
        for line in defaults.declarations() {
            let (name, rest) = line["option name ".len()..].split_once(" type ").unwrap();
            let (_, value) = rest.split_once(" default ").unwrap();
            let value = value.split(" min ").next().unwrap().split(" var ").next().unwrap();
            assert_eq!(options.set(name, value), Ok(()));
        }
        assert_eq!(options, defaults);
    }

    #[test]
    fn a_refused_value_leaves_the_option_as_it_was() {
        let defaults = Options::new("tables".into(), Rules::Lichess);
        let mut options = defaults.clone();
        for (name, value) in [
            ("Hash", "0"),
            ("Threads", "many"),
            ("OwnBook", "1"),
            ("UCI_Variant", "atomic"),
            ("EngineOptions", "Hash=1\rquit"),
            ("EngineOptions", "Hash"),
        ] {
            assert!(options.set(name, value).unwrap_err().contains(name));
        }
        assert_eq!(options, defaults);
    }
}
