// The page on which a position is set up.

import { getPosition, latestOnly } from "./api.js";
import { Board, drawMan } from "./board.js";
import { address, bindKeys, button, fill, html, messageOf, remember, verdict } from "./dom.js";
import { SQUARES, START, fenOf, menOf, turnOf } from "./fen.js";
import { stage } from "./play.js";
import { describe, manName } from "./words.js";

/** @type {import("./main.js").Page} */
export async function setup(root, query, page) {
  const board = new Board();
  const request = latestOnly(page);
  const [tools, summary] = [html("div", { class: "details" }), html("div", { class: "details", "aria-live": "polite" })];
  const initial = await getPosition(query.get("fen") ?? "", page).then(({ fen }) => fen, () => fenOf(new Map(), "White"));
  let [men, turn] = [menOf(initial), turnOf(initial)];
  /** A FEN letter to put down, or nothing while men are being moved. */
  let brush = "";

  /** @param {() => unknown} change */
  function edit(change) {
    change();
    board.show({ men, free: true, targets: () => SQUARES });
    drawTools();
    judge(fenOf(men, turn));
  }

  function drawTools() {
    /** @type {(man: string) => Node} */
    const choice = (man) => button(drawMan(man), () => edit(() => (brush = brush === man ? "" : man)), {
      "aria-label": manName(man),
      "aria-pressed": String(brush === man),
    });
    const sides = /** @type {const} */ (["White", "Black"]).map((side) =>
      button(`${side} to move`, () => edit(() => (turn = side)), { "aria-pressed": String(turn === side) }));
    const focused = [...tools.querySelectorAll("button")].findIndex((tool) => tool === document.activeElement);
    fill(tools,
      html("div", { class: "palette" }, ...[..."KQRBNPkqrbnp"].map(choice)),
      html("p", { class: "note" }, brush
        ? `Press a square to put a ${manName(brush)} on it, and again to take it off.`
        : "Choose a man to put down, or drag men about. Drag one off the board to remove it."),
      html("div", { class: "actions" }, ...sides),
      html("div", { class: "actions" },
        button("Clear", () => edit(() => men.clear())),
        button("Starting position", () => edit(() => (men = menOf(START)))),
        button("Flip", () => board.flip())));
    tools.querySelectorAll("button")[focused]?.focus();
  }

  /** @param {string} fen */
  async function judge(fen) {
    const signal = request();
    remember(address({ setup: "", fen }));
    summary.querySelector("a")?.setAttribute("href", address({ fen }));
    try {
      const [headline] = describe(await getPosition(fen, signal));
      const link = html("a", { class: "primary", href: address({ fen }) }, "Explore this position");
      fill(summary, verdict("neutral", headline), html("div", { class: "actions" }, link));
    } catch (error) {
      if (!signal.aborted) fill(summary, verdict("unknown", "Not a position yet", messageOf(error)));
    }
  }

  board.onPress = (square) => {
    if (brush) edit(() => (men.get(square) === brush ? men.delete(square) : men.set(square, brush)));
    return brush !== "";
  };
  board.onMove = (from, to) => edit(() => men.set(to, men.get(from) ?? "").delete(from));
  board.onDropOutside = (from) => edit(() => men.delete(from));
  if (page.aborted) return;
  bindKeys({ f: () => board.flip(), Escape: () => edit(() => (brush = "")) }, page);
  fill(root, stage(board, [], [tools, summary]));
  edit(() => {});
}
