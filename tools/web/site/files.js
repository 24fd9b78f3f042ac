// The site's tables, proofs and network, as files that a worker reads.
//
// Each file is cut into pieces that are named by their digests. So a probe fetches only what it reads,
// no host has to serve ranges, and a piece that is kept never goes stale.

/**
 * @typedef {object} Contents
 * @property {number} pieceBytes
 * @property {Record<string, [length: number, ...pieces: string[]]>} files By path.
 */

/** A search looks all over the proof's index, which must therefore fit. */
const RECENT_PIECES = 192;

export const pieceAddress = (/** @type {string} */ piece) => new URL(`../data/${piece}.bin`, import.meta.url);

const absent = (/** @type {string} */ reason) => Object.assign(new Error(reason), { code: "ENOENT" });

/** @type {(piece: string) => Uint8Array} It waits, since the read that needs it lies deep within a probe or a search. */
function fetchPiece(piece) {
  const request = new XMLHttpRequest();
  request.open("GET", pieceAddress(piece), false);
  request.responseType = "arraybuffer";
  try {
    request.send();
  } catch {
    throw absent("it is not on this device yet; it comes once you are online");
  }
  if (request.status !== 200) throw absent(`the site answers ${request.status} for it`);
  return new Uint8Array(request.response);
}

/** @type {(contents: Contents) => import("./antitb.js").Files} */
export function fetchedFiles({ pieceBytes, files }) {
  /** @type {Map<string, Uint8Array>} Oldest first. */
  const recent = new Map();

  /** @param {string} path */
  function entry(path) {
    if (!Object.hasOwn(files, path)) throw absent("the site has no such file");
    return files[path];
  }

  return {
    length: (path) => entry(path)[0],
    list: (folder) => Object.keys(files).filter((path) => path.startsWith(`${folder}/`)).map((path) => path.slice(folder.length + 1)),
    read(path, offset, into) {
      const piece = entry(path)[1 + Math.floor(offset / pieceBytes)];
      if (typeof piece !== "string") return 0;
      const bytes = recent.get(piece) ?? fetchPiece(piece);
      recent.delete(piece);
      recent.set(piece, bytes);
      if (recent.size > RECENT_PIECES) recent.delete([...recent.keys()][0]);
      const part = bytes.subarray(offset % pieceBytes).subarray(0, into.length);
      into.set(part);
      return part.length;
    },
  };
}
