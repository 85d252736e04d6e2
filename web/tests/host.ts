// A plain file server on loopback. Like many static hosts, it sets no header but the type.

import { readFile } from "node:fs/promises";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";

const TYPES: Record<string, string> = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".css": "text/css",
  ".txt": "text/plain",
  ".wasm": "application/wasm",
};

export interface Host {
  origin: string;
  /** The path of each request so far, and "connection" for each that was opened. */
  heard: string[];
  close(): Promise<void>;
}

/** `folders` gives the folder under each path, such as "/a/b/". It may be changed at any time. */
export async function host(folders: Record<string, string>): Promise<Host> {
  const heard: string[] = [];
  const answer: RequestListener = async (request, response) => {
    const path = new URL(request.url ?? "/", "http://host").pathname;
    heard.push(path);
    const [under] = Object.keys(folders)
      .filter((each) => path.startsWith(each))
      .sort((a, b) => b.length - a.length);
    const name = path.slice(under?.length) || "index.html";
    const data = under && (await readFile(join(folders[under] ?? "", name)).catch(() => null));
    if (data) response.writeHead(200, { "Content-Type": TYPES[extname(name)] ?? "application/octet-stream" }).end(data);
    else response.writeHead(404).end();
  };
  const server = createServer(answer).on("connection", () => heard.push("connection"));
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  const close = () =>
    new Promise<void>((closed) => {
      server.close(() => closed());
      server.closeAllConnections();
    });
  return { origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, heard, close };
}
