// The verdict on a position and its list of moves: first from tables and proofs, then from a search.

import { describeAnalysis, lineOf, withAnalysis } from "./analysis.js";
import { getAnalysis, getLines } from "./api.js";
import { busy, button, fill, html, messageOf, paragraph, verdict } from "./dom.js";
import { turnOf } from "./fen.js";
import { drawCommand } from "./missing.js";
import { drawMoves, updateMoves } from "./moves.js";
import { drawLine } from "./notation.js";
import { describe, opposite } from "./words.js";

/** @typedef {import("./api.js").Move} Move */
/** @typedef {import("./api.js").Position} Position */
/** @typedef {import("./api.js").LineMove} LineMove */

export class Judgement {
  /** @type {(move: Move) => unknown} */
  onPlay = () => undefined;
  /** @type {(line: LineMove[], plies: number) => unknown} Told to add a line, and to go so far into it. */
  onAddLine = () => undefined;
  /** @type {(score: number | null) => unknown} Told White's points. */
  onScore = () => undefined;
  /** @type {(uci: string) => unknown} Told which move to draw as an arrow. */
  onPoint = () => undefined;

  summary = html("div", { class: "summary", "aria-live": "polite" });
  choices = html("div", { class: "details choices" });
  /** @type {Position | null} */
  #position = null;
  #pointedAt = "";
  /** @type {import("./api.js").Refutations} */
  #refutations = {};

  /** Takes down the last verdict. */
  wait() {
    [this.#position, this.#refutations] = [null, {}];
    this.summary.ariaBusy = "true";
    fill(this.summary, verdict("unknown", busy("Looking it up")));
    fill(this.choices);
  }

  /** @type {(headline: string, error: unknown, ...more: Node[]) => void} */
  fail(headline, error, ...more) {
    this.summary.ariaBusy = null;
    this.onScore(null);
    fill(this.summary, verdict("unknown", headline, messageOf(error), ...more));
  }

  /** @type {(position: Position, game: import("./api.js").Game, signal: AbortSignal) => void} The lines follow a moment later. */
  show(position, game, signal) {
    const [headline, ...explanation] = describe(position);
    const hasLine = position.result !== "unknown" && !position.ending;
    const expected = html("div", { class: "played-out expected", "aria-live": "off" });
    fill(this.summary, verdict("neutral", headline, ...explanation, hasLine && expected, position.missing && drawCommand(position.missing, signal)));
    this.summary.ariaBusy = null;
    this.#take(position);
    this.#drawMoves(position);
    if (position.ending || position.moves.every((move) => move.result === "unknown")) return;
    getLines(game, signal).then(({ best, refutations }) => {
      this.#drawLine(expected, position.fen, best);
      this.#refute(refutations);
    }, (error) => fill(expected, `No lines. ${messageOf(error)}`));
  }

  /** @type {(element: Element, fen: string, line: LineMove[], before?: LineMove[]) => void} */
  #drawLine(element, fen, line, before = []) {
    const play = (/** @type {LineMove[]} */ moves) => this.onAddLine([...before, ...line], before.length + moves.length);
    const moves = drawLine(fen, line, play);
    // A line that stays is kept, or a press that began on it would be lost.
    if (moves.map((move) => move.textContent).join("") !== element.textContent) fill(element, ...moves);
  }

  /** @param {import("./api.js").Refutations} more */
  #refute(more = {}) {
    for (const [uci, line] of Object.entries(more)) if (line.length > 0) this.#refutations[uci] = line;
    for (const move of this.#position?.moves ?? []) {
      const place = this.choices.querySelector(`[data-after=${move.uci}]`);
      if (place) this.#drawLine(place, move.fen, this.#refutations[move.uci] ?? [], [move]);
    }
  }

  /** The move that keeps a proved result, or leads to proofs, or is a book's, or else the one that the search expects. */
  bestMove() {
    if (!this.#position || this.#position.ending) return undefined;
    const { result, moves } = this.#position;
    const keeping = moves.filter((move) => move.result === result);
    return result === "unknown" ? keeping.find((move) => move.proof !== null || move.book_move) ?? keeping.find((move) => "points" in move) : keeping[0];
  }

  /**
   * Searches the position that is shown. It gives way to the caller at the first news.
   * @type {(position: Position, game: import("./api.js").Game, signal: AbortSignal) => Promise<void>}
   */
  search(position, game, signal) {
    const [headline, ...explanation] = describe(position);
    const [title, sign] = [html("span", {}, headline), busy("")];
    const [effort, expected] = [html("p", {}, "Analysing…"), html("div", { class: "played-out expected" })];
    /** @type {LineMove[]} */
    let line = [];
    const add = button("Add this line", () => this.onAddLine(line, 1), { hidden: true });
    const known = html("div", { class: "details" }, ...(position.missing ? [`${headline}.`] : explanation).map(paragraph),
      this.summary.querySelector(".missing"));
    const box = verdict("estimate", title, effort, expected, add, known);
    title.after(sign);
    fill(this.summary, box);
    this.summary.ariaBusy = "true";

    const update = (/** @type {import("./api.js").Analysis} */ analysis) => {
      const [[found, how], searched] = [describeAnalysis(position.fen, analysis), withAnalysis(position, analysis)];
      const isPublished = position.published !== "unknown" && !analysis.outcome;
      line = lineOf(analysis);
      fill(title, isPublished ? headline : found);
      fill(effort, isPublished ? `${found}. ${how}` : how);
      this.#drawLine(expected, position.fen, line);
      add.hidden = line.length === 0;
      known.hidden = analysis.outcome !== null && !position.missing;
      box.classList.toggle("estimate", !analysis.outcome);
      this.#take(searched, analysis.score);
      this.#refute(analysis.refutations);
      updateMoves(this.choices, searched.moves);
      return searched;
    };
    return new Promise((heard) => {
      getAnalysis(game, signal, (analysis) => heard(void update(analysis)))
        .then((analysis) => this.#drawMoves(update(analysis)), (error) => fill(effort, `No analysis. ${messageOf(error)}`))
        .finally(() => {
          sign.parentNode?.removeChild(sign);
          if (!signal.aborted) this.summary.ariaBusy = null;
          heard();
        });
    });
  }

  /** @type {(position: Position, estimate?: number | null) => void} */
  #take(position, estimate = null) {
    this.#position = position;
    // Green and red are kept for the mover's choices; the verdict shows the winner's colour.
    const forWhite = turnOf(position.fen) === "White" ? position.result : opposite(position.result);
    const winner = { win: "white", loss: "black", unknown: "" }[String(forWhite)] ?? "draw";
    this.summary.firstElementChild?.setAttribute("data-winner", winner);
    this.onScore({ white: 1, black: 0, draw: 0.5 }[winner] ?? estimate);
    this.#point(this.#pointedAt);
  }

  /** @param {string} uci */
  #point(uci) {
    this.#pointedAt = uci;
    this.onPoint(this.#position?.moves.find((move) => move.uci === uci)?.uci ?? this.bestMove()?.uci ?? "");
  }

  /** @param {Position} position */
  #drawMoves(position) {
    const { fen, moves, ending } = position;
    if (ending) return;
    fill(this.choices,
      moves[0]?.capture && html("p", { class: "note" }, `${turnOf(fen)} must capture.`),
      ...drawMoves(position, (move) => this.onPlay(move), (uci) => this.#point(uci)));
    this.#refute();
    this.#point("");
  }
}
