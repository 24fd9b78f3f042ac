import assert from "node:assert/strict";
import { antitb, browse } from "./driver.js";

const parameter = (page, name) => new URLSearchParams(page.url().split("?")[1].replace("#", "&")).get(name);
const yourMove = (page) => page.locator(".square.movable").first().waitFor();

async function hinted(user) {
  await user.press("Hint");
  return (await user.page.getByText(/^Hint: /).textContent()).slice("Hint: ".length, -1);
}

export default function tests() {
  browse("practice names the move that lost the win, keeps it over a reload and takes it back", "practice&fen=8/8/8/8/8/3K4/8/4k3_w", async (user, page) => {
    await user.play("d3d4");
    await user.headline("Kd4 lost the win");
    await page.reload();
    await user.headline("Kd4 lost the win");
    await user.press("Take it back");
    await user.play("d3d2");
    await user.headline("You won");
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
    const distances = {};
    for (const level of ["Easy", "Hard"]) {
      await user.follow("Practice");
      await user.type("Men", "n vs kn");
      await user.choose("Side", "Black");
      await user.choose("Difficulty", level);
      await user.press("Practise an endgame");
      await user.headline("Win with Black");
      const first = parameter(page, "fen");
      distances[level] = JSON.parse(await antitb("probe", first, "--json")).dtz;
      assert.match(first, /^(?=.*k)(?=.*N).*_b_/);
    }
    assert.ok(distances.Easy <= 6 && distances.Hard > 8, JSON.stringify(distances));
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
