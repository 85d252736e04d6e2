// CRC-32C, which checkpoints, records and event files carry. It goes a byte at a time, through a table.

import { add, count, each, locals, mul, op, params, set, when } from "./library.mjs";

const POLYNOMIAL = 0x82f63b78;

export function checksum(library) {
  const table = library.reserve(256 * 4);
  const entry = (byte) => add(table, mul(byte, 4));
  const inverted = (value) => op("i32.xor", value, -1);
  const oneBit = set("$crc", op("i32.xor", op("i32.shr_u", "$crc", 1), mul(op("i32.and", "$crc", 1), POLYNOMIAL)));
  const fillTable = count(
    "$i",
    256,
    1,
    set("$crc", "$i") + each(8, () => oneBit) + op("i32.store", entry("$i"), "$crc"),
  );
  const lowByte = op("i32.and", op("i32.xor", "$crc", op("i32.load8_u", add("$data", "$i"))), 255);
  return `(func (export "crc32c") ${params("$so_far $data $length")} (result i32) ${locals("$i $crc")}
    ${when(op("i32.eqz", op("i32.load", entry(1))), fillTable)}
    ${set("$crc", inverted("$so_far"))}
    ${count("$i", "$length", 1, set("$crc", op("i32.xor", op("i32.load", entry(lowByte)), op("i32.shr_u", "$crc", 8))))}
    ${inverted("$crc")})`;
}
