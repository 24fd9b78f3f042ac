import assert from "node:assert/strict";
import { join } from "node:path";
import { antitb, browse, newFolder, serve } from "./driver.js";

const movesUnder = async (page, group) => (await page.locator(`.moves.${group} [data-uci]`).allTextContents()).join(" ");

async function withOwnProof() {
  const folder = newFolder();
  await antitb("solve", "--line", "e3 c5 Bb5 d6", "--threads", "1", "--out", join(folder, "own.proof"));
  return serve("--time", "0", "--proofs", folder);
}

export default function tests() {
  browse("the tree shows the lost first moves, the defences' sizes and what is published", "", async (user, page) => {
    await user.headline("Published, not proved here: White wins");
    assert.match(await movesUnder(page, "loss"), /e4234/);
    assert.match(await movesUnder(page, "published"), /a3/);
    await user.play("e2e4");
    await user.headline("Black wins");
    await user.press("Back (←)");
    await user.play("e2e3");
    await user.sees("15 of Black’s 20 moves are proved to lose");
    assert.match(await movesUnder(page, "loss"), /^Nh6book Nc6book c62\.2M.* d533 /);
    assert.match(await movesUnder(page, "published"), /^b6~492M/);
    await user.play("b7b6");
    await user.sees("Watkins proved that White wins after 1. e3 b6, by 2. a4");
  });

  browse("the proof of 1.e3 d5 is followed to the end of the game", "#moves=e3+d5", async (user, page) => {
    await user.sees("A stored proof answers every defence");
    for (let ply = 0; ply < 40; ply++) await page.keyboard.press("ArrowRight");
    await user.headline("White has won");
  }, { by: ["keyboard"] });

  browse("the book's lines are browsed, and are not called proved", "practice", async (user, page) => {
    await user.follow("Browse 1.e3");
    await user.play("b7b6");
    await user.sees("In the book, not proved");
    assert.match(await movesUnder(page, "book"), /^a4/);
    await user.play("a2a4");
    await page.locator(".moves.book [data-uci]").nth(1).waitFor();
    await user.headline("ot proved");
  });

  let server;
  browse("the server's own proofs join the tree", "#moves=e3+c5+Bb5", async (user, page) => {
    assert.match(await movesUnder(page, "loss"), /^f5book e5book h6book a6book Qb6book d5book d6\d+$/);
    await user.play("d7d6");
    await user.sees("A stored proof answers every defence");
  }, { server: () => (server ??= withOwnProof()) });
}
