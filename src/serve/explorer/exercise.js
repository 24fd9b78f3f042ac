// Practice: the user plays a won position or a book's line, and the server judges each move in its game.

import { address, remember } from "./address.js";
import { getLines, getPosition, latestOnly } from "./api.js";
import { Board } from "./board.js";
import { actions, bindKeys, button, fill, html, link, messageOf, verdict } from "./dom.js";
import { START, clockOf, other, turnOf } from "./fen.js";
import { Hint } from "./hint.js";
import { moveTowardMissed, noteLearnt, noteMissed } from "./missed.js";
import { drawCommand, whenBuilt } from "./missing.js";
import { Notation, drawLine } from "./notation.js";
import { movetext } from "./pgn.js";
import { drawSign, offerMoves, stage, waitToReply } from "./play.js";
import { Attempt, addToRecord, describeRecord, recordOf } from "./progress.js";
import { gameTo, grow, nameOf, pathTo } from "./tree.js";
import { CLOCK_LIMIT, counted, describe, describeDepth, plies } from "./words.js";

/** @typedef {import("./api.js").Move} Move */
/** @typedef {import("./api.js").Position} Position */
/** @typedef {import("./tree.js").Step} Step */

/**
 * @typedef {object} Exercise
 * @property {Step} base Where it starts.
 * @property {Step} end Where its line ends. That is later if the line leaves the proofs.
 * @property {import("./fen.js").Side} user
 * @property {string} endgame Its material. An opening has none, and its missed lines come back.
 * @property {Record<string, string | boolean>} own The parameters of its address.
 * @property {() => string} another The address of the next.
 */

/** A defence is chosen by this power of its proof's size: the stubborn ones more often, and yet all in time. */
const STUBBORNNESS = 0.25;

/** @type {(move: Move) => boolean} Whether a proof or a book has an answer to it. */
export const isDefence = (move) => (move.result === "loss" && move.proof !== null) || move.book_size !== null;

/** @type {(position: Position) => Move[]} */
const rightMoves = ({ result, moves }) => moves.filter((move) => move.result === "win" || (result === "unknown" && move.book_move));

/** @type {(position: Position, game: import("./api.js").Game) => Move | undefined} */
function defend({ result, dtz, moves }, game) {
  // A player's own lines have moves for both sides.
  const isKnown = moves.some(isDefence) ? isDefence : (/** @type {Move} */ move) => move.book_move;
  const [known, wanted] = [dtz === null ? moves.filter(isKnown) : [], moveTowardMissed(game)];
  const weights = known.map((move) => (move.proof ?? move.book_size ?? 1) ** STUBBORNNESS);
  let draw = Math.random() * weights.reduce((sum, weight) => sum + weight, 0);
  return known.find((move) => move.uci === wanted) ?? known.find((_, i) => (draw -= weights[i]) <= 0) ?? (result === "loss" ? moves[0] : undefined);
}

/** @type {(position: Position) => (string | false)[]} */
function describeTask({ fen, result, moves, dtz, dtw }) {
  const winning = moves.filter((move) => move.result === "win").length;
  const odds = result === "unknown" ? "Find the book’s move. Its line is not proved."
    : moves.some((move) => move.result === "unknown") ? "Find the move that is proved to win."
    : `${winning} of ${counted(moves.length, "move")} ${winning === 1 ? "wins" : "win"}.`;
  const pace = dtz !== null && `Best play needs ${plies(dtz)} to the next capture, pawn move or end of the game, and the clock leaves ${CLOCK_LIMIT - clockOf(fen)}.`;
  return [moves[0].capture ? `You must capture. ${odds}` : odds, pace, dtw !== null && describeDepth(fen, dtw)];
}

