// Stores the site, for the service worker to serve when there is no network.
//
// The page does the storing, since it holds the large files already. index.html goes in last, and names the files of
// its own build alone, so the store passes from one whole site to the next.

import { file } from "./download";
import { site } from "./site";
import { CACHE, FOLDER } from "./store";

/** Gives true once the site is stored, and false if the browser will not store it. */
export async function keepOffline(): Promise<boolean> {
  try {
    const [isStored] = await Promise.all([navigator.locks.request(CACHE, store), register()]);
    return isStored;
  } catch {
    return false;
  }
}

async function register(): Promise<void> {
  const registration = await navigator.serviceWorker.register("sw.js");
  const worker = registration.active ?? registration.waiting ?? registration.installing;
  while (worker?.state !== "activated") {
    if (!worker || worker.state === "redundant") throw new Error("the service worker did not start");
    await new Promise((changed) => worker.addEventListener("statechange", changed, { once: true }));
  }
}

async function store(): Promise<boolean> {
  const cache = await caches.open(CACHE);
  // If neither is this build's, the host has a newer one, which this tab must not take out of the store.
  const index =
    (await ours(await cache.match(FOLDER))) ?? (await ours(await fetch(location.href, { cache: "no-store" })));
  if (!index) return false;
  const paths = Object.keys(site.sizes);
  for (const path of paths) {
    if (!(await cache.match(path))) await cache.put(path, new Response(await file(path)));
  }
  await cache.put(FOLDER, new Response(index, { headers: { "Content-Type": "text/html; charset=utf-8" } }));
  const wanted = new Set([FOLDER, ...paths.map((path) => FOLDER + path)]);
  for (const request of await cache.keys()) {
    if (!wanted.has(request.url)) await cache.delete(request);
  }
  return true;
}

async function ours(page: Response | undefined): Promise<string | undefined> {
  const text = await page?.text();
  return text?.includes(site.build) ? text : undefined;
}
