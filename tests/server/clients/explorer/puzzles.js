import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { antitb, browse, newFolder, searching } from "./driver.js";

/** Only 1.Kc2 wins, and in the second only 1.Kb3. */
const FENS = ["8/P7/8/8/8/8/8/n1K5 w - - 0 1", "8/P7/8/8/8/K7/8/n7 w - - 0 1"];
const LINK = "https://lichess.org/abcd1234";

const [games, file] = ["games.pgn", "puzzles.pgn"].map((name) => join(newFolder(), name));
writeFileSync(games, FENS.map((fen) => `[Site "${LINK}"]\n[FEN "${fen}"]\n\n1. a8=Q *\n\n`).join(""));
await antitb("review", games, "--puzzles", file);

export default function tests() {
  browse("the command's puzzles are solved one after another, and one that took help comes back", "practice", async (user, page) => {
    await user.field("File of puzzles").setInputFiles(file);
    await user.headline("White to move and win");
    assert.equal(await page.getByRole("link", { name: "The game" }).getAttribute("href"), LINK);
    await user.play("c1d1");
    await user.headline("Not Kd1");
    await user.sees("1...Nc2");
    await page.reload();
    await user.play("c1c2");
    await user.headline("Solved");
    await user.follow("Next puzzle");
    await user.play("a3b3");
    await user.sees("1 of 2 puzzles solved");
    await user.follow("Practice");
    await user.sees("File of puzzles");
    await user.follow("Next puzzle");
    await user.play("c1c2");
    await user.sees("2 of 2 puzzles solved");
  });

  browse("pasted puzzles open as exercises, with no solution in sight", "", async (user, page) => {
    await user.paste(readFileSync(file, "utf8"));
    await user.headline("White to move and win");
    assert.doesNotMatch(await page.locator("main").textContent(), /Kc2/);
  }, { by: ["keyboard"] });

  browse("a puzzle of several moves replies, and a link that is no web address is left out", "puzzle&fen=8/8/8/8/8/8/P7/7k_w&link=javascript:alert(1)#moves=a2a4+h1g1+a4a5", async (user, page) => {
    await user.play("a2a4");
    await user.headline("Go on");
    await user.sees("✓ a4 is right");
    await user.play("a4a5");
    await user.headline("Solved");
    assert.equal(await page.getByRole("link", { name: "The game" }).count(), 0);
  });

  browse("a review offers its own puzzles", `fen=${FENS[0]}#moves=a8=Q`, async (user) => {
    await user.press("Review the game");
    await user.press("Solve White’s 1 puzzle");
    await user.headline("White to move and win");
    await user.play("c1c2");
    await user.headline("Solved");
  }, { server: searching });
}
