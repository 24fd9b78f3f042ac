//! What the engine keeps from move to move, as its options have set it up.

use std::hash::{BuildHasher, RandomState};
use std::time::Instant;

use antitb_lines::book;
use antitb_proof::Proof;
use antitb_rules::{Move, Position};
use antitb_solve::analysis::{Cache, Purpose};
use antitb_solve::constants::Constants;
use antitb_solve::engine::{Endgames, Game, LagMeter, Limits, Openings, Signals, Thinker, Timer};
use antitb_solve::memory::MemoryBudget;

use super::command::quote;
use super::delegate::{self, Delegate};
use super::info::Info;
use super::options::Options;
use super::output::Output;
use super::turn::Turn;

pub(super) struct Player<'a> {
    options: Options,
    openings: Openings,
    endgames: Endgames<'a>,
    cache: Cache,
    delegate: Option<Delegate>,
    lag_meter: LagMeter,
    output: &'a Output,
}

impl<'a> Player<'a> {
    pub fn new(options: Options, output: &'a Output) -> Player<'a> {
        let (openings, mut cache) = (read_openings(&options, output), Cache::default());
        renew_cache(&mut cache, Purpose::Play, &options, output);
        Player {
            endgames: open_endgames(&options, &openings, output),
            openings,
            cache,
            delegate: start_delegate(&options, output),
            lag_meter: LagMeter::default(),
            options,
            output,
        }
    }

    /// Takes up the options, and redoes only what depends on those that changed.
    pub fn with_options(mut self, new: Options) -> Player<'a> {
        let (old, output) = (&self.options, self.output);
        let new_rules = new.rules != old.rules;
        let new_openings = new_rules
            || new.proofs != old.proofs
            || new.book != old.book
            || new.own_book != old.own_book;
        if new_openings {
            self.openings = read_openings(&new, output);
        }
        // The two share `TableMemory`.
        if new_openings || new.tables != old.tables || new.table_mebibytes != old.table_mebibytes {
            self.endgames = open_endgames(&new, &self.openings, output);
            self.cache.clear();
        }
        if new.hash_mebibytes != old.hash_mebibytes {
            let purpose = self.cache.purpose();
            renew_cache(&mut self.cache, purpose, &new, output);
        }
        if new_rules || new.engine != old.engine || new.engine_options != old.engine_options {
            drop(self.delegate);
            self.delegate = start_delegate(&new, output);
        }
        Player { options: new, ..self }
    }

    pub fn new_game(&mut self) {
        self.output.forget_warnings();
        self.endgames.refresh();
        match self.cache.purpose() {
            Purpose::Play => self.cache.clear(),
            // Its provers have learnt from their searches, which would steer the next game's.
            Purpose::Study => {
                renew_cache(&mut self.cache, Purpose::Study, &self.options, self.output)
            }
        }
        // An engine that has failed gets another chance in each game.
        if self.delegate.as_mut().is_none_or(|delegate| delegate.new_game().is_err()) {
            self.delegate = start_delegate(&self.options, self.output);
        }
    }

