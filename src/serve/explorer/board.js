// A board that draws men and reports presses and drags. It knows no rules.

import { address } from "./address.js";
import { button, fill, html, svg } from "./dom.js";
import { SQUARES, boardOf, menOf, sideOf } from "./fen.js";
import { manName, percent } from "./words.js";

/**
 * @typedef {object} Picture
 * @property {import("./fen.js").Men} men
 * @property {(from: string) => string[]} [targets] Where the man on a square may go.
 * @property {boolean} [free] Men may be put anywhere, so no targets are drawn.
 * @property {string} [last] The move to highlight, in UCI notation.
 * @property {string[]} [forced] The squares of men that can capture.
 * @property {Map<string, {tone: string, text: string, title: string}>} [marks]
 */

/** A pointer that moves less is pressing, and not dragging. */
const DRAG_PIXELS = 6;

/** @param {string} man A FEN letter. */
export function drawMan(man) {
  const attributes = { class: `man ${sideOf(man).toLowerCase()}`, "aria-hidden": "true" };
  return svg("svg", attributes, svg("use", { href: `#man-${man.toLowerCase()}` }));
}

/** @type {(square: string) => string} */
const shade = (square) => ((square.charCodeAt(0) + Number(square[1])) % 2 ? "light" : "dark");

/** @type {(fen: string, ...caption: string[]) => Node} A diagram that leads to its position. */
export function drawExample(fen, ...caption) {
  const men = menOf(fen);
  const cells = SQUARES.map((square) => {
    const man = men.get(square);
    return html("span", { class: `square ${shade(square)}` }, man ? drawMan(man) : null);
  });
  const label = [...men].map(([square, man]) => `${manName(man)} ${square}`).join(", ");
  const diagram = html("span", { class: "squares", role: "img", "aria-label": label }, ...cells);
  return html("a", { href: address({ fen }) }, diagram, ...caption.map((row) => html("span", {}, row)));
}

export class Board {
  /** @type {(from: string, to: string) => unknown} */
  onMove = () => undefined;
  /** @type {(square: string) => boolean} Sees each press first, and returns true to use it up. */
  onPress = () => false;
  /** @type {(from: string) => unknown} */
  onDropOutside = () => undefined;

