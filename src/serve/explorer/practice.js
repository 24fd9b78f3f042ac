// Practice: the user plays a won position, and the server judges each move in its game.

import { address, remember } from "./address.js";
import { Missing, getExercise, getPosition, getTables, latestOnly } from "./api.js";
import { Board } from "./board.js";
import { actions, bindKeys, button, fill, html, link, messageOf, verdict } from "./dom.js";
import { START, clockOf, other, turnOf } from "./fen.js";
import { lobby } from "./lobby.js";
import { moveTowardMissed, noteLearnt, noteMissed } from "./missed.js";
import { drawCommand, unlessMissing, whenBuilt } from "./missing.js";
import { Notation } from "./notation.js";
import { hint, offerMoves, readLine, stage } from "./play.js";
import { gameTo, grow, movetext, nameOf, pathTo } from "./tree.js";
import { CLOCK_LIMIT, counted, describe, describeDepth, plies } from "./words.js";

/** @typedef {import("./api.js").Move} Move */
/** @typedef {import("./api.js").Position} Position */
/** @typedef {import("./tree.js").Step} Step */

/** Long enough for the eye to tell the user's move from the reply. */
const REPLY_MILLISECONDS = 300;
/** A defence is chosen by this power of its proof's size: the stubborn ones more often, and yet all in time. */
const STUBBORNNESS = 0.25;

const isProvedLost = (/** @type {Move} */ move) => move.result === "loss" && move.proof !== null;

/** @type {(position: Position) => import("./fen.js").Side | null} The side that wins, against some defences at least. */
function winnerOf({ fen, result, moves, ending }) {
  if (ending) return null;
  if (result === "win") return turnOf(fen);
  return result === "loss" || (result === "unknown" && moves.some(isProvedLost)) ? other(turnOf(fen)) : null;
}

/** @type {(position: Position, game: import("./api.js").Game) => Node | null} */
export function practiceLink(position, { fen, moves }) {
  const opener = position.result === "unknown" && position.moves.find((move) => move.result === "unknown" && move.proof !== null && move.published !== "loss");
  if (!opener && !winnerOf(position)) return null;
  const target = address({ practice: true, fen, line: opener ? `${moves} ${opener.uci}`.trim() : moves });
  return link(position.result === "unknown" ? "Practise the repertoire" : "Practise this win", target, "primary");
}

/** @type {(position: Position, game: import("./api.js").Game) => Move} */
function defend({ moves }, game) {
  const [proved, wanted] = [moves.filter(isProvedLost), moveTowardMissed(game)];
  const weights = proved.map((move) => (move.proof ?? 1) ** STUBBORNNESS);
  let draw = Math.random() * weights.reduce((sum, weight) => sum + weight, 0);
  return proved.find((move) => move.uci === wanted) ?? proved.find((_, i) => (draw -= weights[i]) <= 0) ?? moves[0];
}

/** @type {import("./main.js").Page} */
export async function practice(root, query, page) {
  const [material, side, level, line] = ["material", "side", "level", "line"].map((name) => query.get(name) ?? "");
  if (!query.has("fen") && !material && !level && !line) return lobby(root, page);
  const findExercise = async () => {
    if (!material && (await getTables(page)).length === 0) throw new Missing();
    return getExercise({ material, side, level }, page);
  };
  const fen = query.get("fen") ?? (line ? START : await unlessMissing(root, material, findExercise, page));
  if (fen === null) {
    const reason = material && side ? `No position of ${material} was found that ${side} wins.` : "None was found in the tables tried.";
    return fill(root, verdict("unknown", "No win to practise", reason, actions(link("Choose again", address({ practice: true })))));
  }
  const opening = await readLine(line, fen, page);
  const base = opening[opening.length - 1];
  let first = await getPosition(gameTo(base), page);
  while (!winnerOf(first)) {
    const { missing } = first;
    const reason = missing ? drawCommand(missing, page) : `Practice needs a position that one side is known to win. Here: ${describe(first)[0]}.`;
    fill(root, verdict("unknown", missing ? describe(first)[0] : "Nothing to win", reason, actions(link("Explore", address(gameTo(base))))));
    if (!missing) return undefined;
    first = await whenBuilt(gameTo(base), missing, page);
  }
  const played = await readLine(query.get("moves") ?? "", base.fen, page, base);
  const own = { practice: true, material, side, level, fen: (!line || opening[0].fen !== START) && opening[0].fen, line };
  const isOpening = first.dtz === null;
  const another = isOpening ? own : { practice: true, material: material || (level ? "" : first.material), side, level };
  return playOut(root, { base, user: winnerOf(first) ?? "White", isOpening, own, another: address(another) }, played[played.length - 1], page);
}

/**
 * @typedef {object} Exercise
 * @property {Step} base Where it starts.
 * @property {import("./fen.js").Side} user
 * @property {boolean} isOpening Whether it is from a proof, whose missed lines come back.
 * @property {Record<string, string | boolean>} own The parameters of its address.
 * @property {string} another The address of the next.
 */