    /// The move to play, then the replies that are expected. It is empty once the game is over.
    pub fn choose(&mut self, game: &Game, limits: &Limits, signals: &Signals) -> Vec<Move> {
        let Player { options, openings, endgames, cache, delegate, lag_meter, output } = self;
        let (position, mover, output) = (game.position(), game.position().turn(), *output);
        let Options { lines, shows_wdl, .. } = *options;
        let (wanted_depth, start) = (limits.depth, Instant::now());
        let info = Info { output, mover, lines, shows_wdl, wanted_depth, start };
        let purpose = purpose(game, limits, options);
        if purpose != cache.purpose() {
            renew_cache(cache, purpose, options, output);
        }
        openings.complete();
        let report = |at: &_, error: &_| endgames.report(at, error);
        let analyser =
            endgames.analyser().on_fault(&report).proofs(openings.proofs()).books(openings.books());
        let lag = lag_meter.measure(game, limits, options.overhead);
        let timer = Timer::new(signals, limits.budget(mover, lag, &Constants::TUNED));
        let keeps_win = options.solver && timer.budget.is_some();
        // A limit of depth or nodes alone asks for the same move every time.
        let varies = timer.budget.is_some() && purpose == Purpose::Play;
        let thinker = Thinker {
            analyser: analyser.threads(options.threads),
            game,
            limits,
            timer,
            lines,
            keeps_win,
            seed: varies.then(|| RandomState::new().hash_one(())),
        };
        let allowed = allowed_moves(position, limits, output);
        let mut turn = Turn { thinker, options, openings, cache, delegate, lag, info };
        let chosen = turn.choose(&allowed).unwrap_or_else(|fault| {
            output.warn(fault);
            allowed.iter().copied().take(1).collect()
        });
        openings.faults().for_each(|fault| output.warn(fault));
        lag_meter.spend(signals.elapsed());
        chosen
    }
}

/// A game that a rule has drawn leaves nothing to study, but the client still waits for a move.
fn purpose(game: &Game, limits: &Limits, options: &Options) -> Purpose {
    let is_wanted = limits.infinite || options.analyses || options.lines > 1;
    let is_drawn = game.position().draw(options.rules, game.history()).is_some();
    if is_wanted && !is_drawn { Purpose::Study } else { Purpose::Play }
}

/// The legal moves that `searchmoves` names, or all if it names none.
fn allowed_moves(position: &Position, limits: &Limits, output: &Output) -> Vec<Move> {
    let mut named = Vec::new();
    for text in &limits.search_moves {
        match position.parse_uci(text) {
            Some(mv) if named.contains(&mv) => {}
            Some(mv) => named.push(mv),
            None => output.warn(format_args!("searchmoves: {} is not legal", quote(text))),
        }
    }
    if named.is_empty() { position.moves() } else { named }
}

fn bytes(mebibytes: u64) -> usize {
    (mebibytes as usize).saturating_mul(1 << 20)
}

fn read_openings(options: &Options, output: &Output) -> Openings {
    if !options.own_book {
        return Openings::default();
    }
    let mut stored = Vec::new();
    if !options.proofs.as_os_str().is_empty() {
        let opened = Proof::open_each(&options.proofs, options.rules);
        if opened.is_empty() {
            output.note(format_args!("no proofs in {}", options.proofs.display()));
        }
        stored.extend(opened.into_iter().filter_map(|p| p.map_err(|e| output.note(e)).ok()));
    }
    let mut books = Vec::new();
    if !options.book.as_os_str().is_empty() {
        // Standard input is the client's, and a pipe might never end.
        let opened = match options.book.is_file() {
            true => book::open(&options.book, options.rules, |warning| output.note(warning))
                .map_err(|e| e.to_string()),
            false => Err(format!("{} is no file", options.book.display())),
        };
        books.extend(opened.map_err(|fault| output.note(fault)));
    }
    Openings::new(stored, books, options.rules)
}

fn open_endgames<'a>(options: &Options, openings: &Openings, output: &'a Output) -> Endgames<'a> {
    let memory = MemoryBudget::without_search(bytes(options.table_mebibytes), openings.proofs());
    Endgames::new(memory.open(&options.tables, options.rules, openings.proofs()), output)
}

fn renew_cache(cache: &mut Cache, purpose: Purpose, options: &Options, output: &Output) {
    if cache.renew(purpose, bytes(options.hash_mebibytes)).is_err() {
        output.note(format_args!("no room for a Hash of {} MiB; using 1", options.hash_mebibytes));
        cache.renew(purpose, bytes(1)).expect("a process has room for a mebibyte");
    }
}

fn start_delegate(options: &Options, output: &Output) -> Option<Delegate> {
    if options.engine.as_os_str().is_empty() {
        return None;
    }
    Delegate::start(options, output).inspect_err(|e| delegate::report(options, e, output)).ok()
}
