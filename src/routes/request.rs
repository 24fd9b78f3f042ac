//! Who asks, and the parameters that they give.

use std::fmt::Display;
use std::str::FromStr;
use std::time::Duration;

use antitb_rules::Line;

use super::reply::Refusal;

/// What the machine's own users get, unless the operator has set a time for everyone.
pub const OWN_SEARCH_TIME: Duration = Duration::from_secs(10);

pub struct Request {
    pub query: Query,
    pub body: Vec<u8>,
    pub caller: Caller,
}

impl Request {
    /// Whoever receives a body need not read more than this.
    pub const MAX_BODY_BYTES: usize = 1 << 20;

    pub fn too_long() -> Refusal {
        Refusal::too_large("the text is longer than 1 MiB")
    }
}

pub struct Caller {
    /// One of the machine's own users, who may be told its paths.
    pub is_own_user: bool,
    /// Whether the caller may have tables built in the folder.
    pub may_build: bool,
    /// The longest search that the caller gets, or why there is none.
    pub search_time: Result<Duration, &'static str>,
}

/// What follows the `?` of an address.
pub struct Query(pub String);

impl Query {
    pub fn optional<T: FromStr<Err: Display>>(&self, name: &str) -> Result<Option<T>, Refusal> {
        let mut values = form_urlencoded::parse(self.0.as_bytes()).filter(|(key, _)| key == name);
        let value = values.next();
        if values.next().is_some() {
            return Err(Refusal::bad_request(format_args!("the parameter {name} is given twice")));
        }
        value.map(|(_, text)| text.parse().map_err(Refusal::bad_request)).transpose()
    }

    pub fn required<T: FromStr<Err: Display>>(&self, name: &str) -> Result<T, Refusal> {
        self.optional(name)?
            .ok_or_else(|| Refusal::bad_request(format_args!("the parameter {name} is missing")))
    }

    /// What one of several words stands for.
    pub(super) fn choice<T: Copy>(
        &self,
        name: &str,
        choices: &[(&str, T)],
    ) -> Result<Option<T>, Refusal> {
        let Some(word) = self.optional::<String>(name)? else { return Ok(None) };
        let chosen = choices.iter().find(|choice| choice.0 == word).ok_or_else(|| {
            let words = Vec::from_iter(choices.iter().map(|choice| choice.0)).join(", ");
            Refusal::bad_request(format_args!("the parameter {name} is none of {words}"))
        })?;
        Ok(Some(chosen.1))
    }

    /// The game that starts at `fen`, and goes on with any `moves` in UCI notation.
    pub(super) fn line(&self) -> Result<Line, Refusal> {
        let mut line = Line { start: self.required("fen")?, moves: Vec::new() };
        let mut position = line.start;
        for text in self.optional::<String>("moves")?.unwrap_or_default().split_whitespace() {
            let illegal =
                || Refusal::bad_request(format_args!("{text:?} is no legal move in {position}"));
            let mv = position.parse_uci(text).ok_or_else(illegal)?;
            position = position.after(mv);
            line.moves.push(mv);
        }
        Ok(line)
    }
}
