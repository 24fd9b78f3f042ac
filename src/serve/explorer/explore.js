// The main page: a position, its verdict and its moves.

import { getMap, getPosition, latestOnly } from "./api.js";
import { Board } from "./board.js";
import { address, bindKeys, button, fill, html, messageOf, remember, verdict } from "./dom.js";
import { MAX_MEN, START, clockOf, menOf, turnOf, withClock } from "./fen.js";
import { drawManPicker, drawMap } from "./map.js";
import { drawMoves } from "./moves.js";
import { drawLine, isThreefold, offerMoves, stage } from "./play.js";
import { describe, opposite } from "./words.js";

/** @typedef {import("./api.js").Position} Position */
/** @typedef {import("./play.js").Step} Step */

const RETRY_MILLISECONDS = 2000;

/** @type {import("./main.js").Page} */
export async function explore(root, query, page) {
  const board = new Board();
  const request = latestOnly(page);
  const [summary, details, line] = [html("div", { "aria-live": "polite" }), html("div", { class: "details" }), html("div")];
  const problem = html("p", { class: "problem", role: "alert" });
  const fenBox = html("input", { name: "fen", spellcheck: "false", autocomplete: "off", autocapitalize: "off" });
  const clockBox = html("input", { name: "clock", type: "number", min: 0, title: "Plies since the last capture or pawn move" });

  /** @type {Step[]} */
  let steps = [{ fen: START }];
  let cursor = 0;
  /** @type {Position | null} Null until the first answer. */
  let position = null;
  let mapped = query.get("map") ?? "";

  /**
   * Shows a step of a line, or else says why not and leaves the last position up.
   * @param {Step[]} nextSteps
   * @param {number} index
   */
  async function visit(nextSteps, index) {
    const signal = request();
    try {
      const found = await getPosition(nextSteps[index].fen, signal);
      const men = menOf(found.fen);
      if (!men.has(mapped) || men.size > MAX_MEN) mapped = "";
      const placements = mapped ? await getMap(found.fen, mapped, signal) : [];
      const advanced = index === cursor + 1;
      [steps, cursor, position] = [nextSteps.with(index, { ...nextSteps[index], fen: found.fen }), index, found];
      draw(found, placements);
      if (advanced) board.slide(steps[cursor].uci ?? "");
      if (found.missing) awaitTable(found, signal);
      return true;
    } catch (error) {
      if (!signal.aborted) fill(problem, messageOf(error));
      return signal.aborted;
    }
  }

  /** @type {(shown: Position, signal: AbortSignal) => void} */
  function awaitTable(shown, signal) {
    setTimeout(async () => {
      const now = await getPosition(shown.fen, signal).catch(() => shown);
      if (signal.aborted) return;
      if (now.missing === shown.missing) awaitTable(shown, signal);
      else visit(steps, cursor);
    }, RETRY_MILLISECONDS);
  }

  const load = (/** @type {string} */ fen) => visit([{ fen }], 0);

  /** @param {number} index */
  function go(index) {
    mapped = "";
    visit(steps, Math.max(index, 0));
  }

  /** @param {import("./api.js").Move} move */
  function play({ fen, uci, san }) {
    mapped = "";
    visit(steps[cursor + 1]?.uci === uci ? steps : [...steps.slice(0, cursor + 1), { fen, uci, san }], cursor + 1);
  }

  function bestMove() {
    return position?.moves.find((move) => move.result === position?.result && (move.result !== "unknown" || move.proof !== null));
  }

  function forward() {
    const best = bestMove();
    if (cursor + 1 < steps.length) go(cursor + 1);
    else if (best) play(best);
  }

  /** @param {string} square */
  function chooseMan(square) {
    mapped = square;
    visit(steps, cursor);
  }

  /** @type {(shown: Position, placements: import("./api.js").Placement[]) => void} */
  function draw(shown, placements) {
    const { fen, moves, material, result } = shown;
    const men = menOf(fen);
    const map = mapped ? drawMap(fen, mapped, placements) : null;
    const point = (/** @type {string} */ uci) => board.point(uci || (!map && bestMove()?.uci) || "");
    if (map) board.show({ men, marks: map.marks });
    else offerMoves(board, steps[cursor], moves, play);
    board.onPress = (square) => {
      if (!map) return false;
      const placement = placements.find((candidate) => candidate.square === square);
      if (men.has(square)) chooseMan(square === mapped ? "" : square);
      else if (placement) {
        mapped = square;
        load(placement.fen);
      }
      return true;
    };
    point("");

    const hasTable = men.size <= MAX_MEN && !/^v|v$/.test(material);
    const decided = moves.length > 0 && (result === "win" || result === "loss");
    fill(summary, drawVerdict(shown, isThreefold(steps.slice(0, cursor + 1))));
    fill(details,
      html("div", { class: "actions" },
        decided && html("a", { class: "primary", href: address({ practice: "", fen }) }, "Practise this win"),
        html("a", { href: address({ setup: "", fen }) }, "Set up"),
        hasTable && html("a", { href: address({ material }) }, `About ${material}`)),
      hasTable && drawManPicker(fen, mapped, chooseMan),
      map && map.legend,
      moves[0]?.capture && html("p", { class: "note" }, `${turnOf(fen)} must capture.`),
      ...drawMoves(moves, play, point));
    fill(line, drawLine(steps, cursor, go));
    fill(problem);
    [fenBox.value, clockBox.value] = [fen, String(clockOf(fen))];
    remember(address(mapped ? { fen, map: mapped } : { fen }), { steps, cursor });
  }

  const keys = {
    Home: () => go(0),
    ArrowLeft: () => go(cursor - 1),
    ArrowRight: forward,
    End: () => go(steps.length - 1),
    f: () => board.flip(),
    Escape: () => mapped && chooseMan(""),
  };
  bindKeys(keys, page);
  /** @type {(label: string, name: string, action: () => unknown) => Node} */
  const control = (label, name, action) => button(label, action, { title: name, "aria-label": name });
  const controls = html("div", { class: "controls" },
    control("«", "First position (Home)", keys.Home),
    control("‹", "Back (←)", keys.ArrowLeft),
    control("›", "Forward, or the best move (→)", forward),
    control("»", "Last position (End)", keys.End),
    control("⇅", "Flip the board (F)", keys.f));
  const form = html("form", { class: "fields" }, html("label", { class: "wide" }, "FEN", fenBox), button("Go", () => {}, { type: "submit" }));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    load(fenBox.value).then((loaded) => loaded && fenBox.blur());
  });
  clockBox.addEventListener("change", () => load(withClock(steps[cursor].fen, clockBox.value || "0")));
  controls.append(html("label", {}, "Clock", clockBox));
  // The buttons come first, so that they stay put while the verdict changes its height.
  fill(root, stage(board, [form, problem], [controls, summary, line, details]));

  // The browser keeps the line that was played, across a reload or a visit to another page.
  const asked = query.get("fen") ?? START;
  const saved = history.state ?? { steps: [{ fen: asked }], cursor: 0 };
  cursor = saved.cursor;
  if (!(await visit(saved.steps, cursor))) {
    cursor = 0;
    board.show({ men: new Map() });
    fenBox.value = asked;
    fill(summary, verdict("unknown", "This position cannot be shown", problem.textContent));
    fill(details, html("div", { class: "actions" }, html("a", { href: address({ setup: "" }) }, "Set up a position")));
  }
}

/** @type {(position: Position, repeated: boolean) => Node} */
function drawVerdict(position, repeated) {
  const { fen, result, missing, rules } = position;
  const [headline, ...explanation] = describe(position);
  const command = `antitb generate ${missing}${rules === "lichess" ? "" : ` --rules ${rules}`}`;
  const forWhite = turnOf(fen) === "White" ? result : opposite(result);
  const box = verdict("neutral", headline, ...explanation,
    missing && html("code", {}, command),
    repeated && "This position has now arisen three times, which draws a game.");
  // Green and red are kept for the mover's choices; the verdict shows the winner's colour.
  box.dataset.winner = forWhite === "win" ? "white" : forWhite === "loss" ? "black" : result === "unknown" ? "" : "draw";
  return box;
}
