// Arithmetic and comparisons on several elements at once, which NumPy's build for WebAssembly does one by one.
//
// Each result is exactly what NumPy's own loop gives, and that loop still takes any layout with gaps or overlaps.

import * as wat from "./library.mjs";

const { add, advance, all, any, below, each, eq, locals, mul, op, repeat, set, sub, when } = wat;
const { VECTOR_BYTES, unpack } = wat;

// Vectors in one turn of a loop. The truth values for four of float32 just fill one.
const UNROLLED = 4;
const LONG = 1 << 16;

export function elementwise(library, type) {
  const of =
    (name) =>
    (...operands) =>
      op(`${type.vector}.${name}`, ...operands);
  // A nan wins on either side. WebAssembly's own max and min are much slower.
  const extreme = (beats) => (x, y) => op("v128.bitselect", x, y, op("v128.or", of(beats)(x, y), of("ne")(x, x)));
  const unary = { sqrt: of("sqrt"), absolute: of("abs"), negative: of("neg"), square: (x) => of("mul")(x, x) };
  const binary = { add: of("add"), subtract: of("sub"), multiply: of("mul"), divide: of("div") };
  const extremes = { maximum: extreme("gt"), minimum: extreme("lt") };
  const tests = {
    equal: of("eq"),
    not_equal: of("ne"),
    greater: of("gt"),
    greater_equal: of("ge"),
    less: of("lt"),
    less_equal: of("le"),
  };
  const loops = (table, inputs, output) =>
    Object.entries(table).map(([ufunc, compute]) =>
      library.loop(ufunc, type, (decline) => loop(type, inputs, output, compute, decline)),
    );
  return [
    ...loops(unary, ["$x"], numbers(type)),
    ...loops({ ...binary, ...extremes }, ["$x", "$y"], numbers(type)),
    ...loops(tests, ["$x", "$y"], truths(type)),
  ].join("\n");
}

/** How results are stored: `one` from a vector's first lane, and `many` from the locals $result0, $result1 and so on. */
function numbers({ size, bits }) {
  return {
    size,
    one: (result) => op(`v128.store${bits}_lane 0`, "$out", result),
    many: each(UNROLLED, (v) => op(`v128.store offset=${v * VECTOR_BYTES}`, "$out", `$result${v}`)),
  };
}

function truths({ lanes }) {
  const halves = [0, 2].map((v) => op("i16x8.narrow_i32x4_s", `$result${v}`, `$result${v + 1}`));
  const bytes = op("i8x16.narrow_i16x8_s", ...halves);
  // A true lane has all its bits set, and NumPy wants 1. A lane of float64 is two bytes by now.
  const many =
    lanes === 4
      ? op("v128.store", "$out", op("i8x16.neg", bytes))
      : op("v128.store64_lane 0", "$out", op("i8x16.neg", op("i8x16.narrow_i16x8_s", bytes, bytes)));
  return { size: 1, one: (result) => op("v128.store8_lane 0", "$out", op("i8x16.neg", result)), many };
}

function loop({ size, lanes, bits }, inputs, output, compute, decline) {
  const operands = [...inputs, "$out"];
  const [arrays, strides] = [operands.join(" "), operands.map((name) => `${name}_stride`).join(" ")];
  const first = (input) => op(`v128.load${bits}_splat`, input);
  const past = (elements) =>
    operands.map((name) => advance(name, mul(`${name}_stride`, elements))).join("") + advance("$count", -elements);

  // An input is one number for all, or has no gaps. It is the output itself, or well clear of it, unlike in a running sum.
  const isClear = (a, b) => below(mul("$count", size), add(sub(a, b), 1));
  const fits = (input) =>
    any(
      all(eq(`${input}_stride`, size), eq(input, "$out")),
      all(eq(`${input}_stride`, size), isClear(input, "$out"), isClear("$out", input)),
      all(eq(`${input}_stride`, 0), isClear(input, "$out")),
    );

  const values = inputs.map((input) => `${input}_value`);
  const byVectors = (constant) => {
    const moving = inputs.filter((input) => input !== constant);
    const load = (v) => moving.map((input) => set(`${input}_value`, op(`v128.load offset=${v * VECTOR_BYTES}`, input)));
    const turn =
      each(UNROLLED, (v) => load(v).join("") + set(`$result${v}`, compute(...values))) +
      output.many +
      moving.map((input) => advance(input, UNROLLED * VECTOR_BYTES)).join("") +
      advance("$out", UNROLLED * lanes * output.size) +
      advance("$count", -UNROLLED * lanes);
    const layout = all(...inputs.map((input) => eq(`${input}_stride`, input === constant ? 0 : size)));
    return when(
      layout,
      (constant ? set(`${constant}_value`, first(constant)) : "") + repeat(below(UNROLLED * lanes - 1, "$count"), turn),
    );
  };
  const byOnes =
    inputs.map((input) => set(`${input}_value`, first(input))).join("") + output.one(compute(...values)) + past(1);

  return `${locals(`${arrays} ${strides} $count`)}
    ${locals(`${values.join(" ")} ${each(UNROLLED, (v) => `$result${v}`)}`, "v128")}
    ${unpack("$arrays", arrays)} ${unpack("$strides", strides)} ${unpack("$sizes", "$count")}
    ${when(below(LONG, "$count"), wat.HASTEN_SIGNALS)}
    ${when(op("i32.eqz", all(below(0, "$count"), eq("$out_stride", output.size), ...inputs.map(fits))), decline)}
    ${[undefined, ...inputs].map(byVectors).join("\n")}
    ${repeat(below(0, "$count"), byOnes)}`;
}
