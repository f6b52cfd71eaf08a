// The service worker that shows alerts. It is apart from the nurse's, as it is for everyone and caches nothing.
/** @type {any} */ const worker = self;

worker.addEventListener("install", () => worker.skipWaiting());

worker.addEventListener("push", (/** @type {any} */ event) => {
  const { title, url, tag, is_pressing } = event.data.json();
  const options = { body: "Open lusweb to see it.", icon: "/static/visit/icon.png", tag, data: url };
  event.waitUntil(
    worker.registration.showNotification(title, { ...options, requireInteraction: is_pressing }),
  );
});

worker.addEventListener("notificationclick", (/** @type {any} */ event) => {
  event.notification.close();
  event.waitUntil(worker.clients.openWindow(event.notification.data));
});
