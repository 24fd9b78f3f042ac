// Finds the position to practise that the address asks for.

import { address } from "./address.js";
import { Missing, getExercise, getPosition, getTables } from "./api.js";
import { isDefence, playOut } from "./exercise.js";
import { actions, fill, link, verdict } from "./dom.js";
import { START, other, turnOf } from "./fen.js";
import { lobby } from "./lobby.js";
import { addressOfMissed, missedAfter } from "./missed.js";
import { drawCommand, unlessMissing, whenBuilt } from "./missing.js";
import { readLine } from "./play.js";
import { gameTo } from "./tree.js";
import { describe } from "./words.js";

/** @typedef {import("./api.js").Position} Position */

/** @type {(position: Position) => import("./fen.js").Side | null} The side that wins, or that has a line against some defences. */
function winnerOf({ fen, result, moves, ending }) {
  if (ending) return null;
  if (result === "loss" || (result === "unknown" && moves.some(isDefence))) return other(turnOf(fen));
  return result === "win" || (result === "unknown" && moves.some((move) => move.book_move)) ? turnOf(fen) : null;
}

/** @type {(position: Position, game: import("./api.js").Game) => Node | null} */
export function practiceLink(position, { fen, moves }) {
  const opener = position.result === "unknown" && position.moves.find((move) => move.result === "unknown" && move.proof !== null && move.published !== "loss");
  if (!opener && !winnerOf(position)) return null;
  const target = address({ practice: true, fen, line: opener ? `${moves} ${opener.uci}`.trim() : moves });
  const source = position.moves.some((move) => move.proof !== null) ? "the repertoire" : "the book";
  return link(`Practise ${position.result === "unknown" ? source : "this win"}`, target, "primary");
}

/**
 * The last position before a step in which a proof has the win of the side to move.
 * @param {import("./tree.js").Step} step
 * @param {AbortSignal} signal
 */
async function lastProvedBefore(step, signal) {
  for (let at = step.parent; at; at = at.parent) {
    const { moves } = await getPosition(gameTo(at), signal);
    if (moves.some((move) => move.result === "win" && move.proof !== null)) return at;
  }
  return null;
}

/** @type {import("./main.js").Page} */
export async function practice(root, query, page) {
  const [material, side, level, line, then] = ["material", "side", "level", "line", "then"].map((name) => query.get(name) ?? "");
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
  const end = opening[opening.length - 1];
  let first = await getPosition(gameTo(end), page);
  // A saved line or address may follow moves that the repertoire has since changed.
  const base = (first.result === "unknown" && !first.missing && !winnerOf(first) && await lastProvedBefore(end, page)) || end;
  if (base !== end) [first, base.children] = [await getPosition(gameTo(base), page), []];
  while (!winnerOf(first)) {
    const { missing } = first;
    const reason = missing ? drawCommand(missing, page) : `Practice needs a position that one side is known to win, or that a book has. Here: ${describe(first)[0]}.`;
    fill(root, verdict("unknown", missing ? describe(first)[0] : "Nothing to win", reason, actions(link("Explore", address(gameTo(base))))));
    if (!missing) return undefined;
    first = await whenBuilt(gameTo(base), missing, page);
  }
  const played = await readLine((base === end && query.get("moves")) || "", base.fen, page, base);
  const own = { practice: true, material, side, level, fen: (!line || opening[0].fen !== START) && opening[0].fen, line, then };
  const isOpening = first.dtz === null || then !== "";
  const another = () => {
    if (!isOpening) return address({ practice: true, material: material || (level ? "" : first.material), side, level });
    const missed = missedAfter(gameTo(end));
    if (missed) return addressOfMissed(missed, then || (opening[0].fen === START ? line : ""));
    return address(then ? { practice: true, line: then } : own);
  };
  const exercise = { base, end, user: winnerOf(first) ?? "White", endgame: isOpening ? "" : first.material, own, another };
  return playOut(root, exercise, played[played.length - 1], page);
}
