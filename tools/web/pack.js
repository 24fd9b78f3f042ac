// Completes a site that has its WebAssembly: node pack.js SITE TABLES

import { createHash } from "node:crypto";
import { cpSync, mkdirSync, readFileSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

/** Most tables of four men are one piece, and a look-up in a proof fetches little that it does not need. */
const PIECE_BYTES = 128 << 10;
/** The server sends this as a header. */
const POLICY = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; base-uri 'none'";

const [site, tables] = process.argv.slice(2);
const source = (/** @type {string} */ path) => join(import.meta.dirname, "../..", path);
const digest = (/** @type {Uint8Array} */ bytes) => createHash("sha256").update(bytes).digest("hex").slice(0, 32);

/** @type {(path: string) => [number, ...string[]]} */
function cutIntoPieces(path) {
  const bytes = readFileSync(path);
  const pieces = Array.from({ length: Math.ceil(bytes.length / PIECE_BYTES) }, (_, at) => {
    const piece = bytes.subarray(at * PIECE_BYTES, (at + 1) * PIECE_BYTES);
    writeFileSync(join(site, "data", `${digest(piece)}.bin`), piece);
    return digest(piece);
  });
  return [bytes.length, ...pieces];
}

/** @type {(name: string, ...changes: [from: string, to: string][]) => void} Moves a file up from `explorer`. */
function moveToTop(name, ...changes) {
  renameSync(join(site, "explorer", name), join(site, name));
  writeFileSync(join(site, name), changes.reduce((text, [from, to]) => {
    if (!text.includes(from)) throw new Error(`${name} lacks ${from}`);
    return text.replace(from, () => to);
  }, readFileSync(join(site, name), "utf8")));
}

for (const folder of ["src/serve/explorer", "tools/web/site"]) cpSync(source(folder), join(site, "explorer"), { recursive: true });
cpSync(source("LICENSE-GPL"), join(site, "LICENSE.txt"));

// Not every host compresses. Under a name in .gz, some would have the browser unpack it first.
writeFileSync(join(site, "explorer/code.bin"), gzipSync(readFileSync(join(site, "explorer/antitb_bg.wasm")), { level: 9 }));
rmSync(join(site, "explorer/antitb_bg.wasm"));

mkdirSync(join(site, "data"));
const paths = [
  ["e3.proof", source("src/proof/e3.proof")],
  ["weights.bin", source("src/solve/network/weights.bin")],
  ...readdirSync(tables).sort().filter((name) => /^\w+\.(wdl|dtz|dtw)$/.test(name)).map((name) => [`tables/${name}`, join(tables, name)]),
];
const files = Object.fromEntries(paths.map(([name, path]) => [name, cutIntoPieces(path)]));
writeFileSync(join(site, "explorer/contents.json"), JSON.stringify({ pieceBytes: PIECE_BYTES, files }));

moveToTop("app.webmanifest");
moveToTop("index.html", ["<title>", `<meta http-equiv="Content-Security-Policy" content="${POLICY}">\n  <link rel="manifest" href="app.webmanifest">\n  <title>`]);
const below = readdirSync(join(site, "explorer")).sort().filter((name) => name !== "service-worker.js");
const names = ["app.webmanifest", ...below.map((name) => `explorer/${name}`)];
const version = digest(Buffer.concat(["index.html", ...names].map((name) => readFileSync(join(site, name)))));
moveToTop("service-worker.js", ["PAGE_FILES = []", `PAGE_FILES = ${JSON.stringify(["./", ...names])}`], ['VERSION = ""', `VERSION = "${version}"`]);
