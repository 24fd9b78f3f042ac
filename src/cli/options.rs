//! The options that every command takes.

use std::path::PathBuf;

use antitb_rules::Rules;
use antitb_tables::Tablebase;
use clap::builder::{OsStringValueParser, TypedValueParser};
use clap::parser::ValueSource;
use clap::{ArgMatches, Args};

use super::data_folder::{self, has_tables};

pub(super) const DEFAULT_TABLES: &str = "tables";

/// The options that every command takes.
#[derive(Args)]
#[command(next_help_heading = "Options of every command")]
pub(super) struct Options {
    /// The folder of tables
    #[arg(long, global = true, value_name = "DIR", env = "ANTITB_TABLES")]
    #[arg(default_value = DEFAULT_TABLES, value_parser = folder_or_default())]
    pub(super) tables: PathBuf,
    /// Who wins a stalemate: the stalemated side (lichess), or the side with fewer men (fics)
    #[arg(long, global = true, value_name = "lichess|fics", default_value = "lichess")]
    pub(super) rules: Rules,
    /// Print one JSON object per line
    #[arg(long, global = true)]
    pub(super) json: bool,
}

impl Options {
    /// For any command but `generate`, where the user has named no folder.
    pub(super) fn fall_back_on_data_folder(&mut self) {
        if self.rules == Rules::default()
            && let Some(own) = data_folder::tables().filter(|own| own.is_dir())
            && !has_tables(&self.tables)
            && has_tables(&own)
        {
            self.tables = own;
        }
    }

    /// The tables, within this memory budget or else the default one.
    pub(super) fn tablebase(&self, memory: Option<u64>) -> Tablebase {
        let tables = Tablebase::open(&self.tables, self.rules);
        match memory {
            Some(bytes) => tables.within(bytes.try_into().unwrap_or(usize::MAX)),
            None => tables,
        }
    }
}

pub(super) fn names_a_folder(matches: &ArgMatches) -> bool {
    matches.value_source("tables") != Some(ValueSource::DefaultValue)
        && matches.get_raw("tables").into_iter().flatten().any(|folder| !folder.is_empty())
}

/// A variable that is set but empty counts as not set.
fn folder_or_default() -> impl TypedValueParser<Value = PathBuf> {
    OsStringValueParser::new()
        .map(|folder| if folder.is_empty() { DEFAULT_TABLES.into() } else { folder.into() })
}
