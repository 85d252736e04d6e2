// A program in a link's fragment, which no server is sent: #v=1&name=NAME&code=DEFLATED, in base64url.

import { deflateSync, inflateSync } from "fflate";
import { Refusal } from "./archive";
import { fromBase64, toBase64 } from "./bytes";
import type { Program } from "./examples";
import { isPython } from "./paths";

const LONGEST_CODE = 30_000; // characters in the link; mail and chat programs cut longer ones
const LARGEST_PROGRAM = 200_000;

export function fragmentFor({ name, text }: Program): string {
  const data = new TextEncoder().encode(text);
  const code = data.length <= LARGEST_PROGRAM && toBase64(deflateSync(data, { level: 9 }));
  if (code === false || code.length > LONGEST_CODE) {
    throw new Refusal("This program is too long for a link. Download it from Files, and send that.");
  }
  const safe = code.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return `#${new URLSearchParams({ v: "1", name: plainName(name), size: String(data.length), code: safe })}`;
}

export function isShared(fragment: string): boolean {
  return new URLSearchParams(fragment.slice(1)).has("v");
}

export function programIn(fragment: string): Program {
  const parts = new URLSearchParams(fragment.slice(1));
  if (parts.get("v") !== "1") throw new Refusal("A newer tfsh made this link. Reload the page while you are online.");
  const [code, size] = [parts.get("code") ?? "", Number(parts.get("size") ?? Number.NaN)];
  if (code.length > LONGEST_CODE || size > LARGEST_PROGRAM) throw new Refusal("This link holds too long a program.");
  try {
    // With room for one byte more than it should hold, a longer text shows, and takes no more memory.
    const packed = fromBase64(code.replaceAll("-", "+").replaceAll("_", "/"));
    const data = inflateSync(packed, { out: new Uint8Array(size + 1) });
    if (data.length !== size || !code) throw new RangeError();
    const text = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(data);
    return { name: plainName(parts.get("name") ?? ""), text };
  } catch {
    throw new Refusal("This link is damaged. Perhaps it was cut short when it was sent.");
  }
}

function plainName(name: string): string {
  const stem = name.replace(/^.*\/|\.[^.]*$/gs, "").replace(/[^\p{L}\p{N}_-]+/gu, "_");
  return `${[...stem].slice(0, 60).join("") || "shared"}.${isPython(name) ? "py" : "tfs"}`;
}
