// Practice: the user plays a won position, and the server's first choice defends.

import { getExercise, getPosition, latestOnly } from "./api.js";
import { Board } from "./board.js";
import { address, bindKeys, button, fill, html, messageOf, remember, verdict } from "./dom.js";
import { clockOf, other, turnOf } from "./fen.js";
import { drawLine, isThreefold, offerMoves, stage } from "./play.js";
import { CLOCK_LIMIT, counted, describe, describeDepth, plies } from "./words.js";

/** @typedef {import("./api.js").Move} Move */
/** @typedef {import("./api.js").Position} Position */
/** @typedef {import("./play.js").Step} Step */

/** Long enough for the eye to tell the user's move from the reply. */
const REPLY_MILLISECONDS = 400;

/** @type {import("./main.js").Page} */
export async function practice(root, query, page) {
  const material = query.get("material") ?? "";
  const start = query.get("fen") ?? (await getExercise(material, page));
  if (start === null) {
    fill(root, verdict("unknown", "No win to practise", "None was found in the tables tried.", html("a", { href: "?tables" }, "Choose an endgame")));
    return;
  }
  const first = await getPosition(start, page);
  const exploreLink = (/** @type {string} */ fen) => html("a", { href: address({ fen }) }, "Explore");
  if (first.moves.length === 0 || (first.result !== "win" && first.result !== "loss")) {
    const reason = `Practice needs a position that one side is known to win. Here: ${describe(first)[0]}.`;
    fill(root, verdict("unknown", "Nothing to win", reason, exploreLink(first.fen)));
    return;
  }
  const user = first.result === "win" ? turnOf(first.fen) : other(turnOf(first.fen));
  const board = new Board();
  const request = latestOnly(page);
  const [summary, details] = [html("div", { "aria-live": "polite" }), html("div", { class: "details" })];
  const another = address(material ? { practice: "", material } : { practice: "" });

  /** @type {(steps: Step[], box: Node, ...actions: Node[]) => void} */
  function report(steps, box, ...actions) {
    fill(summary, box);
    fill(details,
      html("div", { class: "actions" }, ...actions,
        steps.length > 1 && button("Start again", () => advance([{ fen: first.fen }])),
        html("a", { href: another }, "Another"),
        exploreLink(steps[steps.length - 1].fen)),
      drawLine(steps, steps.length - 1));
  }

  /** @type {(steps: Step[], moves?: Move[], play?: (move: Move) => unknown) => void} */
  function show(steps, moves = [], play = () => {}) {
    offerMoves(board, steps[steps.length - 1], moves, play);
    board.point("");
  }

  /**
   * Carries on from a line in which the win still stands.
   * @param {Step[]} steps
   */
  async function advance(steps) {
    const signal = request();
    try {
      let position = await getPosition(steps[steps.length - 1].fen, signal);
      let line = steps;
      if (turnOf(position.fen) !== user && position.moves.length > 0) {
        show(line);
        await new Promise((resume) => setTimeout(resume, REPLY_MILLISECONDS));
        // Where it can, the defence takes the draw by repetition that the user has allowed.
        const reply = position.moves.find((move) => isThreefold([...steps, move])) ?? position.moves[0];
        line = [...steps, reply];
        position = await getPosition(reply.fen, signal);
      }
      if (isThreefold(line)) fail(line, steps.slice(0, -1), `${steps.at(-1)?.san} lost the win`, "It let the position arise a third time, which is a draw.");
      else prompt(line, position);
      if (line !== steps) board.slide(line.at(-1)?.uci ?? "");
    } catch (error) {
      if (!signal.aborted) report(steps, verdict("unknown", "No answer", messageOf(error)), button("Retry", () => advance(steps)));
    }
  }

  /** @type {(steps: Step[], position: Position) => void} */
  function prompt(steps, position) {
    const { fen, moves, dtz, dtw } = position;
    const winning = moves.filter((move) => move.result === "win");
    if (moves.length === 0) {
      show(steps);
      report(steps, verdict("win", "You won", describe(position)[1]));
    } else if (winning.length === 0) {
      show(steps);
      report(steps, verdict("unknown", "The tables end here", "The win stands, but this server lacks the table to play it out."));
    } else {
      show(steps, moves, (move) => judge(steps, moves, move));
      const odds = moves.some((move) => move.result === "unknown") ? "Find the move that is proved to win." : `${winning.length} of ${counted(moves.length, "move")} ${winning.length === 1 ? "wins" : "win"}.`;
      const pace = dtz !== null && `Best play needs ${plies(dtz)} to the next capture, pawn move or end of the game, and the clock leaves ${CLOCK_LIMIT - clockOf(fen)}.`;
      report(steps,
        verdict("neutral", steps.length > 2 ? "Still winning: your move" : `Win with ${user}`, moves[0].capture ? `You must capture. ${odds}` : odds, pace, dtw !== null && describeDepth(fen, dtw)),
        button("Hint", () => board.point(winning[0].uci)));
    }
  }

  /** @type {(steps: Step[], moves: Move[], move: Move) => void} */
  function judge(steps, moves, move) {
    const line = [...steps, move];
    const better = `${moves[0].san} keeps the win.`;
    if (move.result === "unknown") {
      fail(line, steps, `${move.san} leaves known ground`, `It may or may not win. ${better}`);
    } else if (move.result !== "win") {
      const now = { loss: `${other(user)} wins`, draw: "it is a draw" }[String(move.result)] ?? "the fifty-move rule draws";
      fail(line, steps, `${move.san} lost the win`, `Now ${now}. ${better}`);
    } else if (isThreefold(line)) {
      fail(line, steps, `${move.san} lost the win`, "The position has arisen a third time, which is a draw.");
    } else {
      show(line);
      advance(line);
    }
  }

  /** @type {(line: Step[], before: Step[], headline: string, reason: string) => void} */
  function fail(line, before, headline, reason) {
    show(line);
    report(line, verdict("loss", headline, reason), button("Take it back", () => advance(before), { class: "primary" }));
  }

  board.face(user);
  bindKeys({ f: () => board.flip() }, page);
  remember(`${another}&${address({ fen: first.fen }).slice(1)}`);
  fill(root, stage(board, [], [summary, details]));
  report([{ fen: first.fen }], verdict("neutral", `Win with ${user}`));
  await advance([{ fen: first.fen }]);
}
