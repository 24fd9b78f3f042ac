import assert from "node:assert/strict";
import { ROOK_WINS, browse } from "./driver.js";

const TWO_GAMES = `[White "Ann"]\n[Black "Bob"]\n[Variant "Antichess"]\n\n1. e3 { [%clk 0:03:00] best } b5 (1... e6 2. b4) 2. Bxb5 *

[Event "Second"]\n\n1. g3 g6 *`;

const clipboard = (page) => page.evaluate(() => navigator.clipboard.readText());

export default function tests() {
  browse("variations survive a reload, Back and a change of clock", `fen=${ROOK_WINS}`, async (user, page) => {
    const isWhole = async (clock) => {
      await user.shows(`8/8/4K3/8/8/8/8/r7 b - - ${clock} 2`);
      assert.equal(await user.line(), "1...Ra1 2.Kd6 2.Ke6");
      assert.equal(await page.locator(".variation [aria-current]").textContent(), "2.Ke6");
    };
    await user.play("f1a1 d5d6");
    await user.press("Back (←)");
    await user.play("d5e6");
    await isWhole(2);
    await page.reload();
    await isWhole(2);
    await user.follow("Endgames");
    await user.headline("Endgames");
    await page.goBack();
    await isWhole(2);
    await user.enter("Clock", "99");
    await isWhole(99);
    await user.headline("the fifty-move rule saves White");
    await page.reload();
    await isWhole(99);
  });

  browse("a clock that is set after a pawn move holds from there on", "fen=8/8/8/3K4/8/8/p7/8_b#moves=a1=R+Kd6&at=2", async (user, page) => {
    await user.enter("Clock", "95");
    await user.headline("the fifty-move rule saves White");
    await page.reload();
    await user.shows("8/8/3K4/8/8/8/8/r7 b - - 95 2");
    await user.press("First position (Home)");
    await user.shows("8/8/8/3K4/8/8/p7/8 b - - 0 1");
  });

  browse("a variation is visited, made the main line and deleted", "#moves=e3+b5+(+e6+b4+)+Bxb5&at=2", async (user, page) => {
    if (user.means === "keyboard") await page.keyboard.press("Shift+ArrowRight");
    else await user.press("1...e6");
    await user.press("Make main line");
    await page.locator(".variation", { hasText: "1...b5" }).waitFor();
    assert.equal(await user.line(), "1.e3 e6 1...b5 2.Bxb5 2.b4");
    await user.press("Delete from here");
    await user.shows("rnbqkbnr/pppppppp/8/8/8/4P3");
    assert.equal(await user.line(), "1.e3 b5 2.Bxb5");
    await page.goBack();
    await user.sees("2.b4");
  });

  browse("no quick press is lost", `fen=${ROOK_WINS}`, async (user, page) => {
    await page.route("**/position?*", (route) => setTimeout(() => route.continue().catch(() => {}), 100));
    for (const [key, name] of [...Array(6).fill(["ArrowRight", /^Forward/]), ["ArrowLeft", /^Back/]]) {
      await (user.means === "keyboard" ? page.keyboard.press(key) : user.press(name));
    }
    await page.waitForURL(/#moves=(\w+\+){5}\w+&at=5$/);
  });

  browse("the address catches up with a held key, which may not flood the browser", `fen=${ROOK_WINS}&flip#moves=Ra1+Kd6`, async (user, page) => {
    const changes = await page.evaluate(async () => {
      let count = 0;
      navigation.addEventListener("currententrychange", () => count++);
      for (let press = 0; press < 251; press++) document.dispatchEvent(new KeyboardEvent("keydown", { key: press % 2 ? "ArrowRight" : "ArrowLeft" }));
      await new Promise((resume) => setTimeout(resume));
      return count;
    });
    assert.ok(changes < 100, String(changes));
    await page.waitForURL(/&flip#moves=Ra1\+Kd6&at=1$/);
  }, { by: ["keyboard"] });

  browse("PGN is loaded and copied, and Back returns to the tree before", `fen=${ROOK_WINS}#moves=Ra1`, async (user, page) => {
    await user.enter("PGN", TWO_GAMES);
    await user.sees("Ann – Bob");
    await user.shows("rnbqkbnr/p1pppppp/8/1B6/8/4P3");
    await user.press("Copy PGN");
    await user.sees("Copied");
    assert.equal(await clipboard(page), '[White "Ann"]\n[Black "Bob"]\n[Variant "Antichess"]\n\n1. e3 {best} 1... b5 ( 1... e6 2. b4 ) 2. Bxb5 *');
    await user.choose("Game, of 2", "2. Second");
    await user.shows("rnbqkbnr/pppppp1p/6p1");
    await page.getByRole("combobox").focus();
    await page.keyboard.press("ArrowLeft");
    await user.shows("rnbqkbnr/pppppppp/8/8/8/6P1");
    await page.goBack();
    await user.sees("Ann – Bob");
    await page.goBack();
    await user.shows("8/8/8/3K4/8/8/8/r7 w");
    await user.press("Copy FEN");
    await user.sees("Copied");
    assert.equal(await clipboard(page), "8/8/8/3K4/8/8/8/r7 w - - 1 2");

    await page.evaluate(() => navigator.clipboard.writeText("1. d4 e5"));
    await page.keyboard.press("Control+v");
    await user.shows("rnbqkbnr/pppp1ppp/8/4p3/3P4");
  }, { inTurn: true });

  browse("a comment stays before its variation, and the page's own address is pasted back", "", async (user, page) => {
    await user.enter("PGN", "1. e3 b5 ( {Alternatively} 1... e6 $5 )");
    await page.locator(".variation", { hasText: "Alternatively1...e6!?" }).waitFor();
    const address = page.url().replace("127.0.0.1", "another.machine");
    await user.visit(`fen=${ROOK_WINS}`);
    await user.enter("FEN", address);
    await page.locator(".variation", { hasText: "Alternatively1...e6!?" }).waitFor();
    assert.match(await user.field("PGN").inputValue(), /1\. e3 b5 \( \{Alternatively\} 1\.\.\. e6 \$5 \) \*$/);
    await (user.means === "keyboard" ? page.keyboard.press("Shift+ArrowRight") : user.press("1...e6!?"));
    await user.press("Make main line");
    await page.waitForURL(/moves=e3\+e6\+%245\+%7BAlternatively%7D/);
  });

  browse("after a clock is typed the next press counts, and the map stays open", `fen=${ROOK_WINS}`, async (user, page) => {
    await page.route("**/position?*", (route) => setTimeout(() => route.continue().catch(() => {}), 150));
    await user.type("Clock", "10");
    if (user.means === "mouse") await user.square("f1").dragTo(user.square("a1"));
    else await user.play("f1a1");
    await user.shows("8/8/8/3K4/8/8/8/r7 w - - 11 2");
    await user.press("Map the Black rook on a1");
    await page.locator(".legend").waitFor();
    await user.enter("Clock", "99");
    await user.sees("the clock at 99");
    assert.equal(await page.locator(".mark").count(), 63);
  });

  browse("lichess's addresses are read, and an illegal move is named", "", async (user) => {
    await user.enter("FEN", "https://lichess.org/analysis/antichess/8/8/8/3K4/8/8/8/5r2_b_-_-_0_1?color=black");
    await user.shows(ROOK_WINS);
    await user.enter("FEN", "https://lichess.org/analysis/pgn/e3_b5_Bxb5#3");
    await user.shows("rnbqkbnr/p1pppppp/8/1B6/8/4P3");
    await user.enter("FEN", "https://lichess.org/abcd1234/black#12");
    await user.sees("download the PGN from https://lichess.org/game/export/abcd1234");
    await user.enter("FEN", "https://lichess.org/analysis");
    await user.sees("this lichess address holds none");
    await user.enter("PGN", "1. e3 b5 2. a3");
    await user.sees("2. a3 is not legal: Bxb5 is compulsory");
    assert.equal(await user.field("PGN").inputValue(), "1. e3 b5 2. a3");
    await user.enter("PGN", "hello there");
    await user.sees("1. hello");
    assert.equal(await user.line(), "1.e3 b5");
  });
}
