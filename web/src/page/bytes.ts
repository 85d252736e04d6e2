// Bytes as base64, which is how they cross JSON and fit in a link.

const PIECE = 0x8000;

export function toBase64(data: Uint8Array): string {
  const pieces = [];
  for (let at = 0; at < data.length; at += PIECE) pieces.push(String.fromCharCode(...data.subarray(at, at + PIECE)));
  return btoa(pieces.join(""));
}

export function fromBase64(text: string): Uint8Array {
  const letters = atob(text);
  const data = new Uint8Array(letters.length);
  for (let at = 0; at < data.length; at++) data[at] = letters.charCodeAt(at);
  return data;
}

export function sameBytes(one: Uint8Array, other: Uint8Array): boolean {
  return one.length === other.length && one.every((byte, at) => byte === other[at]);
}
