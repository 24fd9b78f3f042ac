// The server's answers. It alone knows the rules of the game.

import { NO_ANSWER, send } from "./connection.js";

/** @typedef {"win" | "cursed-win" | "draw" | "blessed-loss" | "loss" | "unknown"} Result */

/**
 * @typedef {object} Move Its values are for the side that plays it.
 * @property {string} uci
 * @property {string} san
 * @property {string} fen The position after it.
 * @property {boolean} capture
 * @property {boolean} zeroing
 * @property {boolean} last Whether it ends the game.
 * @property {Result} result
 * @property {number | null} dtz
 * @property {number | null} dtw The plies to the end of the game, whatever the clock.
 * @property {boolean} by_book Whether its result comes from a book's proved line.
 * @property {boolean} book_move Whether a book plays it. Its line is open if the result is unknown.
 * @property {number | null} book_size How hard a defence it is, if a book has an answer to it.
 * @property {number | null} proof The size of the proof that follows it, which is partial if the result is unknown.
 * @property {Result} published What others have proved, where the result is unknown.
 * @property {number | null} published_size
 */

/**
 * @typedef {object} Position Its values are for the side to move.
 * @property {string} fen
 * @property {string} material
 * @property {string} rules
 * @property {"no-men" | "stalemate" | "insufficient" | "repetition" | "fifty-moves" | null} ending
 * @property {number} plies_after_draw Those played since a rule drew the game.
 * @property {Result} result
 * @property {number | null} dtz
 * @property {number | null} dtw
 * @property {boolean} proved Whether the result comes from a proof.
 * @property {boolean} by_book Whether it comes from a book's proved line.
 * @property {string | null} missing A table that would tell more.
 * @property {boolean} lacks_proof A part of the proofs that might tell more could not be fetched.
 * @property {Result} published
 * @property {string | null} known That in words.
 * @property {boolean} can_search Whether the server analyses and reviews for this user.
 * @property {string | null} why_no_search
 * @property {Move[]} moves Best first.
 */

/** @typedef {{fen: string, moves: string}} Game A start, and the moves from there in UCI notation. */
/** @typedef {{uci: string, san: string}} NamedMove */
/** @typedef {NamedMove & {fen: string}} LineMove With the position after it. */
/** @typedef {Record<string, LineMove[]>} Refutations For some moves in UCI notation, the best play after them. */
/** @typedef {Game & {link: string | null}} Puzzle Its moves are the solution, and its link is to the game that it comes from. */
/** @typedef {{outcome: "white" | "black" | "draw" | null, score: number}} Standing The outcome is proved, and the score is White's. */
/** @typedef {Standing & {line: LineMove[], refutations: Refutations, plies: number | null, plies_exact: boolean, nodes: number, moves: (NamedMove & Standing)[]}} Analysis */
/** @typedef {Standing & {fen: string, mistake: {line: LineMove[], misses_win: boolean} | null, mark: string, remark: string | null}} Ply */
/** @typedef {{start: Standing, plies: Ply[]}} Review */

/**
 * @typedef {object} ReadGame
 * @property {((LineMove & {parent: number, nags: number[], preface: string, comment: string}) | null)[]} nodes The first is the start. One of several games that cannot be read has none.
 * @property {[name: string, value: string][]} tags
 * @property {Puzzle[]} puzzles Those of all games of the text.
 * @property {(string | null)[]} titles One for each game of the text.
 * @property {string | null} problem What could not be read.
 */

/** @typedef {{result: Result, dtz: number | null, dtw: number | null}} Value */
/** @typedef {Value & {square: string, fen: string}} Placement */
/** @typedef {{fen: string, white: Value, black: Value}} Zugzwang With its value for each side to move. */
/** @typedef {{command: string, can_build: boolean, tables: number, seconds: number, memory_bytes: number, disk_bytes: number}} Cost */

/**
 * @typedef {object} SideStats
 * @property {Record<string, number>} counts By result.
 * @property {[number, number][]} distances Pairs of dtz and count.
 * @property {{fen: string, dtz: number, cursed: boolean} | null} longest_win
 * @property {{fen: string | null, dtz: number} | null} longest_real_win Within the fifty-move rule.
 * @property {{fen: string, dtw: number, cursed: boolean | null} | null} deepest_win
 */

/**
 * @typedef {object} Stats
 * @property {string} material
 * @property {number} bytes
 * @property {SideStats} white
 * @property {SideStats} black
 * @property {number} zugzwangs
 * @property {string[]} zugzwang_examples
 */

/** The server lacks a table. */
export class Missing extends Error {}

/**
 * @param {string} route
 * @param {Record<string, string>} query What is empty is left out.
 * @param {import("./connection.js").Sending} sending
 */
