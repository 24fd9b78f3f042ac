// The server's answers. It alone knows the rules of the game.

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
 * @property {number | null} proof The size of the proof that follows it, which is partial if the result is unknown.
 */

/**
 * @typedef {object} Position Its values are for the side to move.
 * @property {string} fen
 * @property {string} material
 * @property {string} rules
 * @property {"no-men" | "stalemate" | "insufficient" | null} ending
 * @property {Result} result
 * @property {number | null} dtz
 * @property {number | null} dtw
 * @property {boolean} proved Whether the result comes from a proof.
 * @property {string | null} missing A table that would tell more.
 * @property {Move[]} moves Best first.
 */

/** @typedef {{square: string, fen: string, result: Result, dtz: number | null}} Placement */

/**
 * @typedef {object} SideStats
 * @property {Record<string, number>} counts By result.
 * @property {[number, number][]} distances Pairs of dtz and count.
 * @property {{fen: string, dtz: number, cursed: boolean} | null} longest_win
 * @property {{fen: string | null, dtz: number} | null} longest_real_win Within the fifty-move rule.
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

/**
 * @param {string} route
 * @param {Record<string, string>} query
 * @param {AbortSignal} signal
 */
async function get(route, query, signal) {
  const response = await fetch(`explorer/${route}?${new URLSearchParams(query)}`, { signal }).catch(() => {
    throw new Error("The server does not answer. Is antitb serve still running?");
  });
  if (!response.ok) throw new Error((await response.text()) || response.statusText);
  return response.json();
}

/** @type {(fen: string, signal: AbortSignal) => Promise<Position>} */
export const getPosition = (fen, signal) => get("position", { fen }, signal);

/** @type {(fen: string, square: string, signal: AbortSignal) => Promise<Placement[]>} */
export const getMap = (fen, square, signal) => get("map", { fen, square }, signal);

/** @type {(signal: AbortSignal) => Promise<string[]>} */
export const getTables = (signal) => get("tables", {}, signal);

/** @type {(material: string, signal: AbortSignal) => Promise<Stats>} */
export const getStats = (material, signal) => get("stats", { material }, signal);

/** @type {(material: string, signal: AbortSignal) => Promise<string | null>} */
export const getExercise = (material, signal) => get("exercise", material ? { material } : {}, signal);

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
