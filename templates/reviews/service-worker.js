// Keeps the app's shell, so that it opens with no signal. Nothing from /api/ is ever cached.
const CACHE = "lusweb-{{ version }}";
const SHELL = ["/visit/"{% for name in files %}, "/static/{{ name }}"{% endfor %}];

self.addEventListener("install", (event) => {
  event.waitUntil(caches.open(CACHE).then((cache) => cache.addAll(SHELL)).then(() => self.skipWaiting()));
});

self.addEventListener("activate", (event) => {
  const stale = caches.keys().then((names) => names.filter((name) => name !== CACHE));
  event.waitUntil(stale.then((names) => Promise.all(names.map((name) => caches.delete(name)))).then(() => self.clients.claim()));
});

self.addEventListener("fetch", (event) => {
  const { pathname } = new URL(event.request.url);
  if (event.request.method === "GET" && SHELL.includes(pathname)) {
    event.respondWith(caches.match(pathname, { ignoreVary: true }).then((kept) => kept ?? fetch(event.request)));
  }
});