async function request(route, query, sending) {
  const given = new URLSearchParams(Object.entries(query).filter(([, value]) => value));
  const response = await send(route, given, sending).catch(() => {
    throw new Error(NO_ANSWER);
  });
  if (response.ok) return response;
  throw new (response.status === 404 ? Missing : Error)((await response.text()) || response.statusText);
}

/**
 * @param {string} route
 * @param {Record<string, string>} query
 * @param {AbortSignal} signal
 * @param {string | Blob} [body]
 */
async function get(route, query, signal, body) {
  const answer = await (await request(route, query, { signal, body })).json();
  signal.throwIfAborted();
  return answer;
}

/**
 * Waits for work that takes seconds. The signal stops it on the server too.
 * @template T
 * @param {string} route
 * @param {Record<string, string>} query
 * @param {AbortSignal} signal
 * @param {(progress: T) => unknown} [hear]
 * @param {string} [body]
 * @returns {Promise<T>}
 */
async function job(route, query, signal, hear, body) {
  const reader = (await request(route, query, { signal, body, isJob: true })).body?.pipeThrough(new TextDecoderStream()).getReader();
  for (let unread = ""; ;) {
    const piece = await reader?.read().catch(() => undefined);
    signal.throwIfAborted();
    if (!piece?.value && !unread) throw new Error(NO_ANSWER);
    const rows = (unread + (piece?.value ?? "\n")).split("\n");
    unread = rows.pop() ?? "";
    const news = JSON.parse(rows.findLast(Boolean) ?? "{}");
    if (news.error) throw new Error(news.error);
    if (news.answer) return news.answer;
    if (news.progress) hear?.(news.progress);
  }
}

/** @type {(game: Game, signal: AbortSignal) => Promise<Position>} */
export const getPosition = (game, signal) => get("position", game, signal);

/** @type {(text: string | Blob, where: {fen?: string, game?: string}, signal: AbortSignal) => Promise<ReadGame>} */
export const readGame = (text, where, signal) => get("game", where, signal, text);

/** @type {(game: Game, signal: AbortSignal, hear?: (progress: Analysis) => unknown) => Promise<Analysis>} */
export const getAnalysis = (game, signal, hear) => job("analysis", game, signal, hear);

/** @type {(attempt: Game & {move: string, better: string, won: string}, signal: AbortSignal) => Promise<Standing & {mark: string}>} */
export const getAttempt = (attempt, signal) => job("attempt", attempt, signal);

/** @type {(game: Game, signal: AbortSignal) => Promise<Review>} */
export const getReview = (game, signal) => job("review", game, signal);

/** @type {(game: Game, signal: AbortSignal) => Promise<{best: LineMove[], refutations: Refutations}>} */
export const getLines = (game, signal) => get("lines", game, signal);

/** @type {(win: Game, signal: AbortSignal) => Promise<{solution: string | null}>} */
export const getPuzzle = (win, signal) => job("puzzle", win, signal);

/** @type {(material: string, signal: AbortSignal) => Promise<Record<string, number>[]>} For each side to move, by result. */
export const getQuietCounts = (material, signal) => job("quiet", { material }, signal);

/** @type {(fen: string, square: string, signal: AbortSignal) => Promise<Placement[]>} */
export const getMap = (fen, square, signal) => get("map", { fen, square }, signal);

/** @type {(signal: AbortSignal) => Promise<string[]>} */
export const getTables = (signal) => get("tables", {}, signal);

/** @type {(material: string, signal: AbortSignal) => Promise<Stats>} */
export const getStats = (material, signal) => get("stats", { material }, signal);

/** @type {(material: string, signal: AbortSignal) => Promise<Cost>} */
export const getCost = (material, signal) => get("cost", { material }, signal);

/** @type {(hear: (progress: {done: number}) => unknown) => Promise<unknown>} Those of up to four men. */
export const buildTables = (hear) => job("build", {}, new AbortController().signal, hear, "");

/** @type {(material: string, from: number, signal: AbortSignal) => Promise<{zugzwangs: Zugzwang[], has_more: boolean}>} */
export const getZugzwangs = (material, from, signal) => job("zugzwangs", { material, from: String(from) }, signal);

/** @type {(wanted: {material: string, side: string, level: string}, signal: AbortSignal) => Promise<string | null>} */
export const getExercise = (wanted, signal) => get("exercise", wanted, signal);

/**
 * Hands out signals, each of which cancels the one before, so that a late answer never shows.
 * @param {AbortSignal} page
 */
export function latestOnly(page) {
  let current = new AbortController();
  page.addEventListener("abort", () => current.abort());
  return () => {
    current.abort();
    current = new AbortController();
    if (page.aborted) current.abort();
    return current.signal;
  };
}
