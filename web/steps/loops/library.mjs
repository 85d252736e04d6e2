// What the routines share: a little shorthand for WebAssembly's text format, their memory, and NumPy's kind of loop.

// The name is NumPy's letter for the dtype.
export const F32 = { name: "f", scalar: "f32", vector: "f32x4", bits: 32, size: 4, lanes: 4 };
export const F64 = { name: "d", scalar: "f64", vector: "f64x2", bits: 64, size: 8, lanes: 2 };
export const VECTOR_BYTES = 16;

/** An operand: a number, a local's `$name`, or any code. */
const code = (value) =>
  typeof value === "number" ? `(i32.const ${value})` : value.startsWith("$") ? `(local.get ${value})` : value;

export const op = (name, ...operands) => `(${name} ${operands.map(code).join(" ")})`;
export const add = (...terms) => terms.reduce((a, b) => op("i32.add", a, b));
export const sub = (a, b) => op("i32.sub", a, b);
export const mul = (a, b) => op("i32.mul", a, b);
export const eq = (a, b) => op("i32.eq", a, b);
export const below = (a, b) => op("i32.lt_u", a, b);
export const min = (a, b) => op("select", a, b, below(a, b));
export const all = (...tests) => tests.reduce((a, b) => op("i32.and", a, b));
export const any = (...tests) => tests.reduce((a, b) => op("i32.or", a, b));
export const set = (name, value) => op(`local.set ${name}`, value);
export const advance = (name, step) => set(name, add(name, step));
export const call = (name, ...operands) => op(`call ${name}`, ...operands);
export const when = (test, then, otherwise = "") => `(if ${code(test)} (then ${then}) (else ${otherwise}))`;
export const repeat = (test, body) => when(test, `(loop ${body} (br_if 0 ${test}))`);
export const count = (name, end, step, body) =>
  set(name, 0) + repeat(below(name, end), `${body} ${advance(name, step)}`);
/** The code for 0, 1 and so on, written out. */
export const each = (times, make) => Array.from({ length: times }, (_, index) => make(index)).join("\n");

const declared = (kind, type, names) =>
  (names.match(/\S+/g) ?? []).map((name) => `(${kind} ${name} ${type})`).join(" ");
export const params = (names) => declared("param", "i32", names);
export const locals = (names, type = "i32") => declared("local", type, names);

/** Sets the locals to the first items of a C array. */
export const unpack = (array, names) =>
  names
    .split(" ")
    .map((name, index) => set(name, op(`i32.load offset=${4 * index}`, array)))
    .join("\n");

/** Python looks for a signal only every so many instructions of its own. After long work, it should look at once. */
export const HASTEN_SIGNALS = op("i32.store", "(global.get $signal_clock)", 1);

const ALIGNMENT_BITS = 6;
const LOOP_PARAMETERS = "$arrays $sizes $strides $unused";

export class Library {
  #bytes = 0;

  /** The offset of so many bytes in the library's own memory. */
  #take(bytes) {
    const offset = this.#bytes;
    this.#bytes += Math.ceil(bytes / 2 ** ALIGNMENT_BITS) * 2 ** ALIGNMENT_BITS;
    return offset;
  }

  /** Code for the address of so many bytes. */
  reserve(bytes) {
    return add("(global.get $base)", this.#take(bytes));
  }

  /**
   * An inner loop for a ufunc of NumPy, exported as UFUNC_DTYPE. `body` is given code that leaves the work to NumPy's
   * own loop, whose address is to be stored at the export UFUNC_DTYPE_earlier.
   */
  loop(ufunc, type, body) {
    const [name, offset] = [`${ufunc}_${type.name}`, this.#take(4)];
    const earlier = op("i32.load", add("(global.get $base)", offset));
    const decline = `${op("call_indirect (type $loop)", ...LOOP_PARAMETERS.split(" "), earlier)} (return)`;
    return `(global (export "${name}_earlier") i32 (i32.const ${offset}))
      (func (export "${name}") ${params(LOOP_PARAMETERS)} ${body(decline)})`;
  }

  around(parts) {
    return `(module
      (type $loop (func ${params(LOOP_PARAMETERS)}))
      (import "env" "memory" (memory 1))
      (import "env" "__indirect_function_table" (table 0 funcref))
      (import "env" "__memory_base" (global $base i32))
      (import "GOT.mem" "_Py_emscripten_signal_clock" (global $signal_clock (mut i32)))
      ${parts.join("\n")})`;
  }

  /** The section that tells a loader how much memory the library needs, as tool-conventions/DynamicLinking.md has it. */
  firstSection() {
    const number = (value) => (value < 128 ? [value] : [(value & 127) | 128, ...number(value >> 7)]);
    const sized = (bytes) => [...number(bytes.length), ...bytes];
    const needs = [...number(this.#bytes), ALIGNMENT_BITS, 0, 0];
    return Buffer.from([0, ...sized([...sized(Buffer.from("dylink.0")), 1, ...sized(needs)])]);
  }
}
