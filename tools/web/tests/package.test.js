// The npm package, as a program gets it. Run a copy of this file where the tarball is installed.
// $ANTITB_TABLES has the tables of four men, and $ANTITB_REFERENCE may name a folder with outside values.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { isMissingTable, openTablebase } from "antitb";

const { ANTITB, ANTITB_TABLES: FOLDER, ANTITB_REFERENCE: REFERENCE } = process.env;
const KINGS = "8/8/8/8/8/3K4/8/4k3 w - - 0 1";
const ROOK_WINS = "8/8/8/3K4/8/8/8/5r2 b - - 0 1";

const tables = await openTablebase(FOLDER);
const scratch = mkdtempSync(join(tmpdir(), "antitb-"));
after(() => rmSync(scratch, { recursive: true }));

test("the outside values of four men are matched", { skip: !REFERENCE }, () => {
  const rows = readFileSync(join(REFERENCE, "reference/values-4.tsv"), "utf8").trim().split("\n").slice(1);
  assert.ok(rows.length > 1000);
  for (const [fen, wdl, dtz] of rows.map((row) => row.split("\t"))) {
    assert.equal(tables.wdl(fen), Number(wdl), fen);
    // The outside distances are rounded above 100.
    assert.ok(Math.abs(tables.dtz(fen) - dtz) <= (Math.abs(tables.dtz(fen)) > 100 ? 2 : 0), fen);
  }
});

test("random positions have the command's values, also once their table is unpacked", () => {
  const drawn = execFileSync(ANTITB, ["find", "KRvNP", "--random", "200000", "--seed", "1"], { encoding: "utf8", maxBuffer: 1 << 28 });
  for (const [fen, , wdl, dtz] of drawn.trim().split("\n").map((row) => row.split("\t"))) {
    assert.deepEqual([tables.wdl(fen), tables.dtz(fen)], [Number(wdl), Number(dtz)], fen);
  }
});

test("the clock and the history count", () => {
  assert.deepEqual([tables.wdl(KINGS.replace("0 1", "99 80")), tables.category(KINGS.replace("0 1", "99 80"))], [2, 1]);
  const [best] = tables.rootMoves(KINGS);
  assert.deepEqual({ ...best, dtw: null }, { uci: tables.bestLine(KINGS)[0], category: 2, dtz: 2, dtw: null, certain: true });
  const afterKd2 = "8/8/8/8/8/8/3K4/4k3 b - - 1 1";
  const kd2 = tables.rootMoves(KINGS.replace("0 1", "8 5"), [afterKd2, KINGS, afterKd2]).find(({ uci }) => uci === "d3d2");
  assert.equal(kd2.category, 0);
  assert.deepEqual([tables.completeMen(), tables.tables().length], [4, 714]);
});

test("a map of files can be filled as probes ask for them", async () => {
  execFileSync(ANTITB, ["generate", "KvR", "--dtw", "--tables", scratch], { stdio: "ignore" });
  const files = new Map();
  const fetched = await openTablebase(files);
  for (const name of ["KvR.wdl", "KvR.dtw"]) {
    assert.throws(() => fetched.dtw(ROOK_WINS), (error) => isMissingTable(error) && error.file === name);
    files.set(name, readFileSync(join(scratch, name)));
    fetched.refresh();
  }
  assert.equal(fetched.dtw(ROOK_WINS), 32);
  assert.deepEqual(fetched.tables(), ["KvR"]);
});

test("bad input and bad files throw, and later probes still answer", async () => {
  assert.throws(() => tables.wdl("8/8/8 w"), RangeError);
  assert.throws(() => tables.wdl("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w"), /32 men are too many/);
  assert.throws(() => tables.wdl(7), TypeError);
  assert.throws(() => tables.rootMoves(KINGS, KINGS), TypeError);
  await assert.rejects(openTablebase(join(scratch, "none")), { code: "ENOENT" });
  await assert.rejects(openTablebase(FOLDER, { rules: "chess" }), RangeError);
  await assert.rejects(openTablebase(FOLDER, { memory: -1 }), RangeError);
  const fics = await openTablebase(FOLDER, { rules: "fics" });
  assert.throws(() => fics.wdl(KINGS), { name: "TableError", message: /built for lichess rules/ });

  const folder = mkdtempSync(join(scratch, "damaged"));
  writeFileSync(join(folder, "KvK.wdl"), readFileSync(join(FOLDER, "KvK.wdl")));
  cpSync(join(FOLDER, "KvR.wdl"), join(folder, "KvR.wdl"));
  truncateSync(join(folder, "KvK.wdl"), 70);
  const damaged = await openTablebase(folder);
  assert.throws(() => damaged.wdl(KINGS), { name: "TableError", message: /KvK.wdl is damaged/ });
  assert.equal(damaged.wdl(ROOK_WINS), 2);
  damaged.close();
  assert.throws(() => damaged.wdl(ROOK_WINS), /closed/);
  assert.equal(tables.wdl(KINGS), 2);
});
