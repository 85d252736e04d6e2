// The page's readers of links, exports and visits, on seeded random input. These need no browser.

import { expect, test } from "@playwright/test";
import fc from "fast-check";
import { zipSync } from "fflate";
import { pack, Refusal, unpack } from "../src/page/archive";
import { fragmentFor, programIn } from "../src/page/links";
import { isSoundPath } from "../src/page/paths";
import { readVisit } from "../src/page/visits";

fc.configureGlobal({ seed: 1913, numRuns: 200 });

const anyText = fc.string({ unit: "binary" });
const bytesOf = (text: string) => new TextEncoder().encode(text);

function orRefusal<T>(read: () => T): T | null {
  try {
    return read();
  } catch (fault) {
    expect(fault).toBeInstanceOf(Refusal);
    return null;
  }
}

test("a link of version 1 still opens", () => {
  expect(programIn("#v=1&name=sum.tfs&size=9&code=KyrNUzBU0FYwAgA")).toEqual({ name: "sum.tfs", text: "run 1 + 2" });
});

test("a link gives back its text, under a plain name", () => {
  fc.assert(
    fc.property(anyText, anyText, (name, text) => {
      const program = programIn(fragmentFor({ name, text }));
      expect(program.text).toBe(text);
      expect(program.name).toMatch(/^[\p{L}\p{N}_-]+\.(tfs|py)$/u);
    }),
  );
});

test("a link that is cut short is refused, and never gives a part", () => {
  fc.assert(
    fc.property(anyText, fc.nat(), (text, at) => {
      const link = fragmentFor({ name: "a.tfs", text });
      expect(orRefusal(() => programIn(link.slice(0, at % link.length)).text) ?? text).toBe(text);
    }),
  );
});

test("a link past the limits is refused", () => {
  expect(() => fragmentFor({ name: "a.tfs", text: "a".repeat(200_001) })).toThrow("too long");
  const link = fragmentFor({ name: "a.tfs", text: "a".repeat(200_000) });
  expect(() => programIn(link.replace("size=200000", "size=10"))).toThrow("damaged");
  expect(() => programIn(link.replace("size=200000", "size=9e9"))).toThrow("too long");
});

const someFiles = fc
  .array(fc.tuple(fc.string({ unit: "grapheme" }), fc.uint8Array()))
  .map(
    (pairs) =>
      new Map(pairs.map(([name, data]) => [`work/${name}`, data] as const).filter(([path]) => isSoundPath(path))),
  );

test("an export gives back every file", () => {
  fc.assert(fc.property(someFiles, (files) => void expect(unpack(pack(files))).toEqual(files)));
});

test("a damaged export is refused, or gives only sound paths", () => {
  fc.assert(
    fc.property(someFiles, fc.nat(), fc.nat(255), (files, at, byte) => {
      const archive = pack(files);
      archive[at % archive.length] = byte;
      expect([...(orRefusal(() => unpack(archive))?.keys() ?? [])].every(isSoundPath)).toBe(true);
    }),
  );
});

test("an export that was unpacked and packed again opens, and one of a later format says so", () => {
  const data = bytesOf("1");
  const again = zipSync({ "x/tfsh-work.json": bytesOf('{"format": 1}'), "x/work/a": data, "x/../b": data, c: data });
  expect(unpack(again)).toEqual(new Map([["work/a", data]]));
  expect(() => unpack(zipSync({ "tfsh-work.json": bytesOf('{"format": 2}') }))).toThrow("newer");
});

test("a visit is read only if all its parts have their form", () => {
  const earlier = { statements: ["a = 1"], seconds: 0, hasPython: false };
  const visit = { format: 1, at: 1, program: "a.tfs", typed: [], transcript: [], earlier, task: "1.2" };
  expect(readVisit(bytesOf(JSON.stringify(visit)))).toEqual(visit);
  fc.assert(
    fc.property(fc.constantFrom(...Object.keys(visit)), fc.jsonValue(), (key, value) => {
      const found = readVisit(bytesOf(JSON.stringify({ ...visit, [key]: value })));
      if (!found) return;
      const texts = [found.program, found.task, ...found.typed, ...found.transcript, ...found.earlier.statements];
      expect(texts.every((each) => typeof each === "string")).toBe(true);
      expect(found.task).toMatch(/^[\d.]*$/);
    }),
  );
});
