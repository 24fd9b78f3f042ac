// The verdict on a position and its list of moves: first from tables and proofs, then from a search.

import { describeAnalysis, describeLine, lineOf, withAnalysis } from "./analysis.js";
import { getAnalysis } from "./api.js";
import { busy, button, fill, html, messageOf, paragraph, verdict } from "./dom.js";
import { turnOf } from "./fen.js";
import { drawCommand } from "./missing.js";
import { drawMoves, updateMoves } from "./moves.js";
import { describe, opposite } from "./words.js";

/** @typedef {import("./api.js").Move} Move */
/** @typedef {import("./api.js").Position} Position */

export class Judgement {
  /** @type {(move: Move) => unknown} */
  onPlay = () => undefined;
  /** @type {(line: import("./api.js").NamedMove[]) => unknown} */
  onAddLine = () => undefined;
  /** @type {(uci: string) => unknown} Told which move to draw as an arrow. */
  onPoint = () => undefined;

  summary = html("div", { class: "summary", "aria-live": "polite" });
  choices = html("div", { class: "details choices" });
  /** @type {Position | null} */
  #position = null;
  #pointedAt = "";

  /** Takes down the last verdict. */
  wait() {
    this.#position = null;
    this.summary.ariaBusy = "true";
    fill(this.summary, verdict("unknown", busy("Looking it up")));
    fill(this.choices);
  }

  /** @type {(headline: string, error: unknown, ...more: Node[]) => void} */
  fail(headline, error, ...more) {
    this.summary.ariaBusy = null;
    fill(this.summary, verdict("unknown", headline, messageOf(error), ...more));
  }

  /** @type {(position: Position, signal: AbortSignal) => void} */
  show(position, signal) {
    const [headline, ...explanation] = describe(position);
    fill(this.summary, verdict("neutral", headline, ...explanation, position.missing && drawCommand(position.missing, signal)));
    this.summary.ariaBusy = null;
    this.#take(position);
    this.#drawMoves(position);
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
    const [effort, expected] = [html("p", {}, "Analysing…"), html("p", { class: "expected" })];
    /** @type {import("./api.js").NamedMove[]} */
    let line = [];
    const add = button("Add this line", () => this.onAddLine(line), { hidden: true });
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
      fill(expected, describeLine(position.fen, line));
      add.hidden = line.length === 0;
      known.hidden = analysis.outcome !== null && !position.missing;
      box.classList.toggle("estimate", !analysis.outcome);
      this.#take(searched);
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

  /** @param {Position} position */
  #take(position) {
    this.#position = position;
    // Green and red are kept for the mover's choices; the verdict shows the winner's colour.
    const forWhite = turnOf(position.fen) === "White" ? position.result : opposite(position.result);
    const winner = { win: "white", loss: "black", unknown: "" }[String(forWhite)] ?? "draw";
    this.summary.firstElementChild?.setAttribute("data-winner", winner);
    this.#point(this.#pointedAt);
  }

  /** @param {string} uci */
  #point(uci) {
    this.#pointedAt = uci;
    this.onPoint(this.#position?.moves.find((move) => move.uci === uci)?.uci ?? this.bestMove()?.uci ?? "");
  }

  /** @param {Position} position */
  #drawMoves({ fen, moves, ending }) {
    if (ending) return;
    fill(this.choices,
      moves[0]?.capture && html("p", { class: "note" }, `${turnOf(fen)} must capture.`),
      ...drawMoves(moves, (move) => this.onPlay(move), (uci) => this.#point(uci)));
    this.#point("");
  }
}
