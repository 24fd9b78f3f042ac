// The page of one puzzle, in which each of the user's moves is the only one that wins.

import { address } from "./address.js";
import { getLines, getPosition, latestOnly } from "./api.js";
import { Board } from "./board.js";
import { actions, bindKeys, button, fill, html, link, messageOf, verdict } from "./dom.js";
import { other, turnOf } from "./fen.js";
import { Hint } from "./hint.js";
import { drawLine } from "./notation.js";
import { movetext } from "./pgn.js";
import { drawSign, offerMoves, readLine, stage, waitToReply } from "./play.js";
import { Attempt } from "./progress.js";
import { addressOfPuzzle, describeCollection, noteSolved, puzzleAfter } from "./puzzles.js";
import { gameTo, plant } from "./tree.js";

/** @type {import("./main.js").Page} */
export async function puzzle(root, query, page) {
  const steps = await readLine(query.get("moves") ?? "", query.get("fen") ?? "", page);
  if (steps.length < 2) throw new Error("the address has no solution for this puzzle");
  const [board, request, attempt] = [new Board(), latestOnly(page), new Attempt()];
  const [summary, buttons, tally] = [html("div", { "aria-live": "polite" }), actions(), html("p", { class: "note record" })];
  const [{ fen }, source] = [steps[0], query.get("link")?.match(/^https?:\/\/\S+$/)?.[0]];
  const user = turnOf(fen);

  /** @type {(box: Node, ...first: Node[]) => void} */
  function report(box, ...first) {
    const next = puzzleAfter(fen);
    fill(summary, box);
    fill(buttons, ...first,
      next ? link("Next puzzle", addressOfPuzzle(next)) : link("More practice", address({ practice: true })),
      link("Explore", address({ fen, flip: board.isFlipped, moves: movetext(steps[0], false), at: "0" })),
      source !== undefined && html("a", { href: source, target: "_blank", rel: "noreferrer" }, "The game"));
    fill(tally, describeCollection());
  }

  /** @type {(ply: number, showsAnswer?: boolean) => Promise<void>} */
  async function pose(ply, showsAnswer = false) {
    const [signal, step] = [request(), steps[ply]];
    offerMoves(board, step);
    try {
      const { moves } = await getPosition(gameTo(step), signal);
      const hint = new Hint(board, step.fen, steps[ply + 1], () => attempt.note("helped"));
      offerMoves(board, step, moves, (move) => (move.uci === steps[ply + 1].uci ? goOn(ply + 1, signal) : refuse(ply, move, signal)));
      report(verdict("neutral", ply === 0 ? `${user} to move and win` : "Go on", ply > 0 && drawSign(steps[ply - 1].san), hint.note, "Only one move wins."), hint.button);
      if (showsAnswer) hint.showMove();
    } catch (error) {
      if (!signal.aborted) report(verdict("unknown", "No answer", messageOf(error)), button("Retry", () => pose(ply)));
    }
  }

  /** @type {(ply: number, signal: AbortSignal) => void} */
  function goOn(ply, signal) {
    offerMoves(board, steps[ply]);
    if (ply + 2 >= steps.length) {
      if (!attempt.has("helped")) noteSolved(fen);
      return report(verdict("win", "Solved", drawSign(steps[ply].san), attempt.has("helped") && "It will come back, until you solve it without help."));
    }
    report(verdict("neutral", `${other(user)} is replying`, drawSign(steps[ply].san)));
    return void waitToReply(signal).then(() => {
      pose(ply + 1);
      board.slide(steps[ply + 1].uci);
    }, () => {});
  }

  /** @type {(ply: number, move: import("./api.js").Move, signal: AbortSignal) => void} A puzzle that was edited may have a second solution. */
  function refuse(ply, { fen: after, uci, san, result }, signal) {
    if (result !== "win") attempt.note("helped");
    offerMoves(board, { ...plant(after), uci });
    const refutation = html("div", { class: "played-out" });
    getLines({ fen: after, moves: "" }, signal).then(({ best }) => fill(refutation, ...drawLine(after, best)), () => {});
    report(result === "win" ? verdict("neutral", `${san} wins too`, "The puzzle has another move in mind.") : verdict("loss", `Not ${san}`, "It throws the win away.", refutation),
      button("Try again", () => pose(ply), { class: "primary" }), button("Show the answer", () => pose(ply, true)));
  }

  board.face(user);
  bindKeys({ f: () => board.flip() }, page);
  fill(root, stage(board, [], [summary, buttons, tally]));
  await pose(0);
}
