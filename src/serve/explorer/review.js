// The review of a game: marks and better lines in its tree, a plot of its score, and exercises.

import { address, keep } from "./address.js";
import { getPuzzle, getReview, latestOnly } from "./api.js";
import { Problem, actions, busy, button, fill, html, link, messageOf, svg } from "./dom.js";
import { spellMistakes } from "./drill.js";
import { turnOf } from "./fen.js";
import { toneOf } from "./notation.js";
import { solve } from "./puzzles.js";
import { endOf, extend, gameTo, historyOf, markOf, nameOf, setMark } from "./tree.js";
import { counted } from "./words.js";

/** @typedef {import("./api.js").Review} Review */
/** @typedef {import("./api.js").Puzzle} Puzzle */
/** @typedef {import("./tree.js").Step} Step */

const SIDES = /** @type {const} */ (["White", "Black"]);
/** What a review has said of a move. The second group is there if it was a mistake. */
const REMARK = /(proved: (?:White wins|Black wins|a draw)|estimate: \d+% for \w+)(; \S+ \S+ (?:wins|draws|holds|looks better \([^)]*\)))?/;

/** @type {(step: Step, ply: import("./api.js").Ply) => void} It replaces what an earlier review has written. */
function annotate(step, { mark, remark, mistake }) {
  if (mistake || step.comment.match(REMARK)?.[2]) setMark(step, mark);
  step.comment = `${step.comment.replace(REMARK, "").trim()} ${remark ?? ""}`.trim();
  if (mistake && step.parent) extend(step.parent, mistake.line);
}

export class GameReview {
  element = html("div", { class: "details review" });
  #request;
  #visit;
  #onChange;
  /** @type {Step[]} The start of the game, and the step of each ply. */
  #steps = [];
  #cursor = svg("line", { class: "cursor", y1: 0, y2: "100%" });
  #puzzles = actions();

  /**
   * @param {(step: Step) => unknown} visit
   * @param {() => unknown} onChange Told when the tree has got its marks and lines.
   * @param {AbortSignal} page
   */
  constructor(visit, onChange, page) {
    this.#visit = visit;
    this.#onChange = onChange;
    this.#request = latestOnly(page);
  }

  clear() {
    this.#request();
    this.#steps = [];
    fill(this.element);
    keep({ review: null });
  }

