// Shows pushes. It caches nothing: an old page could look like "all clear".
const OFFLINE = `<!doctype html><html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1"><title>No connection · Fallwatch</title>
<body style="font: 1.2rem system-ui; margin: 2rem"><main><h1>Fallwatch cannot be reached</h1>
<p>This says nothing about how anyone is. If you were alerted, phone the home or go there.</p>
<p><a href="/">Try again</a></p></main>`;

self.addEventListener("install", () => self.skipWaiting());
self.addEventListener("activate", (event) => event.waitUntil(self.clients.claim()));

self.addEventListener("fetch", (event) => {
  if (event.request.mode !== "navigate" || event.request.method !== "GET") return;
  const offline = () => new Response(OFFLINE, { status: 503, headers: { "Content-Type": "text/html" } });
  event.respondWith(fetch(event.request).catch(offline));
});

// Every push must show something, or iOS ends the subscription.
self.addEventListener("push", (event) => {
  const { title, body, tag, path, action, urgent } = event.data.json();
  event.waitUntil(
    self.registration.showNotification(title, {
      body,
      tag,
      icon: "/static/logo-192.png",
      data: { path },
      renotify: true,
      requireInteraction: urgent,
      vibrate: urgent ? [400, 150, 400, 150, 800] : [150],
      actions: action && urgent ? [{ action: "answer", title: action }] : [],
    }),
  );
});

async function open({ action, notification }) {
  // The page opens either way: it shows who won, or that the answer did not get through.
  if (action === "answer") await fetch(notification.data.path, { method: "POST" }).catch(() => {});
  await self.clients.openWindow(notification.data.path);
}

self.addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(open(event));
});