  #squares = html("div", { class: "squares" });
  #arrow = svg("svg", { class: "arrow", viewBox: "0 0 8 8", "aria-hidden": "true" });
  #dialog = html("div", { class: "promotion", hidden: true });
  #bar = html("div", { class: "bar", role: "meter", "aria-label": "White’s points", "aria-valuemin": 0, "aria-valuemax": 1, hidden: true });
  element = html("div", { class: "board" }, this.#squares, this.#arrow, this.#dialog, this.#bar);

  #cells = new Map(SQUARES.map((square) => [square, this.#createCell(square)]));
  /** @type {Picture} */
  #picture = { men: new Map() };
  /** The men that were shown last, as in a FEN. */
  #placement = "";
  #flipped = false;
  #selected = "";
  #pointedAt = "";
  #lastPressed = "";
  /** @type {{from: string, x: number, y: number} | null} */
  #drag = null;
  /** Whether the pointer has dragged a man since it went down. */
  #hasDragged = false;

  constructor() {
    this.#squares.addEventListener("pointermove", (event) => this.#follow(event));
    this.#squares.addEventListener("pointerup", (event) => this.#drop(event));
    this.#squares.addEventListener("pointercancel", () => {
      this.#letGo();
      this.#draw();
    });
    this.#dialog.addEventListener("click", () => this.#closeDialog());
    this.#dialog.addEventListener("keydown", (event) => event.key === "Escape" && this.#closeDialog());
    this.face("White");
  }

  /** @param {import("./fen.js").Side} side The side at the bottom. */
  face(side) {
    this.#flipped = side === "Black";
    this.element.classList.toggle("flipped", this.#flipped);
    this.#closeDialog();
    const cells = [...this.#cells.values()];
    fill(this.#squares, ...(this.#flipped ? cells.reverse() : cells));
    this.point(this.#pointedAt);
  }

  get isFlipped() {
    return this.#flipped;
  }

  flip() {
    this.face(this.#flipped ? "White" : "Black");
  }

  /** @param {Picture} picture A move that the user has begun goes on, if it still can. */
  show(picture) {
    const [placement, held] = [boardOf(picture.men), this.#drag?.from ?? this.#selected];
    this.#picture = picture;
    if (placement !== this.#placement || this.#targets(held).length === 0) this.#letGo();
    if (placement !== this.#placement) this.#closeDialog();
    this.#placement = placement;
    this.element.classList.toggle("free", picture.free === true);
    this.#draw();
  }

  #letGo() {
    this.#selected = "";
    this.#drag = null;
  }

  /** @param {number | null} score White's points for the bar beside the board, if they are known or guessed. */
  weigh(score) {
    const text = score === null ? "Not known" : `${percent(score)} for White`;
    Object.assign(this.#bar, { hidden: false, title: text, ariaValueText: text, ariaValueNow: String(score ?? 0.5) });
    this.#bar.classList.toggle("blank", score === null);
    this.#bar.style.setProperty("--white", percent(score ?? 0.5));
  }

  /** @param {string} uci A move that is already shown as played. */
  slide(uci) {
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    const [[x0, y0], [x1, y1]] = [this.#place(uci.slice(0, 2)), this.#place(uci.slice(2, 4))];
    const translate = [`${100 * (x0 - x1)}% ${100 * (y0 - y1)}%`, "0 0"];
    this.#manOn(uci.slice(2, 4))?.animate({ translate, zIndex: [3, 3] }, { duration: 160, easing: "ease-out" });
  }

  /** @param {string} uci The move to draw as an arrow, a square to ring, or nothing. */
  point(uci) {
    this.#pointedAt = uci;
    fill(this.#arrow);
    if (uci.length === 2) {
      const [x, y] = this.#place(uci);
      this.#arrow.append(svg("circle", { cx: x + 0.5, cy: y + 0.5, r: 0.45 }));
    }
    if (uci.length < 4) return;
    const [[x0, y0], [x1, y1]] = [this.#place(uci.slice(0, 2)), this.#place(uci.slice(2, 4))];
    const length = Math.hypot(x1 - x0, y1 - y0) - 0.1;
    const degrees = (Math.atan2(y1 - y0, x1 - x0) * 180) / Math.PI;
    this.#arrow.append(svg("path", {
      d: `M.32 -.07H${length - 0.34}v-.15L${length} 0l-.34 .22v-.15H.32z`,
      transform: `translate(${x0 + 0.5} ${y0 + 0.5}) rotate(${degrees})`,
    }));
  }

  /**
   * Asks what a pawn becomes, with the choices in a column from its square.
   * @param {string} square
   * @param {string[]} men
   * @param {(man: string) => unknown} choose
   */
  offer(square, men, choose) {
    const choices = men.map((man) => button(drawMan(man), () => choose(man), { "aria-label": manName(man) }));
    const [file, rank] = this.#place(square);
    const column = html("div", { role: "dialog", "aria-label": "Promote to", class: rank === 0 ? "" : "upward" }, ...choices);
    column.style.left = `${12.5 * file}%`;
    fill(this.#dialog, column);
    this.#dialog.hidden = false;
    choices[0].focus({ preventScroll: true });
  }

  #closeDialog() {
    if (this.#dialog.contains(document.activeElement)) this.#cells.get(this.#lastPressed)?.focus({ preventScroll: true });
    this.#dialog.hidden = true;
  }

  /** @param {string} square */
  #createCell(square) {
    const cell = html("button", { type: "button", "data-square": square, "data-file": square[0], "data-rank": square[1] });
    // A swipe makes no click, and so changes nothing. A click without a count comes from the keyboard.
    cell.addEventListener("click", (event) => (event.detail === 0 || !this.#hasDragged) && this.#press(square));
    cell.addEventListener("pointerdown", (event) => {
      // Where every man can be moved, a finger scrolls unless it is on the one that it has chosen.
      const scrolls = event.pointerType === "touch" && this.#picture.free && square !== this.#selected;
      const grips = event.button === 0 && !scrolls && this.#targets(square).length > 0;
      this.#drag = grips ? { from: square, x: event.clientX, y: event.clientY } : null;
      this.#hasDragged = false;
    });
    return cell;
  }

  /** @param {string} square */
  #place(square) {
    const index = this.#flipped ? 63 - SQUARES.indexOf(square) : SQUARES.indexOf(square);
    return [index % 8, Math.floor(index / 8)];
  }

  /** @param {string} square */
  #manOn(square) {
    return this.#cells.get(square)?.querySelector("svg");
  }

  /** @param {string} square */
  #targets(square) {
    return (this.#picture.men.has(square) && this.#picture.targets?.(square)) || [];
  }

  /** @param {string} square */
  #press(square) {
    const from = this.#selected;
    this.#lastPressed = square;
    if (this.onPress(square)) return;
    const moves = from !== square && this.#targets(from).includes(square);
    this.#selected = !moves && from !== square && this.#targets(square).length > 0 ? square : "";
    this.#draw();
    if (moves) this.onMove(from, square);
  }

  /** @param {PointerEvent} event */
  #follow(event) {
    const man = this.#drag && this.#manOn(this.#drag.from);
    if (!this.#drag || !man || event.buttons === 0) return;
    if (!this.#hasDragged) {
      if (Math.hypot(event.clientX - this.#drag.x, event.clientY - this.#drag.y) < DRAG_PIXELS) return;
      [this.#hasDragged, this.#selected] = [true, this.#drag.from];
      this.#squares.setPointerCapture(event.pointerId);
      this.#draw();
    }
    man.classList.add("dragged");
    man.style.translate = `${event.clientX - this.#drag.x}px ${event.clientY - this.#drag.y}px`;
  }

  /** @param {PointerEvent} event */
  #drop(event) {
    const from = this.#drag?.from;
    this.#drag = null;
    if (!from || !this.#hasDragged) return;
    const to = document.elementFromPoint(event.clientX, event.clientY)?.closest("button")?.dataset.square;
    if (to !== from) this.#selected = "";
    this.#draw();
    if (!to) this.onDropOutside(from);
    else if (to !== from && this.#targets(from).includes(to)) this.onMove(from, to);
  }

  #draw() {
    const { men, free, last, forced, marks } = this.#picture;
    const targets = this.#targets(this.#selected);
    for (const [square, cell] of this.#cells) {
      const [man, mark] = [men.get(square), marks?.get(square)];
      const movable = this.#targets(square).length > 0;
      const states = {
        movable,
        selected: square === this.#selected,
        target: !free && targets.includes(square),
        last: last?.includes(square),
        forced: forced?.includes(square),
      };
      const classes = Object.entries(states).flatMap(([name, holds]) => (holds ? name : []));
      cell.className = ["square", shade(square), ...classes].join(" ");
      cell.tabIndex = free || movable || states.target || mark ? 0 : -1;
      cell.title = mark?.title ?? "";
      cell.ariaLabel = [square, man && manName(man), mark?.title].filter(Boolean).join(", ");
      // A man that stays is kept, or a touch that began on it would lose its target.
      const drawn = cell.dataset.man === man ? this.#manOn(square) : null;
      drawn?.classList.remove("dragged");
      drawn?.style.removeProperty("translate");
      cell.dataset.man = man ?? "";
      if (!drawn) fill(cell, man ? drawMan(man) : null);
      cell.querySelector(".mark")?.remove();
      if (mark) cell.prepend(html("span", { class: `mark ${mark.tone}` }, mark.text));
    }
  }
}
