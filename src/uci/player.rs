//! Choosing a move: from proofs, then from tables, then by another engine or our own thinking.

use antitb_proof::Proof;
use antitb_rules::{Move, Position, Wdl};
use antitb_solve::engine::score::{self, KNOWN_WIN, WIN};
use antitb_solve::engine::{Book, Cache, Endgames, Game, Limits, Signals, Thinker, Timer};

use super::command::quote;
use super::delegate::Delegate;
use super::options::Options;
use super::output::{Output, spell_score};

pub(super) struct Player<'a> {
    options: Options,
    book: Book,
    endgames: Endgames<'a>,
    cache: Cache,
    delegate: Option<Delegate>,
    output: &'a Output,
}

impl<'a> Player<'a> {
    pub fn new(options: Options, output: &'a Output) -> Player<'a> {
        Player {
            book: open_book(&options, output),
            endgames: open_endgames(&options, output),
            cache: new_cache(&options, output),
            delegate: start_delegate(&options, output),
            options,
            output,
        }
    }

    /// Takes up the options, and redoes only what depends on those that changed.
    pub fn with_options(mut self, new: Options) -> Player<'a> {
        let (old, output) = (&self.options, self.output);
        let new_rules = new.rules != old.rules;
        if new_rules || new.proofs != old.proofs || new.own_book != old.own_book {
            self.book = open_book(&new, output);
        }
        if new_rules || new.tables != old.tables || new.table_mebibytes != old.table_mebibytes {
            self.endgames = open_endgames(&new, output);
            self.book.set_found(None);
            self.cache.clear();
        }
        if new.hash_mebibytes != old.hash_mebibytes {
            drop(self.cache);
            self.cache = new_cache(&new, output);
        }
        if new_rules || new.engine != old.engine || new.engine_options != old.engine_options {
            drop(self.delegate);
            self.delegate = start_delegate(&new, output);
        }
        Player { options: new, ..self }
    }

    pub fn new_game(&mut self) {
        self.output.forget_warnings();
        self.book.set_found(None);
        self.endgames.refresh();
        self.cache.clear();
        // An engine that has failed gets another chance in each game.
        if self.delegate.as_mut().is_none_or(|delegate| delegate.new_game().is_err()) {
            self.delegate = start_delegate(&self.options, self.output);
        }
    }

    /// The move to play, then the replies that are expected. It is empty once the game is over.
    pub fn choose(&mut self, game: &Game, limits: &Limits, signals: &Signals) -> Vec<Move> {
        let (position, output) = (game.position(), self.output);
        if let Some(wdl) = position.outcome(self.options.rules) {
            let score = if wdl == Wdl::Loss { -WIN } else { score::of_result(wdl, KNOWN_WIN, 0) };
            output.line(format_args!("info depth 0 {}", spell_score(score)));
            return Vec::new();
        }
        let timer = Timer::new(signals, limits.budget(position.turn(), self.options.overhead));
        let known = |mv: Move, score: i32, source: &str| {
            output
                .line(format_args!("info depth 1 {} pv {mv} string {source}", spell_score(score)));
            vec![mv]
        };

        let mut moves = allowed_moves(position, limits, output);
        if let Some(mv) = self.book.winning_move(game, &moves) {
            return known(mv, KNOWN_WIN, "proof");
        }
        if let Some((mv, score)) = self.endgames.choose(game, &moves, timer) {
            return known(mv, score, "tables");
        }
        self.endgames.keep_best_results(position, &mut moves);
        self.book.drop_losing_moves(position, &mut moves);
        self.book.faults().for_each(|fault| output.warn(fault));
        if timer.budget.is_some() {
            // Only a clock saves the time. Otherwise it goes into the tree for the next move.
            if moves.len() == 1 && limits.time != [None; 2] {
                return moves;
            }
            if let Some(mv) = self.book.opening_move(position, &moves) {
                return known(mv, 0, "opening");
            }
        }

        let Player { options, book, endgames, cache, delegate, .. } = self;
        let mut thinker =
            Thinker { game, limits, timer, threads: options.threads, endgames, listener: output };
        let mut won = None;
        if let Some(engine) = delegate {
            let mut ask = || engine.choose(game, &moves, limits, signals, options.overhead, output);
            // A limit of depth or nodes asks for the same move every time.
            let (answer, own) =
                match options.solver && (timer.budget.is_some() || !limits.is_bounded()) {
                    true => thinker.think_beside(cache, &moves, ask),
                    false => (ask(), None),
                };
            let losing =
                own.as_ref().map(|own| &own.losing).filter(|losing| losing.len() < moves.len());
            let loses = answer
                .as_ref()
                .is_ok_and(|line| losing.is_some_and(|losing| losing.contains(&line[0])));
            won = own.filter(|own| own.wins);
            match answer {
                Ok(_) if won.is_some() => {}
                Ok(line) if loses => output.note(format_args!("{} loses by force", line[0])),
                Ok(line) if moves.contains(&line[0]) => return line,
                // Some engines know no `searchmoves`.
                Ok(line) => output.note(format_args!("the engine's {} is ruled out", line[0])),
                Err(fault) => {
                    report_delegate(options, &fault, output);
                    *delegate = None;
                }
            }
            thinker.timer = timer.for_the_rest(limits, position.turn(), options.overhead);
        }

        let was_silent = won.is_some();
        let thought = won.unwrap_or_else(|| thinker.think(cache, &moves));
        if was_silent || thought.wins && options.solver && timer.budget.is_some() {
            // The rest of the game then takes no thinking.
            book.set_found(if timer.expired() { None } else { thinker.proof(cache) });
            known(thought.line[0], KNOWN_WIN, "solver");
        }
        thought.line
    }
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

fn open_book(options: &Options, output: &Output) -> Book {
    if !options.own_book {
        return Book::default();
    }
    let mut stored = Vec::from_iter(Proof::repertoire_under(options.rules));
    if !options.proofs.as_os_str().is_empty() {
        let opened = Proof::open_each(&options.proofs, options.rules);
        if opened.is_empty() {
            output.note(format_args!("no proofs in {}", options.proofs.display()));
        }
        stored.extend(opened.into_iter().filter_map(|p| p.map_err(|e| output.note(e)).ok()));
    }
    Book::new(stored)
}

fn open_endgames<'a>(options: &Options, output: &'a Output) -> Endgames<'a> {
    Endgames::open(&options.tables, options.rules, bytes(options.table_mebibytes), output)
}

fn new_cache(options: &Options, output: &Output) -> Cache {
    Cache::new(bytes(options.hash_mebibytes)).unwrap_or_else(|_| {
        output.note(format_args!("no room for a Hash of {} MiB; using 1", options.hash_mebibytes));
        Cache::new(bytes(1)).expect("a process has room for a mebibyte")
    })
}

fn start_delegate(options: &Options, output: &Output) -> Option<Delegate> {
    if options.engine.as_os_str().is_empty() {
        return None;
    }
    Delegate::start(options, output).inspect_err(|e| report_delegate(options, e, output)).ok()
}

fn report_delegate(options: &Options, fault: &str, output: &Output) {
    let engine = options.engine.display();
    output.note(format_args!("engine {engine} {fault}; antitb's own search takes over"));
}
