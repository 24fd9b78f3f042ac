// Serves the site from the device. `pack.js` fills in the two constants.
//
// A new version waits until the old one's pages are closed, so that no page mixes the two.

/** @type {string[]} All but the pieces of data. */
const PAGE_FILES = [];
const VERSION = "";

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
// Sites in other folders of this host share its caches.
const { scope } = worker.registration;
const [PAGE_CACHE, DATA_CACHE] = [`page ${VERSION} ${scope}`, `data ${scope}`];

/** @type {(url: string) => string | undefined} The start of the SHA-256 digest that a piece must have. */
const digestIn = (url) => url.slice(scope.length).match(/^data\/([0-9a-f]+)\.bin$/)?.[1];

async function install() {
  const cache = await caches.open(PAGE_CACHE);
  await cache.addAll(PAGE_FILES.map((name) => new Request(name, { cache: "no-cache" })));
}

async function dropOldVersions() {
  const isOld = (/** @type {string} */ name) => name.startsWith("page ") && name.endsWith(` ${scope}`) && name !== PAGE_CACHE;
  await Promise.all((await caches.keys()).filter(isOld).map((name) => caches.delete(name)));
  const contents = await caches.match("explorer/contents.json", { cacheName: PAGE_CACHE });
  if (!contents) return;
  const [pieces, data] = [new Set(Object.values((await contents.json()).files).flat()), await caches.open(DATA_CACHE)];
  await Promise.all((await data.keys()).filter(({ url }) => !pieces.has(digestIn(url))).map((piece) => data.delete(piece)));
}

/** @type {(url: string, digest: string) => Promise<Response>} */
async function piece(url, digest) {
  const cache = await caches.open(DATA_CACHE);
  const kept = await cache.match(url);
  if (kept) return kept;
  // The browser's own cache would hold a second copy, and a bad one for good.
  const bytes = await (await fetch(url, { cache: "no-store" })).arrayBuffer();
  const found = [...new Uint8Array(await crypto.subtle.digest("SHA-256", bytes))].map((byte) => byte.toString(16).padStart(2, "0"));
  if (!found.join("").startsWith(digest)) return Response.error();
  // A device that is full can still use it once.
  await cache.put(url, new Response(bytes)).catch(() => {});
  return new Response(bytes);
}

/** @type {(request: Request) => Promise<Response>} */
async function pageFile(request) {
  const address = request.url.split(/[?#]/)[0].replace(/\/index\.html$/, "/");
  return (await caches.match(address, { cacheName: PAGE_CACHE, ignoreVary: true })) ?? fetch(request);
}

worker.addEventListener("install", (event) => event.waitUntil(install()));
worker.addEventListener("activate", (event) => event.waitUntil(dropOldVersions().finally(() => worker.clients.claim())));
worker.addEventListener("fetch", (event) => {
  const { request } = event;
  if (request.method !== "GET" || !request.url.startsWith(scope)) return;
  const digest = digestIn(request.url);
  event.respondWith(digest ? piece(request.url, digest) : pageFile(request));
});
