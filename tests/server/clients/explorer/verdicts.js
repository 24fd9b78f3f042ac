// The page beside `antitb analyse`, over random games with repetitions and high clocks.

import assert from "node:assert/strict";
import { test } from "node:test";
import { User, antitb, api, plain } from "./driver.js";

const GAMES = 200;

let seed = 1;
const random = (below) => Math.floor(((seed = (seed * 48271) % 2147483647) / 2147483647) * below);
const pick = (list) => list[random(list.length)];

async function position(base, game) {
  const response = await fetch(`${base}explorer/position?${new URLSearchParams(game)}`);
  return response.ok ? response.json() : null;
}

/** Two to four men, and a win for one side if that comes soon. */
export async function randomStart(base) {
  for (let tries = 0; ; tries++) {
    const cells = Array(64).fill("1");
    for (const men of ["KRNBPQ", "krnbpq", "KRNkrn", "KRNkrnPp"].slice(0, 2 + random(3))) cells[random(64)] = pick(men);
    const fen = `${cells.join("").match(/.{8}/g).join("/")} ${pick("wb")} - - ${pick([0, random(100), 80 + random(20)])} 90`;
    const found = await position(base, { fen });
    if (found && (Math.abs(found.dtz) > 5 || tries > 20)) return found.fen;
  }
}

/** Mostly a side takes its last move back, or else keeps its result. */
async function randomGame() {
  const [fen, played] = [await randomStart(api), []];
  for (let plies = 3 + random(12); plies > 0; plies--) {
    const { moves } = await position(api, { fen, moves: played.join(" ") });
    if (moves.length === 0) break;
    const back = moves.find(({ uci }) => uci.slice(2) + uci.slice(0, 2) === played.at(-2));
    const quiet = moves.filter(({ zeroing, dtz }) => !zeroing && Math.abs(dtz) > 2 && Math.sign(dtz) === Math.sign(moves[0].dtz));
    played.push(((random(8) > 0 && back) || (random(8) > 0 && pick(quiet)) || pick(moves)).uci);
  }
  return { fen, moves: played.join(" ") };
}

export default function tests() {
  test(`the page and the command agree on ${GAMES} games, and on each next move`, async (context) => {
    const user = await User.open("mouse", plain);
    await user.visit("");
    const seen = { repetition: 0, "fifty-move": 0, wins: 0, "rep.": 0 };
    for (let number = 0; number < GAMES; number++) {
      const game = await randomGame();
      const asked = antitb("analyse", game.fen, "--line", game.moves, "--json", "--threads", "1", "--memory", "64M");
      const page = await user.page.evaluate(async ({ fen, moves }) => {
        history.pushState(null, "", `?${new URLSearchParams({ fen })}#${new URLSearchParams({ moves })}`);
        dispatchEvent(new PopStateEvent("popstate"));
        while (!document.querySelector("[data-winner]")) await new Promise((resume) => setTimeout(resume, 2));
        const groups = [...document.querySelectorAll(".moves [data-uci]")].map((chip) => [chip.dataset.uci, chip.closest(".moves").classList[1]]);
        return { headline: document.querySelector("h1").textContent, groups, list: document.querySelector(".choices").textContent };
      }, game);
      const { outcome, moves, fen } = JSON.parse(await asked);
      assert.equal(page.headline.match(/^(White|Black|Draw)/)?.[1].toLowerCase(), outcome, `${page.headline}: ${JSON.stringify(game)}`);
      const [mover, other] = fen.includes(" w ") ? ["white", "black"] : ["black", "white"];
      const shown = new Map(page.groups.map(([uci, group]) => [uci, { win: mover, loss: other }[group] ?? (group === "unknown" ? null : "draw")]));
      for (const move of moves) assert.equal(shown.get(move.uci), move.outcome, `${move.uci}: ${JSON.stringify(game)}`);
      for (const kind of Object.keys(seen)) seen[kind] += (page.headline + (kind === "rep." ? page.list : "")).includes(kind);
    }
    context.diagnostic(JSON.stringify(seen));
    assert.ok(Object.values(seen).every((count) => count >= GAMES / 20), JSON.stringify(seen));
    await user.finish();
  });
}
