// The page on which a position is set up.

import { address, ownAddress, remember } from "./address.js";
import { getPosition, latestOnly } from "./api.js";
import { Board, drawMan } from "./board.js";
import { Problem, actions, bindKeys, busy, button, fill, form, html, isField, messageOf, options, verdict } from "./dom.js";
import { SQUARES, START, boardOf, menOf, turnOf } from "./fen.js";
import { PLAIN_TEXT } from "./paste.js";
import { readAddress, stage } from "./play.js";
import { describe, manName } from "./words.js";

const EMPTY = "8/8/8/8/8/8/8/8 w - - 0 1";
const ERASER = "x";

/**
 * A FEN as the server spells it. One that this page has written may be of no position yet, and stands as it is.
 * @type {(text: string, signal: AbortSignal) => Promise<string>}
 */
async function readFen(text, signal) {
  const own = ownAddress(text);
  if (own) return (await readAddress(new URLSearchParams(own.replace("#", "&")), signal)).current.fen;
  try {
    return (await getPosition({ fen: text, moves: "" }, signal)).fen;
  } catch (error) {
    signal.throwIfAborted();
    const fen = text.trim().replaceAll("_", " ");
    if (/^[1-8kqrbnpKQRBNP/]+ [wb] - (-|[a-h][36]) \d+ \d+$/.test(fen) && fen.startsWith(`${boardOf(menOf(fen))} `)) return fen;
    throw error;
  }
}

/** @type {(men: import("./fen.js").Men, turn: import("./fen.js").Side) => string[]} Those that a pawn beside one of the mover's may just have passed. */
function passedSquares(men, turn) {
  const [own, enemy, ranks] = turn === "White" ? ["P", "p", "567"] : ["p", "P", "432"];
  const files = [..."abcdefgh"];
  return files.filter((file, i) => men.get(file + ranks[0]) === enemy && !men.has(file + ranks[1]) && !men.has(file + ranks[2])
    && [i - 1, i + 1].some((beside) => men.get(files[beside] + ranks[0]) === own)).map((file) => file + ranks[1]);
}

