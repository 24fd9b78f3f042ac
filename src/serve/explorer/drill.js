// A game's mistakes as exercises.

import { address, remember } from "./address.js";
import { resultOf } from "./analysis.js";
import { getAttempt, getPosition, latestOnly } from "./api.js";
import { Board } from "./board.js";
import { actions, bindKeys, busy, button, fill, html, link, messageOf, verdict } from "./dom.js";
import { turnOf } from "./fen.js";
import { Hint } from "./hint.js";
import { movetext } from "./pgn.js";
import { offerMoves, readLine, stage } from "./play.js";
import { gameTo, grow, nameOf } from "./tree.js";
import { percent, pointsFor } from "./words.js";

/** @typedef {import("./api.js").Move} Move */
/** @typedef {import("./tree.js").Step} Step */

/**
 * Each mistake as it stands in the address: the plies before it, the better move, and White's score then.
 * @type {(review: import("./api.js").Review, isWanted: (pliesBefore: number) => boolean) => string[]}
 */
export function spellMistakes({ start, plies }, isWanted) {
  return plies.flatMap(({ mistake }, i) => (mistake && isWanted(i) ? `${i}_${mistake.line[0].uci}_${(plies[i - 1] ?? start).score}` : []));
}

/** @type {import("./main.js").Page} */
export async function drill(root, query, page) {
  const steps = await readLine(query.get("moves") ?? "", query.get("fen") ?? "", page);
  const game = gameTo(steps[steps.length - 1]);
  const played = movetext(steps[0], false);
  const mistakes = (query.get("mistakes") ?? "").split(" ").map((word) => word.split("_")).filter(([ply]) => /^\d+$/.test(ply) && steps[Number(ply) + 1]);
  if (mistakes.length === 0) throw new Error("the address names no mistake of this game");
  const [board, request] = [new Board(), latestOnly(page)];
  const [summary, details] = [html("div", { "aria-live": "polite" }), html("div")];

  /** @type {(index: number, showsAnswer?: boolean) => Promise<void>} */
  async function pose(index, showsAnswer = false) {
    const [signal, [ply, better, score]] = [request(), mistakes[index]];
    const [before, mistake] = steps.slice(Number(ply));
    const side = turnOf(before.fen);
    const isWon = pointsFor(Number(score), side) === 1;
    // The board that the user has come from has the variations and the review too.
    const back = history.state?.hasPrevious ? button("Back to the game", () => history.back())
      : link("Back to the game", address({ fen: game.fen, flip: side === "Black", moves: played, at: ply }));
    const next = (/** @type {string} */ kind) => index + 1 < mistakes.length && button("Next mistake", () => pose(index + 1), { class: kind });
    /** @type {(box: Node, ...buttons: (Node | false)[]) => void} */
    const report = (box, ...buttons) => {
      fill(summary, box);
      fill(details, actions(...buttons, back));
    };
    const again = button("Try again", () => pose(index), { class: "primary" });
    const fail = (/** @type {unknown} */ error) => signal.aborted || report(verdict("unknown", "No answer", messageOf(error)), again);

    /** @type {(move: Move, canSearch: boolean) => Promise<void>} */
    async function attempt(move, canSearch) {
      const step = grow(before, move);
      offerMoves(board, step);
      report(verdict("unknown", busy(`Judging ${move.san}`)));
      const [tone, reason] = move.uci === better ? ["win", "That is the move which the review found."]
        : step === mistake ? ["loss", "That is what was played in the game."]
        : describeAttempt(await getAttempt({ ...gameTo(before), move: move.uci, better, won: String(isWon) }, signal), side, canSearch);
      if (tone !== "win") report(verdict(tone, `Not ${move.san}`, reason), again, button("Show the answer", () => pose(index, true)), next(""));
      else report(verdict(tone, `✓ ${move.san} is right`, reason, index + 1 === mistakes.length && "That was the last mistake."), next("primary"));
    }

    remember(address({ drill: true, ...game, mistakes: query.get("mistakes") ?? "", at: String(index) }));
    board.face(side);
    offerMoves(board, before);
    await getPosition(gameTo(before), signal).then(({ moves, can_search: canSearch }) => {
      const solution = moves.find((move) => move.uci === better);
      const hint = solution ? new Hint(board, before.fen, solution) : null;
      offerMoves(board, before, moves, (move) => attempt(move, canSearch).catch(fail));
      const task = isWon ? "Find the win" : "Find a better move";
      report(verdict("neutral", `${task} for ${side}`, `Mistake ${index + 1} of ${mistakes.length}. The game went ${nameOf(mistake)}.`, hint && hint.note),
        hint !== null && hint.button, next(""));
      if (showsAnswer) hint?.showMove();
    }, fail);
  }

  bindKeys({ f: () => board.flip() }, page);
  fill(root, stage(board, [], [summary, details]));
  await pose(mistakes[Number(query.get("at"))] ? Number(query.get("at")) : 0);
}

/** @type {(attempt: import("./api.js").Standing & {mark: string}, side: import("./fen.js").Side, canSearch: boolean) => [tone: string, reason: string]} */
function describeAttempt(attempt, side, canSearch) {
  if (!attempt.outcome && !canSearch) return ["unknown", "This server does not search, so it knows only the review’s move."];
  const estimate = `A short search estimates ${percent(pointsFor(attempt.score, side))} for ${side}.`;
  const reason = { win: "It is proved to win.", loss: "It is proved to lose.", draw: "It is proved to draw." }[String(resultOf(attempt, side))] ?? estimate;
  if (attempt.mark === "?!") return ["unknown", `${reason} Another move is proved to win.`];
  return [attempt.mark || resultOf(attempt, side) === "loss" ? "loss" : "win", reason];
}
