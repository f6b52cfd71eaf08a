// Keeps the app's shell, so that it opens with no signal. Nothing from /api/ is ever cached.
const CACHE = "lusweb-{{ version }}";
const APP = "/visit/";
const ENTRANCES = ["/", "/login/"];
const SHELL = [APP{% for name in files %}, "/static/{{ name }}"{% endfor %}];

self.addEventListener("install", (event) => {
  event.waitUntil(caches.open(CACHE).then((cache) => cache.addAll(SHELL)).then(() => self.skipWaiting()));
});

self.addEventListener("activate", (event) => {
  const stale = caches.keys().then((names) => names.filter((name) => name !== CACHE));
  event.waitUntil(stale.then((names) => Promise.all(names.map((name) => caches.delete(name)))).then(() => self.clients.claim()));
});

// Other pages share some of the app's files, and must get the server's present ones.
async function fromShell({ request, clientId }, pathname) {
  const page = request.mode === "navigate" ? request : await self.clients.get(clientId);
  const isForApp = !page || new URL(page.url).pathname === APP;
  return (isForApp && (await caches.match(pathname, { ignoreVary: true }))) || fetch(request);
}

self.addEventListener("fetch", (event) => {
  const { method, mode, url } = event.request;
  const { pathname } = new URL(url);
  if (method !== "GET") return;
  if (SHELL.includes(pathname)) event.respondWith(fromShell(event, pathname));
  else if (mode === "navigate" && ENTRANCES.includes(pathname))
    event.respondWith(fetch(event.request).catch(() => Response.redirect(APP)));
});
