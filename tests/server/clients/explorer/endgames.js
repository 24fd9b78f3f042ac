import assert from "node:assert/strict";
import { dirname } from "node:path";
import { ROOK_WINS, antitb, browse, newFolder, run, serve } from "./driver.js";

const depths = newFolder();

async function withDepths() {
  await antitb("generate", "PvP", "--dtw", "--tables", depths);
  return serve("--tables", depths);
}

export default function tests() {
  browse("the search takes men as people write them", "tables", async (user, page) => {
    await user.enter("Find", "NN");
    assert.equal(await page.evaluate(() => document.activeElement.textContent), "NvN");
    for (const text of ["KBN v K", "kbn vs k"]) {
      await user.type("Find", text);
      await page.getByRole("link", { name: "KBNvK" }).waitFor();
      await page.keyboard.press("Enter");
      await user.sees("White to move: DTZ 144, cursed");
      await page.goBack();
    }
  });

  browse("Back restores the search and the scroll position", "tables", async (user, page) => {
    await user.type("Find", "P");
    const link = page.getByRole("link", { name: "PPvPP" });
    await link.focus();
    await link.scrollIntoViewIfNeeded();
    const scroll = await page.evaluate(() => scrollY);
    assert.ok(scroll > 0);
    await user.hit(link);
    await user.sees("Longest wins");
    await page.goBack();
    await page.waitForFunction((wanted) => scrollY === wanted, scroll);
    assert.equal(await user.field("Find").inputValue(), "P");
  });

  browse("a material's page lists every zugzwang with a caption", "material=KPvN", async (user, page) => {
    const all = (await antitb("find", "KPvN", "--zugzwang", "--turn", "white", "--format", "fen")).trim().split("\n");
    const links = page.locator(".zugzwangs a");
    for (let shown = 24; shown < all.length; shown += 24) {
      await links.nth(shown - 1).waitFor();
      await links.last().focus();
      await user.press("More zugzwangs");
    }
    await user.sees(`That is all ${all.length}.`);
    assert.ok(all.length > 24);
    assert.deepEqual(await links.evaluateAll((found) => found.map((link) => link.search.slice("?fen=".length).replaceAll("_", " "))), all);
    for (const caption of await links.allTextContents()) assert.match(caption, /^White to move: (Black wins|Draw).*Black to move: (White wins|Draw)/);
    await user.hit(links.last());
    await user.shows(all.at(-1));
  });

  browse("a table's page counts the positions with no capture, and a list that failed is tried again", "setup", async (user, page) => {
    await page.route("**/zugzwangs?*", (route) => route.abort(), { times: 1 });
    await user.visit("material=KPvN");
    const { white } = JSON.parse(await antitb("stats", "KPvN", "--json"));
    await page.locator(".quiet .card").first().getByText(`${white.quiet.win.toLocaleString("en")} ·`).waitFor();
    await user.press("Try again");
    await page.locator(".zugzwangs a", { hasText: "to move" }).nth(23).waitFor();
    assert.equal(await page.locator(".zugzwangs a").count(), 24);
  });

  browse("the list follows a folder as it fills, and offers the command for the rest", "setup", async (user, page) => {
    const folder = newFolder();
    await antitb("generate", "KvK", "--dtw", "--tables", folder);
    user.base = await serve("--time", "0", "--tables", folder);
    await user.visit("tables");
    await user.sees("1 table. Each");
    await user.sees("antitb generate --men 4 --dtw --tables");
    await antitb("generate", "KBNvK", "--dtw", "--tables", folder);
    await user.sees(/^7 tables\. Each/);
    await user.sees(/^707 tables: about/);
    await user.follow("KBNvK");
    await user.sees("White to move: DTW 148, cursed");
    const heights = await page.locator(".plot small").evaluateAll((labels) => labels.map((label) => label.offsetHeight));
    assert.equal(new Set(heights).size, 1);
  }, { by: ["touch"] });

  let server;
  browse("the depth to win stands beside DTZ", "fen=8/8/p7/8/8/8/7P/8_w", async (user, page) => {
    const { dtw } = JSON.parse(await antitb("probe", "8/8/p7/8/8/8/7P/8 w", "--json", "--tables", depths));
    await user.sees(`quickest win takes ${dtw} plies`);
    assert.match(await page.locator(".moves.win").textContent(), new RegExp(`DTZ · DTW.*1 · ${dtw}`));
    await user.follow("About PvP");
    await user.sees(/White to move: DTW \d+/);
  }, { server: () => (server ??= withDepths()) });

  browse("the command for a missing table builds it where the page finds it", `fen=${ROOK_WINS}`, async (user, page) => {
    await user.headline("The table KvR is missing");
    const env = { PATH: `${dirname(process.env.ANTITB)}:${process.env.PATH}` };
    await run("sh", ["-c", await page.locator("code").textContent()], { cwd: newFolder(), env });
    await user.headline("Black wins");
  }, { server: () => serve("--time", "0", "--tables", newFolder()), by: ["mouse", "touch"] });

  browse("a missing table has its cost on every page", "fen=kk6/8/8/8/8/8/8/4KKKK_w", async (user) => {
    for (const query of ["", "practice&fen=kk6/8/8/8/8/8/8/4KKKK_w", "practice&material=KKKKvKK", "material=KKKKvKK"]) {
      if (query) await user.visit(query);
      await user.sees("antitb generate KKKKvKK --tables /");
      await user.sees(/^3 tables: about \d+ \w+ of one core’s time, \d+ .iB of disk and at least \d+ .iB of memory/);
    }
  }, { by: ["mouse", "touch"] });
}
