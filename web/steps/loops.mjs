// Assembles the WebAssembly routines of loops/ into out/. tfsh/web/platform/loops.py puts them to work in NumPy.
//
// They form a shared library as Emscripten knows them, so they work on Pyodide's own memory and ctypes can load them.

import { writeFileSync } from "node:fs";
import wabt from "wabt";
import { checksum } from "./loops/checksum.mjs";
import { elementwise } from "./loops/elementwise.mjs";
import { F32, F64, Library } from "./loops/library.mjs";
import { product } from "./loops/product.mjs";

const assembler = await wabt();

function assemble(isFused) {
  const library = new Library();
  const parts = [
    checksum(library),
    ...[F32, F64].flatMap((type) => [product(library, type, isFused), elementwise(library, type)]),
  ];
  const module = assembler.parseWat("loops.wat", library.around(parts), { relaxed_simd: true });
  module.validate({ relaxed_simd: true });
  const { buffer } = module.toBinary({});
  return Buffer.concat([buffer.subarray(0, 8), library.firstSection(), buffer.subarray(8)]);
}

// Not every browser can multiply and add in one instruction.
writeFileSync("out/fused.wasm", assemble(true));
writeFileSync("out/plain.wasm", assemble(false));