/** @type {(root: HTMLElement, exercise: Exercise, from: Step, page: AbortSignal) => Promise<void>} */
async function playOut(root, { base, user, isOpening, own, another }, from, page) {
  const [board, notation, request] = [new Board(), new Notation(), latestOnly(page)];
  const [summary, buttons] = [html("div", { "aria-live": "polite" }), actions()];
  /** @type {Set<Step>} Where the user has needed help, which the right move then does not make up for. */
  const helped = new Set();
  const [start] = pathTo(base);

  /** @type {(step: Step, box: Node, ...first: Node[]) => void} */
  function report(step, box, ...first) {
    fill(summary, box);
    fill(buttons, ...first,
      step !== base && button("Start again", () => advance(base)),
      link("Another", another),
      link("Explore", address({ fen: start.fen, moves: movetext(start, false) })));
  }

  /** @param {Step} step */
  function noteHelp(step) {
    helped.add(step);
    const name = pathTo(step).slice(1).map((at, i) => (i % 2 ? at.san : nameOf(at))).join(" ");
    if (isOpening) noteMissed({ ...gameTo(step), name: name || step.fen });
  }

  /** @type {(step: Step) => Promise<void>} The step becomes the end of the game so far. */
  async function advance(step) {
    const [signal, game] = [request(), gameTo(step)];
    step.children = [];
    remember(address({ ...own, moves: movetext(base, false) }));
    offerMoves(board, step);
    notation.draw(start, step);
    try {
      const position = await getPosition(game, signal);
      const isUsers = turnOf(step.fen) === user;
      if (!isUsers && step !== base && position.result !== "loss") return await fail(step, position, signal);
      if (!isUsers && step !== base && step.parent && !helped.has(step.parent)) noteLearnt(gameTo(step.parent));
      if (isUsers && position.result !== "win") return report(step, verdict("unknown", "There is no known win here", `${describe(position)[0]}.`));
      if (position.moves.length === 0) return report(step, verdict("win", "You won", describe(position)[1]));
      if (position.missing || (isUsers && position.moves[0].result !== "win")) return stop(step, position, signal);
      if (isUsers) return prompt(step, position);
      report(step, verdict("neutral", `${other(user)} is replying`));
      await new Promise((resume) => setTimeout(resume, REPLY_MILLISECONDS));
      signal.throwIfAborted();
      const reply = grow(step, defend(position, game));
      const advanced = advance(reply);
      board.slide(reply.uci);
      return await advanced;
    } catch (error) {
      return signal.aborted ? undefined : report(step, verdict("unknown", "No answer", messageOf(error)), button("Retry", () => advance(step)));
    }
  }

  /** @type {(step: Step, position: Position, signal: AbortSignal) => void} */
  function stop(step, { missing }, signal) {
    report(step, verdict("unknown", "The win stands, and the server knows no more", missing && `It lacks the table ${missing}.`, missing && drawCommand(missing, signal)));
    if (missing) whenBuilt(gameTo(step), missing, signal).then(() => advance(step));
  }

  /** @type {(step: Step, position: Position) => void} */
  function prompt(step, { fen, moves, dtz, dtw }) {
    const winning = moves.filter((move) => move.result === "win").length;
    const odds = moves.some((move) => move.result === "unknown") ? "Find the move that is proved to win." : `${winning} of ${counted(moves.length, "move")} ${winning === 1 ? "wins" : "win"}.`;
    const pace = dtz !== null && `Best play needs ${plies(dtz)} to the next capture, pawn move or end of the game, and the clock leaves ${CLOCK_LIMIT - clockOf(fen)}.`;
    const headline = step === base || step.parent === base ? `Win with ${user}` : "Still winning: your move";
    const note = html("p");
    const help = () => {
      noteHelp(step);
      fill(note, html("b", {}, `Hint: ${hint(board, moves[0])}.`));
    };
    offerMoves(board, step, moves, (move) => advance(grow(step, move)));
    report(step, verdict("neutral", headline, note, moves[0].capture ? `You must capture. ${odds}` : odds, pace, dtw !== null && describeDepth(fen, dtw)), button("Hint", help));
  }

  /** @type {(step: Step, position: Position, signal: AbortSignal) => Promise<void>} */
  async function fail(step, position, signal) {
    const before = step.parent ?? base;
    const better = `${(await getPosition(gameTo(before), signal)).moves[0].san} keeps the win.`;
    const [headline, explanation] = describe(position);
    const box = position.result === "unknown"
      ? verdict("loss", `${step.san} leaves known ground`, `It may or may not win. ${better}`)
      : verdict("loss", `${step.san} lost the win`, `${headline}. ${position.result === "draw" ? explanation : ""}`, better);
    noteHelp(before);
    report(step, box, button("Take it back", () => advance(before), { class: "primary" }));
  }

  board.face(user);
  bindKeys({ f: () => board.flip() }, page);
  fill(root, stage(board, [], [summary, buttons, notation.element]));
  await advance(from);
}
