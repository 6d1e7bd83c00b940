// The service worker, which keeps the site's own files so that it opens without a connection.
const scope = /** @type {any} */ (self);
const PREFIX = `keras-iris ${scope.registration.scope} `;
const CACHE = `${PREFIX}BUILD`;

async function keepFiles() {
  const build = location.search.slice(1);
  const names = Object.keys(await (await fetch("files.json", { cache: "no-cache" })).json());
  const needed = names.filter((name) => !name.includes("litert-") || name.includes(build));
  await (await caches.open(CACHE)).addAll(["./", ...needed].map((name) => new Request(name, { cache: "no-cache" })));
  await scope.skipWaiting();
}

async function dropOlderBuilds() {
  for (const key of await caches.keys()) if (key.startsWith(PREFIX) && key !== CACHE) await caches.delete(key);
  await scope.clients.claim();
}

/** @param {Request} request */
async function answer(request) {
  return (await caches.match(request, { cacheName: CACHE, ignoreSearch: true })) ?? fetch(request);
}

scope.oninstall = (/** @type {any} */ event) => event.waitUntil(keepFiles());
scope.onactivate = (/** @type {any} */ event) => event.waitUntil(dropOlderBuilds());
scope.onfetch = (/** @type {any} */ event) => event.respondWith(answer(event.request));
