import assert from "node:assert/strict";
import { browse } from "./driver.js";

const parameter = (page, name) => new URLSearchParams(page.url().split("?")[1].replace("#", "&")).get(name);
const yourMove = (page) => page.locator(".square.movable").first().waitFor();

async function hinted(user) {
  await user.press("Hint");
  await user.sees(/^Hint: move the \w+ on \w\d\.$/);
  await user.press("Show the move");
  return (await user.page.getByText(/^Hint: /).textContent()).slice("Hint: ".length, -1);
}

export default function tests() {
  browse("practice names the move that lost the win, keeps it over a reload and takes it back", "practice&fen=8/8/8/8/8/3K4/8/4k3_w", async (user, page) => {
    await user.play("d3d4");
    await user.headline("Kd4 lost the win");
    await page.reload();
    await user.headline("Kd4 lost the win");
    assert.doesNotMatch(await page.locator(".panel").textContent(), /Kd2|Ke2/);
    await user.press("Try again");
    await user.play("d3c4");
    await user.press("Show the answer");
    await user.sees(/^Hint: K[de]2/);
    await user.play("d3d2");
    await user.headline("You won");
    await user.sees("✓ Kd2 is right");
    await page.reload();
    await user.sees("0 of 1 move right at the first try, and 1 win");
    await user.follow("Practice");
    await user.sees("KvK: 0 of 1 move");
  });

  browse("a hint never walks into a repetition", "practice&fen=8/8/8/8/k7/3K4/8/4R3_w", async (user, page) => {
    await user.play("e1d1 d1e1 e1d1");
    await user.page.locator(".line span").nth(5).waitFor();
    const line = await user.line();
    await page.reload();
    await yourMove(page);
    assert.equal(await user.line(), line);
    const hint = await hinted(user);
    assert.notEqual(hint, "Re1");
    await user.play((hint[0] === "R" ? "d1" : "d3") + hint.slice(-2));
    await user.headline("Still winning");
  });

  browse("a hint to promote names the piece", "practice&fen=8/P7/8/8/8/8/8/1n6_w", async (user) => {
    assert.match(await hinted(user), /^a8=(R, promoting to a rook|K, promoting to a king|Q, promoting to a queen|B, promoting to a bishop|N, promoting to a knight)$/);
  });

  browse("an endgame has the side and the difficulty that were chosen", "practice", async (user, page) => {
    await user.type("Men", "n vs kn");
    await user.choose("Side", "Black");
    await user.choose("Difficulty", "Hard");
    await user.press("Practise an endgame");
    await user.headline("Win with Black");
    assert.match(parameter(page, "fen"), /^(?=.*k)(?=.*N).*_b_/);
    await user.follow("Another");
    await user.headline("Win with Black");
    assert.deepEqual([parameter(page, "material"), parameter(page, "level")], ["NvKN", "hard"]);
  });

  browse("the repertoire is practised from the tab, against varied defences", "practice", async (user, page) => {
    await user.follow("Practise 1.e3");
    const defences = new Set();
    for (let game = 0; defences.size < 2; game++) {
      assert.ok(game < 20, "Black always plays the same move");
      await yourMove(page);
      assert.match(await user.line(), /^1\.e3 \w+$/);
      defences.add(await user.line());
      await user.follow("Another");
    }
  });

  browse("a hint is not learnt by a reload, and a first move is learnt by starting again", "practice&line=e2e3+g7g6", async (user, page) => {
    const missed = () => page.evaluate(() => JSON.parse(localStorage.getItem("antitb.missed")).map(({ name }) => name));
    await user.press("Hint");
    await page.reload();
    await user.play("d1h5");
    await user.headline("Still winning");
    assert.deepEqual(await missed(), ["1.e3 g6"]);
    await user.press("Start again");
    await user.headline("Win with White");
    await user.play("d1h5");
    await user.sees("1 of 2 moves right");
    assert.deepEqual(await missed(), []);
  });

  browse("lines that a release has saved are listed briefly, and Another goes through them", "setup", async (user, page) => {
    const replies = { g6: "g7g6", d5: "d7d5", d6: "d7d6", Na6: "b8a6", Nf6: "g8f6", e5: "e7e5", h5: "h7h5" };
    const saved = Object.entries(replies).map(([san, uci]) => ({ fen: "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w - - 0 1", moves: `e2e3 ${uci}`, name: `1.e3 ${san}` }));
    await page.evaluate((lines) => localStorage.setItem("antitb.missed", lines), JSON.stringify(saved));
    await user.follow("Practice");
    await user.sees("7 lines to repeat");
    assert.equal(await page.locator(".missed a").count(), 5);
    await user.follow("1.e3 g6");
    for (const next of ["d5", "d6"]) {
      await yourMove(page);
      await user.follow("Another");
      await page.locator(".line span", { hasText: next }).waitFor();
    }
  });

  browse("a saved line that leaves the repertoire is practised from there, and stays until it is learnt", "setup", async (user, page) => {
    const saved = { fen: "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w - - 0 1", moves: "e2e3 g7g6 a2a3 h7h6 h2h3 g8f6", name: "1.e3 g6 2.a3 h6 3.h3 Nf6" };
    const missed = () => page.evaluate(() => JSON.parse(localStorage.getItem("antitb.missed")));
    await page.evaluate((lines) => localStorage.setItem("antitb.missed", lines), JSON.stringify([saved]));
    await user.follow("Practice");
    await user.follow(/^1\.e3 g6/);
    await user.sees("The line went on with 2.a3, which no proof here follows.");
    assert.deepEqual(await missed(), [saved]);
    await user.play("d1h5");
    await user.headline("Still winning");
    assert.deepEqual(await missed(), []);
    for (const line of ["a2a3+h7h6#moves=3.+a4", "a2a3"]) {
      await user.visit(`practice&line=e2e3+g7g6+${line}`);
      await user.sees("The line went on with 2.a3, which no proof here follows.");
      await user.headline("Win with White");
    }
  }, { by: ["mouse"] });

  browse("the book's line is practised, and is not called a win", "practice", async (user, page) => {
    await user.follow("1...b6");
    await user.headline("Follow the book with White");
    // The book proves some defences lost. This draws the first in the list, which is open.
    await page.evaluate(() => {
      Math.random = () => 0;
    });
    await user.play("h2h3");
    await user.headline("h3 is not the book’s move");
    await user.press("Try again");
    await user.play("a2a4");
    await user.headline("Still in the book");
  });

  browse("Black is given only first moves that lose", "setup", async (user) => {
    for (let game = 0; game < 8; game++) {
      await user.visit("practice&fen=rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR_w");
      await user.headline("Win with Black");
    }
  }, { by: ["mouse"] });

  browse("the board stays with Black from practice to Explore", "practice&line=e2e4", async (user, page) => {
    await user.headline("Win with Black");
    await user.hit(page.locator(".panel").getByRole("link", { name: "Explore" }));
    await user.headline("Black wins");
    assert.equal(await page.locator(".square").first().getAttribute("data-square"), "h1");
  });

  browse("the repertoire is practised from the tree, and a missed line returns until it is played right", "", async (user, page) => {
    await user.follow("Practise the repertoire");
    await yourMove(page);
    assert.match(await user.line(), /^1\.e3 /);
    await user.visit("practice&line=e2e3#moves=g6");
    await user.play("h2h3");
    await user.headline("h3 leaves known ground");
    for (let game = 0; game < 2; game++) {
      await user.follow("Another");
      await yourMove(page);
      assert.equal(await user.line(), "1.e3 g6");
    }
    await user.follow("Practice");
    await user.sees("1 line to repeat");
    await user.follow("1.e3 g6");
    await user.play("d1h5");
    await user.headline("Still winning");
    await user.follow("Practice");
    await user.headline("Practice");
    assert.equal(await page.getByText("to repeat").count(), 0);
  });
}