/** @type {import("./main.js").Page} */
export async function setup(root, query, page) {
  const [board, request, problem] = [new Board(), latestOnly(page), new Problem()];
  const [tools, summary] = [html("div", { class: "details" }), html("div", { class: "details", "aria-live": "polite" })];
  const way = html("a", { class: "primary" }, "Explore this position");
  /** @type {HTMLInputElement} */
  const fenBox = html("input", { name: "fen", ...PLAIN_TEXT, input: () => follow(fenBox.value) });
  const clockBox = html("input", { name: "clock", type: "number", min: 0, max: 9999, input: () => edit(() => {}) });
  /** @type {HTMLSelectElement} */
  const passedBox = html("select", { change: () => edit(() => (passed = passedBox.value)) });
  let [men, turn, passed, moveNumber] = [menOf(EMPTY), turnOf(EMPTY), "-", "1"];
  /** A FEN letter to put down, the eraser, or nothing while men are being moved. */
  let brush = "";
  /** @type {string[]} The position after each edit. */
  const edited = [];

  /** @param {string} fen */
  function take(fen) {
    [men, turn] = [menOf(fen), turnOf(fen)];
    [, , , passed, clockBox.value, moveNumber] = fen.split(" ");
  }

  /** @param {string} text */
  async function load(text) {
    await readFen(text, page).then((fen) => edit(() => take(fen)), (error) => {
      if (page.aborted) return;
      fenBox.value = text;
      problem.show(error);
    });
  }

  /** @param {string} text The board follows what is typed, which stays as it is. */
  async function follow(text) {
    const signal = request();
    problem.show();
    offer(text);
    await readFen(text, signal).then((fen) => edit(() => take(fen), true), (error) => signal.aborted || refuse(error));
  }

  function undo() {
    if (edited.length > 1) edited.pop();
    edit(() => take(edited[edited.length - 1]));
  }

  /** @type {(change: () => unknown, keepsText?: boolean) => void} */
  function edit(change, keepsText = false) {
    change();
    const passable = ["-", ...passedSquares(men, turn)];
    fill(passedBox, ...options(passable.map((square) => [square, square === "-" ? "None" : square])));
    passedBox.value = passable.includes(passed) ? passed : "-";
    const clock = Math.min(Math.max(Math.trunc(Number(clockBox.value)), 0), Number(clockBox.max));
    const fen = [boardOf(men), turn[0].toLowerCase(), "-", passedBox.value, clock, moveNumber].join(" ");
    if (fen !== edited.at(-1)) edited.push(fen);
    if (!keepsText) fenBox.value = fen;
    board.show({ men, free: true, targets: () => (brush ? [] : SQUARES) });
    problem.show();
    drawTools();
    judge(fen);
  }

  function drawTools() {
    /** @type {(label: Node | string, tool: string, name: string) => Node} */
    const choice = (label, tool, name) => button(label, () => edit(() => (brush = brush === tool ? "" : tool)), { "aria-label": name, "aria-pressed": String(brush === tool) });
    const sides = /** @type {const} */ (["White", "Black"]).map((side) =>
      button(`${side} to move`, () => edit(() => (turn = side)), { "aria-pressed": String(turn === side) }));
    const advice = brush === ERASER ? "Press a man to remove it."
      : brush ? `Press a square to put a ${manName(brush)} on it, and again to take it off.`
      : "Choose a man to put down, or press one on the board and then its new square.";
    fill(tools,
      html("div", { class: "palette" }, ...[..."KQRBNPkqrbnp"].map((man) => choice(drawMan(man), man, manName(man)))),
      html("p", { class: "note" }, advice),
      actions(
        choice("Remove", ERASER, "Remove"),
        button("Clear", () => edit(() => take(EMPTY))),
        button("Undo", undo),
        button("Starting position", () => edit(() => take(START))),
        button("Flip", () => board.flip())),
      actions(...sides));
  }

  /** @param {string} fen */
  function offer(fen) {
    way.href = ownAddress(fen) ?? address({ fen });
    way.hidden = false;
    fill(summary, verdict("unknown", busy("Looking it up")));
  }

  /** @param {unknown} error */
  function refuse(error) {
    way.hidden = true;
    fill(summary, verdict("unknown", "Not a position yet", messageOf(error)));
  }

  /** @param {string} fen */
  async function judge(fen) {
    const signal = request();
    remember(address({ setup: true, fen }));
    offer(fen);
    try {
      const [headline] = describe(await getPosition({ fen, moves: "" }, signal));
      fill(summary, verdict("neutral", headline));
    } catch (error) {
      if (!signal.aborted) refuse(error);
    }
  }

  board.onPress = (square) => {
    if (brush) edit(() => (brush === ERASER || men.get(square) === brush ? men.delete(square) : men.set(square, brush)));
    return brush !== "";
  };
  board.onMove = (from, to) => edit(() => men.set(to, men.get(from) ?? "").delete(from));
  board.onDropOutside = (from) => edit(() => men.delete(from));
  const asked = query.get("fen") || EMPTY;
  const initial = await readFen(asked, page).catch(() => null);
  if (page.aborted) return;
  bindKeys({ f: () => board.flip(), Escape: () => edit(() => (brush = "")) }, page);
  document.addEventListener("paste", (event) => isField(event.target) || load(event.clipboardData?.getData("text") ?? ""), { signal: page });
  fill(root, stage(board,
    [form(() => load(fenBox.value), html("label", { class: "wide" }, "FEN", fenBox), button("Load", () => {}, { type: "submit", "aria-label": "Load FEN" })), problem.element],
    [tools, html("div", { class: "fields" }, html("label", {}, "En passant", passedBox), html("label", {}, "Clock", clockBox)), summary, actions(way)]));
  edit(() => take(initial ?? EMPTY));
  if (!initial) await load(asked);
}
