// The review of a game: a plot of its score, and its turning points.

import { address, keep } from "./address.js";
import { getReview, latestOnly } from "./api.js";
import { Problem, actions, busy, button, fill, html, link, svg } from "./dom.js";
import { spellMistakes } from "./drill.js";
import { turnOf } from "./fen.js";
import { endOf, gameTo, historyOf, nameOf } from "./tree.js";
import { counted } from "./words.js";

/** @typedef {import("./api.js").Review} Review */
/** @typedef {import("./tree.js").Step} Step */

export class GameReview {
  element = html("div", { class: "details review" });
  #request;
  #visit;
  #onChange;
  /** @type {Step[]} The start of the game, and the step of each ply. */
  #steps = [];
  /** @type {Review | null} */
  #review = null;
  #cursor = svg("line", { class: "cursor", y1: 0, y2: "100%" });

  /**
   * @param {(step: Step) => unknown} visit
   * @param {() => unknown} onChange Told when the moves have got their marks.
   * @param {AbortSignal} page
   */
  constructor(visit, onChange, page) {
    this.#visit = visit;
    this.#onChange = onChange;
    this.#request = latestOnly(page);
  }

  clear() {
    this.#request();
    [this.#steps, this.#review] = [[], null];
    fill(this.element);
    keep({ review: null });
  }

  /** @param {Step} start Its main line is reviewed. */
  async start(start) {
    this.clear();
    const [signal, end, problem] = [this.#request(), endOf(start), new Problem()];
    const game = gameTo(end);
    fill(this.element, actions(html("p", { role: "status" }, busy("Reviewing the game")), button("Cancel", () => this.clear())));
    this.element.scrollIntoView({ block: "nearest" });
    try {
      const review = await getReview(game, signal);
      keep({ review: { game, review } });
      this.#take(historyOf(end), review);
    } catch (error) {
      if (signal.aborted) return;
      fill(this.element, problem.element);
      problem.show(error);
    }
  }

  /** @param {Step} start The browser keeps a review across a reload or a visit to another page. */
  restore(start) {
    const { game, review } = history.state?.review ?? {};
    const steps = historyOf(endOf(start)).slice(0, review?.plies.length + 1);
    if (review && JSON.stringify(gameTo(steps[steps.length - 1])) === JSON.stringify(game)) this.#take(steps, review);
  }

  markOf = (/** @type {Step} */ step) => this.#review?.plies[this.#steps.indexOf(step) - 1]?.mark ?? "";

  /** @param {Step} step */
  point(step) {
    const ply = this.#steps.indexOf(step);
    for (const end of ["x1", "x2"]) this.#cursor.setAttribute(end, ply < 0 ? "-100%" : this.#across(ply));
  }

  #across = (/** @type {number} */ ply) => `${(100 * ply) / Math.max(this.#steps.length - 1, 1)}%`;

  /** @type {(steps: Step[], review: Review) => void} */
  #take(steps, review) {
    [this.#steps, this.#review] = [steps, review];
    const turns = review.plies.flatMap(({ remark, mark }, i) => (remark === null ? [] : html("li", {},
      button(nameOf(steps[i + 1]) + mark, () => this.#visit(steps[i + 1])), html("span", {}, remark))));
    const drills = /** @type {const} */ (["White", "Black"]).map((side) => {
      const mistakes = spellMistakes(review, (ply) => turnOf(steps[ply].fen) === side);
      const target = address({ drill: true, ...gameTo(steps[steps.length - 1]), mistakes: mistakes.join(" ") });
      return mistakes.length > 0 && link(`Replay ${side}’s ${counted(mistakes.length, "mistake")}`, target, "primary");
    });
    fill(this.element,
      html("h2", {}, steps[0].parent ? `Review from ${nameOf(steps[0])}, where the clock was set` : "Review", html("small", {}, "White’s points; estimates are dashed")),
      this.#drawPlot(steps, review),
      drills.some(Boolean) ? actions(...drills) : html("p", { class: "note" }, "No mistake was found."),
      html("ul", { class: "turns", "aria-label": "Turning points" }, ...turns));
    this.#onChange();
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
