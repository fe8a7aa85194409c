// Phones show notifications only through a service worker. This one caches nothing. A tag is a session's address.
self.addEventListener('notificationclick', (event) => {
  const address = event.notification.tag;
  event.notification.close();
  event.waitUntil(
    clients.matchAll({ type: 'window', includeUncontrolled: true }).then((tabs) => {
      const open = tabs.find((tab) => tab.url === address);
      return open ? open.focus() : clients.openWindow(address);
    }),
  );
});
