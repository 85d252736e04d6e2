// Serves what offline.ts stored. It knows no build, so it is the same file in all of them.

import { CACHE, FOLDER } from "./store";

interface Asking extends Event {
  request: Request;
  respondWith(response: Promise<Response>): void;
}

/** How long the host gets to answer before the stored page is shown. */
const PATIENCE_MS = 3000;

const stored = (address: string) => caches.match(address, { cacheName: CACHE }).catch(() => undefined);

/** The host's page comes first, so that a rebuilt site shows at the next visit. */
async function page(request: Request): Promise<Response> {
  const fresh = fetch(request, { cache: "no-cache" });
  const timely = await Promise.race([
    fresh.catch(() => undefined),
    new Promise<undefined>((giveUp) => setTimeout(giveUp, PATIENCE_MS)),
  ]);
  return timely && timely.status < 400 ? timely : ((await stored(FOLDER)) ?? fresh);
}

addEventListener("fetch", (event) => {
  const asking = event as Asking;
  const { request } = asking;
  const address = request.url.replace(/[?#].*/, "");
  if (request.method !== "GET") return;
  if (request.mode === "navigate" && [FOLDER, `${FOLDER}index.html`].includes(address)) {
    asking.respondWith(page(request));
  } else if (address.startsWith(`${FOLDER}files/`)) {
    asking.respondWith(stored(address).then((response) => response ?? fetch(request)));
  }
});