/** @type {(root: HTMLElement, exercise: Exercise, from: Step, page: AbortSignal) => Promise<void>} */
export async function playOut(root, { base, end, user, endgame, own, another }, from, page) {
  const [board, notation, request, attempt] = [new Board(), new Notation(), latestOnly(page), new Attempt()];
  const [summary, buttons, record] = [html("div", { "aria-live": "polite" }), actions(), html("p", { class: "note record" })];
  const [start] = pathTo(base);
  const next = html("a", {}, "Another");
  /** @type {(step: Step) => boolean} Whether the line that was asked for leaves the proofs here. */
  const isDetour = (step) => step === base && base !== end;

  /** @type {(step: Step) => string} An opening is named by the defender's first move. */
  const topicOf = (step) => endgame || (start.fen === START ? pathTo(step).slice(1, user === "White" ? 3 : 2).map((at) => at.uci).join(" ") : start.fen);

  /** @param {Step} step */
  function drawRecord(step) {
    const found = recordOf(topicOf(step));
    fill(record, found.moves > 0 && `Your record in this ${endgame ? "endgame" : "opening"}: ${describeRecord(found)}.`);
    next.href = another();
  }

  /** @type {(step: Step, box: Node, ...first: Node[]) => void} */
  function report(step, box, ...first) {
    const restart = () => {
      attempt.restart();
      advance(base);
    };
    fill(summary, box);
    fill(buttons, ...first, step !== base && button("Start again", restart), next,
      link("Explore", address({ fen: start.fen, flip: board.isFlipped, moves: movetext(start, false) })));
    drawRecord(step);
  }

  /** @type {(step: Step, isRight: boolean) => void} Only the first try in a position counts, and a hint is a try. */
  function noteTry(step, isRight) {
    const game = gameTo(step);
    if (!attempt.note(`tried ${game.moves}`)) return;
    const name = pathTo(step).slice(1).map((at, i) => (i % 2 ? at.san : nameOf(at))).join(" ");
    if (isRight && isDetour(step)) noteLearnt(gameTo(end));
    if (isRight) noteLearnt(game);
    else if (!endgame) noteMissed({ ...game, name: name || step.fen });
    addToRecord(topicOf(step), { moves: 1, right: Number(isRight) });
    drawRecord(step);
  }

  /** @type {(step: Step) => Node | false} For the user's last move, which was right if play has gone on. */
  function signAt(step) {
    const last = turnOf(step.fen) === user ? step.parent : step;
    return last !== null && pathTo(last).length > pathTo(base).length && drawSign(last.san);
  }

  /** @type {(step: Step, showsAnswer?: boolean) => Promise<void>} The step becomes the end of the game so far. */
  async function advance(step, showsAnswer = false) {
    const [signal, game, isUsers] = [request(), gameTo(step), turnOf(step.fen) === user];
    step.children = [];
    remember(address({ ...own, moves: movetext(base, false) }));
    offerMoves(board, step);
    notation.draw(start, step);
    try {
      const [position, before] = await Promise.all([getPosition(game, signal), !isUsers && step !== base && getPosition(gameTo(step.parent ?? base), signal)]);
      if (before && !rightMoves(before).some((move) => move.uci === step.uci)) return await fail(step, before, position, signal);
      if (position.moves.length === 0 && position.result === (isUsers ? "win" : "loss")) return win(step, position);
      const move = isUsers ? rightMoves(position)[0] : defend(position, game);
      if (position.missing || position.ending || !move) return stop(step, position, signal);
      if (isUsers) return prompt(step, position, showsAnswer);
      report(step, verdict("neutral", `${other(user)} is replying`, signAt(step)));
      await waitToReply(signal);
      const advanced = advance(grow(step, move));
      board.slide(move.uci);
      return await advanced;
    } catch (error) {
      return signal.aborted ? undefined : report(step, verdict("unknown", "No answer", messageOf(error)), button("Retry", () => advance(step)));
    }
  }

  /** @type {(step: Step, position: Position) => void} */
  function win(step, position) {
    if (attempt.note("won")) addToRecord(topicOf(step), { wins: 1 });
    report(step, verdict("win", "You won", signAt(step), describe(position)[1]));
  }

  /** @type {(step: Step, position: Position, signal: AbortSignal) => void} */
  function stop(step, position, signal) {
    const { fen, result, missing } = position;
    const isWon = result === (turnOf(fen) === user ? "win" : "loss");
    const headline = isWon ? "The win stands, and no more is known" : result === "unknown" ? "The known line ends here" : "There is no win here";
    const reason = missing ? `It lacks the table ${missing}.` : result === "unknown" ? "Explore goes on with a search." : `${describe(position)[0]}.`;
    report(step, verdict("unknown", headline, (isWon || result === "unknown") && signAt(step), reason, missing && drawCommand(missing, signal)));
    if (missing) whenBuilt(gameTo(step), missing, signal).then(() => advance(step));
  }

  /** @type {(step: Step, position: Position, showsAnswer: boolean) => void} */
  function prompt(step, position, showsAnswer) {
    const right = rightMoves(position);
    const hint = new Hint(board, step.fen, right[0], () => noteTry(step, false));
    const [task, going] = position.result === "win" ? [`Win with ${user}`, "Still winning"] : [`Follow the book with ${user}`, "Still in the book"];
    offerMoves(board, step, position.moves, (move) => {
      if (position.moves.length > 1) noteTry(step, right.includes(move));
      else if (!attempt.has(`tried ${gameTo(step).moves}`)) noteLearnt(gameTo(step));
      advance(grow(step, move));
    });
    const sign = signAt(step);
    const detour = isDetour(step) && `The line went on with ${nameOf(pathTo(end)[pathTo(base).length])}, which no proof here follows.`;
    report(step, verdict("neutral", sign ? `${going}: your move` : task, sign, hint.note, detour, ...describeTask(position)), hint.button);
    if (showsAnswer) hint.showMove();
  }

  /** @type {(step: Step, before: Position, position: Position, signal: AbortSignal) => Promise<void>} The answer stays hidden until it is asked for. */
  async function fail(step, before, position, signal) {
    const [[headline, explanation], { best }] = [describe(position), await getLines(gameTo(step), signal)];
    const fault = before.result !== "win" ? "is not the book’s move" : position.result === "unknown" ? "leaves known ground" : "lost the win";
    const reason = position.result === "unknown" ? "It may or may not win." : `${headline}. ${position.result === "draw" ? explanation : ""}`;
    const back = (/** @type {boolean} */ showsAnswer) => () => advance(step.parent ?? base, showsAnswer);
    report(step, verdict("loss", `${step.san} ${fault}`, reason, html("div", { class: "played-out" }, ...drawLine(step.fen, best))),
      button("Try again", back(false), { class: "primary" }), button("Show the answer", back(true)));
  }

  board.face(user);
  bindKeys({ f: () => board.flip() }, page);
  fill(root, stage(board, [], [summary, buttons, notation.element, record]));
  await advance(from);
}