  /** @type {(start: Step, source: string | null) => Promise<void>} Its main line is reviewed. `source` is the game's link. */
  async start(start, source) {
    this.clear();
    const [signal, end, problem] = [this.#request(), endOf(start), new Problem()];
    const [game, steps] = [gameTo(end), historyOf(end)];
    fill(this.element, actions(html("p", { role: "status" }, busy("Reviewing the game")), button("Cancel", () => this.clear())));
    this.element.scrollIntoView({ block: "nearest" });
    try {
      const review = await getReview(game, signal);
      keep({ review: { game, review, source } });
      review.plies.forEach((ply, i) => annotate(steps[i + 1], ply));
      this.#take(steps, review);
      this.#findPuzzles({ game, review, source }, signal);
    } catch (error) {
      if (signal.aborted) return;
      fill(this.element, problem.element);
      problem.show(error);
    }
  }

  /** @param {Step} start The browser keeps a review across a reload or a visit to another page. */
  restore(start) {
    const kept = history.state?.review;
    const steps = historyOf(endOf(start)).slice(0, kept?.review.plies.length + 1);
    if (!kept || JSON.stringify(gameTo(steps[steps.length - 1])) !== JSON.stringify(kept.game)) return;
    this.#take(steps, kept.review);
    if (kept.puzzles) this.#offer(kept.puzzles);
    else this.#findPuzzles(kept, this.#request());
  }

  /** @param {Step} step */
  point(step) {
    const ply = this.#steps.indexOf(step);
    for (const end of ["x1", "x2"]) this.#cursor.setAttribute(end, ply < 0 ? "-100%" : this.#across(ply));
  }

  #across = (/** @type {number} */ ply) => `${(100 * ply) / Math.max(this.#steps.length - 1, 1)}%`;

  /** @type {(steps: Step[], review: Review) => void} */
  #take(steps, review) {
    this.#steps = steps;
    const turns = review.plies.flatMap(({ remark }, i) => (remark === null ? []
      : button(nameOf(steps[i + 1]) + markOf(steps[i + 1]), () => this.#visit(steps[i + 1]), { class: toneOf(steps[i + 1]), title: remark })));
    const drills = SIDES.map((side) => {
      const mistakes = spellMistakes(review, (ply) => turnOf(steps[ply].fen) === side);
      const target = address({ drill: true, ...gameTo(steps[steps.length - 1]), mistakes: mistakes.join(" ") });
      return mistakes.length > 0 && link(`Replay ${side}’s ${counted(mistakes.length, "mistake")}`, target, "primary");
    });
    fill(this.#puzzles);
    fill(this.element,
      html("h2", {}, steps[0].parent ? `Review from ${nameOf(steps[0])}, where the clock was set` : "Review", html("small", {}, "White’s points; estimates are dashed")),
      this.#drawPlot(steps, review),
      html("div", { class: "turns", role: "group", "aria-label": "Turning points" }, ...turns),
      drills.some(Boolean) ? actions(...drills) : html("p", { class: "note" }, "No mistake was found."),
      this.#puzzles);
    this.#onChange();
  }

  /** @type {(kept: {game: import("./api.js").Game, review: Review, source?: string | null}, signal: AbortSignal) => Promise<void>} */
  async #findPuzzles(kept, signal) {
    /** @type {Puzzle[]} */
    const puzzles = [];
    const { game, review: { plies }, source = null } = kept;
    try {
      for (const [i, { mistake }] of plies.entries()) {
        if (!mistake?.misses_win) continue;
        this.#offer(puzzles, html("p", { role: "status" }, busy("Looking for puzzles")));
        const fen = plies[i - 1]?.fen ?? game.fen;
        const { solution } = await getPuzzle({ fen, moves: mistake.line.map((move) => move.uci).join(" ") }, signal);
        if (solution) puzzles.push({ fen, moves: solution, link: source });
      }
      keep({ review: { ...kept, puzzles } });
      this.#offer(puzzles);
    } catch (error) {
      if (!signal.aborted) this.#offer(puzzles, html("p", { class: "problem" }, `No more puzzles. ${messageOf(error)}`));
    }
  }

  /** @type {(puzzles: Puzzle[], ...more: Node[]) => void} */
  #offer(puzzles, ...more) {
    fill(this.#puzzles, ...SIDES.map((side) => {
      const own = puzzles.filter(({ fen }) => turnOf(fen) === side);
      return own.length > 0 && button(`Solve ${side}’s ${counted(own.length, "puzzle")}`, () => solve(own));
    }), ...more);
  }

  /** @type {(steps: Step[], review: Review) => Node} */
  #drawPlot(steps, { start, plies }) {
    const standings = [start, ...plies];
    const down = (/** @type {number} */ ply) => `${100 * (1 - standings[ply].score)}%`;
    const lines = plies.map(({ outcome }, i) => svg("line", {
      class: outcome && standings[i].outcome ? "proved" : "guessed",
      x1: this.#across(i), y1: down(i), x2: this.#across(i + 1), y2: down(i + 1),
    }));
    const dots = plies.map(({ remark, mistake }, i) => remark !== null
      && svg("circle", { class: mistake ? "loss" : "neutral", cx: this.#across(i + 1), cy: down(i + 1), r: 5 }));
    const plot = svg("svg", { role: "img", "aria-label": "White’s points after each move" }, this.#cursor, ...lines, ...dots);
    const click = (/** @type {Event} */ event) => {
      const { left, width } = plot.getBoundingClientRect();
      const share = (/** @type {MouseEvent} */ (event).clientX - left) / width;
      this.#visit(steps[Math.round(Math.min(Math.max(share, 0), 1) * plies.length)]);
    };
    return html("div", { class: "score", click }, plot);
  }
}
