import assert from "node:assert/strict";
import { ROOK_WINS, api, browse, searching, serve } from "./driver.js";

/** Seven men, and White gives up all of its own by force. */
const WON_BY_SEARCH = "8/8/8/8/8/pp3pp1/8/RR5R_w";
/** White throws the win away with its second move, and Black hands it back. */
const GAME = "1. e3 d5 2. a3 d4 3. exd4 Qxd4 4. h3 Qxd2 5. Qxd2 Bxh3 6. Rxh3";

export default function tests() {
  browse("a search proves a position above the tables, and its line is played", `fen=${WON_BY_SEARCH}`, async (user) => {
    await user.sees("Proved by a search");
    await user.press("Add this line");
    await user.sees("Delete from here");
    await user.press("Last position (End)");
    await user.headline("has won");
  }, { server: searching });

  browse("a search shows that it is busy, and ends when the user moves on", "#moves=g3", async (user, page) => {
    await user.headline(/^Estimate: \d+% for White/);
    await page.locator(".summary[aria-busy] .busy").waitFor();
    const release = await user.holdAnswers();
    const cancelled = page.waitForEvent("requestfailed", (request) => request.url().includes("/analysis?"));
    await user.play("g7g6");
    await cancelled;
    assert.equal(await page.locator("h1").textContent(), "Looking it up");
    assert.equal(await page.locator(".moves").count(), 0);
    release();
    await user.headline("Estimate");
    await user.press("Analyse");
    await user.headline("Not proved");
    if (user.means === "keyboard") assert.equal(await page.evaluate(() => document.activeElement.textContent), "Analyse");
  }, { server: () => serve("--time", "600") });

  browse("a server that does not search offers none", "#moves=g3", async (user, page) => {
    await user.headline("Not proved");
    await user.sees("it was started with --time 0");
    assert.equal(await page.getByRole("button", { name: /Analyse|Review/ }).count(), 0);
  }, { server: api, by: ["mouse"] });

  browse("the page of a server with no options searches, and another site's page cannot", "#moves=g3", async (user, page) => {
    await user.headline("Estimate");
    const other = await page.context().newPage();
    await other.goto(`${api.replace("127.0.0.1", "localhost")}antichess`);
    const target = `${user.base}explorer/analysis?fen=${WON_BY_SEARCH}`;
    const [reply] = await Promise.all([other.waitForResponse(target), other.evaluate((url) => void fetch(url, { mode: "no-cors" }), target)]);
    assert.equal(reply.status(), 403);
    await other.close();
  }, { server: serve, by: ["mouse"] });

  browse("a pasted game gets a plot with its turning points, which a reload keeps", "", async (user, page) => {
    await user.enter("PGN", GAME);
    await page.locator(".score circle.loss").first().waitFor();
    await page.reload();
    await page.locator(".score").waitFor();
    assert.equal(await page.locator(".score .proved, .score .guessed").count(), 11);
    await user.hit(page.locator(".turns button", { hasText: "1...d5?" }));
    await user.shows("rnbqkbnr/ppp1pppp/8/3p4/8/4P3/PPPP1PPP");
    if (user.means === "keyboard") return;
    await user.hit(page.locator(".score"));
    await page.locator(".line > [aria-current]", { hasText: /exd4|Qxd4/ }).waitFor();
  }, { server: searching });

  browse("a game's mistakes are replayed as exercises", `fen=${ROOK_WINS}#moves=Rf5+Ke5`, async (user, page) => {
    await user.press("Review the game");
    await user.follow("Replay Black’s 1 mistake");
    await user.headline("Find the win for Black");
    await user.play("f1f5");
    await user.sees("That is what was played in the game");
    await user.press("Try again");
    await user.play("f1d1");
    await user.sees("It is proved to lose");
    await user.press("Try again");
    await user.press("Hint");
    await page.locator(".arrow circle").waitFor();
    await user.press("Show the move");
    await page.locator(".arrow path").waitFor();
    await user.play("f1a1");
    await user.headline("Ra1 is right");
    await user.press("Back to the game");
    await user.sees("Replay Black’s 1 mistake");
  }, { server: searching });
}
