//! Splits PGN, and rows of bare moves, into tokens.

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Token<'a> {
    Tag(&'a str, String),
    /// A move number, and whether dots show that Black's move follows.
    Number(u32, bool),
    Move(&'a str),
    Nag(u8),
    Comment(&'a str),
    Open,
    Close,
    Result(&'static str),
    RowEnd,
    Fault(&'static str),
}

#[derive(Clone)]
pub(super) struct Tokens<'a> {
    rest: &'a str,
    /// The row of the next token, from 1.
    pub(super) row: u64,
    is_row_start: bool,
    /// Whether a tag has shown that the text is PGN, and not rows typed by hand.
    is_pgn: bool,
}

/// The marks that stand for the first six NAGs.
pub(super) const MARKS: [&str; 6] = ["!", "?", "!!", "??", "!?", "?!"];
const DOTS: [char; 2] = ['.', '…'];

fn is_space(c: char) -> bool {
    c != '\n' && (c.is_whitespace() || c == ',' || c == '"')
}

fn result_of(word: &str) -> Option<&'static str> {
    if word.len() > 12 || !word.starts_with(['0', '1', '½', '*']) {
        return None;
    }
    let plain = word.replace(['–', '—', ':'], "-").replace('½', "1/2");
    ["1-0", "0-1", "1/2-1/2", "*"].into_iter().find(|&result| result == plain)
}

impl<'a> Tokens<'a> {
    pub(super) fn new(text: &'a str) -> Tokens<'a> {
        Tokens { rest: text, row: 1, is_row_start: true, is_pgn: false }
    }

    pub(super) fn peek(&self) -> Option<Token<'a>> {
        self.clone().next()
    }

    fn take_until(&mut self, ends: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.find(ends).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    fn skip(&mut self, mark: char) -> bool {
        self.rest.strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    fn comment(&mut self) -> Token<'a> {
        let whole = self.rest;
        // Among bare rows, the next { shows that this one was left open. Only its own row is lost.
        let (is_pgn, row) = (self.is_pgn, whole.split(['}', '\n']).next().unwrap_or_default());
        self.rest = &whole[row.len()..];
        let more = self.take_until(|c| c == '}' || c == '{' && !is_pgn);
        if !is_pgn && !self.rest.starts_with('}') {
            self.rest = &whole[row.len()..];
            return Token::Fault("a { is never closed");
        }
        let text = &whole[..row.len() + more.len()];
        self.row += text.matches('\n').count() as u64;
        if self.skip('}') { Token::Comment(text) } else { Token::Fault("a { is never closed") }
    }

    fn tag(&mut self) -> Token<'a> {
        let name = self.take_until(|c| matches!(c, '"' | ']' | '\n')).trim();
        let (mut value, mut is_escaped) = (String::new(), false);
        let is_name =
            !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
        if is_name && self.skip('"') {
            for (at, c) in self.rest.char_indices().take_while(|&(_, c)| c != '\n') {
                // Some programs leave quotes in a value bare, so only one before a ] ends it.
                if c == '"' && !is_escaped {
                    let after = self.rest[at + 1..].trim_start_matches([' ', '\t']);
                    if let Some(rest) = after.strip_prefix(']') {
                        (self.rest, self.is_pgn) = (rest, true);
                        return Token::Tag(name, value);
                    }
                }
                is_escaped = c == '\\' && !is_escaped;
                value.extend((!is_escaped).then_some(c));
            }
        }
        self.take_until(|c| c == '\n');
        Token::Fault("a tag is not of the form [Name \"value\"]")
    }

    /// `None` for a word that says nothing about the moves, such as `+-`.
    fn word(&mut self) -> Option<Token<'a>> {
        let whole = self.rest;
        let digits = self.take_until(|c| !c.is_ascii_digit());
        let dots = self.take_until(|c| !DOTS.contains(&c));
        if !dots.is_empty() || !digits.is_empty() && self.rest.starts_with(char::is_whitespace) {
            let number = digits.parse().unwrap_or(u32::MAX);
            // As in `1. ... d5`.
            self.take_until(|c| !is_space(c));
            let has_more_dots = !self.take_until(|c| !DOTS.contains(&c)).is_empty();
            return Some(Token::Number(number, has_more_dots || !matches!(dots, "" | ".")));
        }
        self.rest = whole;
        if self.rest.starts_with(['!', '?']) {
            let mark = self.take_until(|c| c != '!' && c != '?');
            return MARKS
                .iter()
                .position(|&known| known == mark)
                .map(|at| Token::Nag(at as u8 + 1));
        }
        let word = self.take_until(|c| c == '\n' || is_space(c) || "(){[;$!?".contains(c));
        let is_sign = word.chars().all(|c| "+-=/#±∓∞⩲⩱".contains(c)) && word != "--";
        match result_of(word) {
            Some(result) => Some(Token::Result(result)),
            None if is_sign || matches!(word, "e.p." | "ep") => None,
            None => Some(Token::Move(word)),
        }
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        loop {
            self.take_until(|c| !is_space(c));
            if std::mem::take(&mut self.is_row_start) && self.rest.starts_with(['#', '%']) {
                self.take_until(|c| c == '\n');
            }
            if !self.is_pgn && (self.rest.starts_with("# ") || self.rest.starts_with("//")) {
                let text = self.take_until(|c| c == '\n');
                return Some(Token::Comment(text.trim_start_matches(['#', '/'])));
            }
            let first = self.rest.chars().next()?;
            if "\n(){[;$".contains(first) {
                self.skip(first);
            }
            let token = match first {
                '\n' => {
                    (self.row, self.is_row_start) = (self.row + 1, true);
                    Some(Token::RowEnd)
                }
                '(' => Some(Token::Open),
                ')' => Some(Token::Close),
                '{' => Some(self.comment()),
                '[' => Some(self.tag()),
                ';' => Some(Token::Comment(self.take_until(|c| c == '\n'))),
                '$' => self.take_until(|c| !c.is_ascii_digit()).parse().ok().map(Token::Nag),
                _ => self.word(),
            };
            if token.is_some() {
                return token;
            }
        }
    }
}
