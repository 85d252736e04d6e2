// The matrix product, c = a b, for [m, k] times [k, n] with any strides.
//
// A tile of c, four rows of two vectors, stays in registers while k goes by. It reads both factors from packed copies,
// in which what it needs next always lies next. A block of b is packed once, and serves all the rows of a.

import * as wat from "./library.mjs";

const { add, advance, all, below, call, count, each, eq, locals, min, mul, op, params, repeat, set, sub, when } = wat;
const { VECTOR_BYTES, unpack } = wat;

const TILE_ROWS = 4;
const TILE_VECTORS = 2;
const TILE_ROW_BYTES = TILE_VECTORS * VECTOR_BYTES;
// A packed block of b is to fit the processor's second cache.
const BLOCK_DEPTH = 256;
const BLOCK_ROW_BYTES = 1024;
const UNROLLED = 4;

export function product(library, type, isFused) {
  const plusProduct = (sum, x, y) =>
    isFused
      ? op(`${type.vector}.relaxed_madd`, x, y, sum)
      : op(`${type.vector}.add`, sum, op(`${type.vector}.mul`, x, y));
  return [
    pack(`$pack_rows_${type.name}`, type, TILE_ROWS),
    pack(`$pack_columns_${type.name}`, type, TILE_VECTORS * type.lanes),
    tile(library, type, plusProduct),
    dot(type, plusProduct),
    matmul(library, type),
  ].join("\n");
}

/** Copies `width` lines side by side, `depth` elements of each. Where fewer are `left`, the last stands in. */
function pack(name, { size, lanes, bits }, width) {
  const vectors = (value) =>
    count(
      "$k",
      "$depth",
      1,
      each(width / lanes, (v) => op(`v128.store offset=${v * VECTOR_BYTES}`, "$to", value(v))) +
        advance("$to", width * size) +
        advance("$from", "$along"),
    );
  const gathered = (v, lane = lanes - 1) => {
    const address = add("$from", `$line${v * lanes + lane}`);
    return lane
      ? op(`v128.load${bits}_lane ${lane}`, address, gathered(v, lane - 1))
      : op(`v128.load${bits}_zero`, address);
  };
  return `(func ${name} ${params("$to $from $across $along $left $depth")}
    ${locals(`$k ${each(width, (line) => `$line${line}`)}`)}
    ${when(
      all(eq("$across", size), below(width - 1, "$left")),
      vectors((v) => op(`v128.load offset=${v * VECTOR_BYTES}`, "$from")),
      each(width, (line) => set(`$line${line}`, mul(min(line, sub("$left", 1)), "$across"))) + vectors(gathered),
    )})`;
}

/** Works out a tile from packed factors. Its `rows` and `columns` that c has are stored there, or `added`. */
function tile(library, { name, scalar, vector, size, lanes, bits }, plusProduct) {
  const cells = (make) => each(TILE_ROWS, (row) => each(TILE_VECTORS, (v) => make(`$sum${row}_${v}`, row, v)));
  const step = (k) =>
    each(TILE_VECTORS, (v) => set(`$y${v}`, op(`v128.load offset=${k * TILE_ROW_BYTES + v * VECTOR_BYTES}`, "$b"))) +
    cells(
      (sum, row, v) =>
        (v ? "" : set("$x", op(`v128.load${bits}_splat offset=${(k * TILE_ROWS + row) * size}`, "$a"))) +
        set(sum, plusProduct(sum, "$x", `$y${v}`)),
    );
  const steps = (times) =>
    repeat(
      below(times - 1, "$depth"),
      each(times, step) +
        advance("$a", times * TILE_ROWS * size) +
        advance("$b", times * TILE_ROW_BYTES) +
        advance("$depth", -times),
    );

  const inC = (row, v) => add("$c", mul("$down", row), v * VECTOR_BYTES);
  const storeWhole =
    when(
      "$added",
      cells((sum, row, v) => set(sum, op(`${vector}.add`, sum, op("v128.load", inC(row, v))))),
    ) + cells((sum, row, v) => op("v128.store", inC(row, v), sum));

  const spare = library.reserve(TILE_ROWS * TILE_ROW_BYTES);
  const storeOne =
    set("$at", add("$c", mul("$i", "$down"), mul("$j", "$right"))) +
    set("$value", op(`${scalar}.load`, add(spare, mul("$i", TILE_ROW_BYTES), mul("$j", size)))) +
    when("$added", set("$value", op(`${scalar}.add`, "$value", op(`${scalar}.load`, "$at")))) +
    op(`${scalar}.store`, "$at", "$value");
  const storePart =
    cells((sum, row, v) => op(`v128.store offset=${row * TILE_ROW_BYTES + v * VECTOR_BYTES}`, spare, sum)) +
    count("$i", "$rows", 1, count("$j", "$columns", 1, storeOne));

  return `(func $tile_${name} ${params("$a $b $depth $c $down $right $rows $columns $added")}
    ${locals("$i $j $at")} ${locals("$value", scalar)}
    ${locals(`$x ${each(TILE_VECTORS, (v) => `$y${v}`)} ${cells((sum) => sum)}`, "v128")}
    ${steps(UNROLLED)} ${steps(1)}
    ${when(all(eq("$rows", TILE_ROWS), eq("$columns", TILE_VECTORS * lanes), eq("$right", size)), storeWhole, storePart)})`;
}

/** Of two vectors without gaps. In a product with one column, a tile would be nearly all waste. */
function dot({ name, scalar, vector, size, lanes }, plusProduct) {
  const both = (load) => ["$a", "$b"].map((factor) => op(load, factor));
  const past = (elements) => advance("$a", elements * size) + advance("$b", elements * size) + advance("$k", -elements);
  const vectors = each(UNROLLED, (v) =>
    set(`$sum${v}`, plusProduct(`$sum${v}`, ...both(`v128.load offset=${v * VECTOR_BYTES}`))),
  );
  const gain = (value) => set("$total", op(`${scalar}.add`, "$total", value));
  return `(func $dot_${name} ${params("$a $b $k")} (result ${scalar})
    ${locals("$total", scalar)} ${locals(`$sums ${each(UNROLLED, (v) => `$sum${v}`)}`, "v128")}
    ${repeat(below(UNROLLED * lanes - 1, "$k"), vectors + past(UNROLLED * lanes))}
    ${each(UNROLLED, (v) => set("$sums", op(`${vector}.add`, "$sums", `$sum${v}`)))}
    ${each(lanes, (lane) => gain(op(`${vector}.extract_lane ${lane}`, "$sums")))}
    ${repeat(below(0, "$k"), gain(op(`${scalar}.mul`, ...both(`${scalar}.load`))) + past(1))}
    (local.get $total))`;
}

/** NumPy's loop for a stack of products. A stride in bytes is named for its matrix and its axis. */
function matmul(library, type) {
  const { name, scalar, size, lanes } = type;
  const [tileColumns, blockColumns] = [TILE_VECTORS * lanes, BLOCK_ROW_BYTES / size];
  const [rowsOfA, blockOfB] = [TILE_ROWS * size, BLOCK_ROW_BYTES].map((bytes) => library.reserve(BLOCK_DEPTH * bytes));
  const columnsOfB = add(blockOfB, mul(mul("$j", size), "$depth"));
  const column = add("$first", "$j");

  const packB = call(
    `$pack_columns_${name}`,
    ...[
      columnsOfB,
      add("$b", mul("$done", "$b_k"), mul(column, "$b_n")),
      "$b_n",
      "$b_k",
      sub("$width", "$j"),
      "$depth",
    ],
  );
  const packA = call(
    `$pack_rows_${name}`,
    ...[rowsOfA, add("$a", mul("$i", "$a_m"), mul("$done", "$a_k")), "$a_m", "$a_k", sub("$m", "$i"), "$depth"],
  );
  const oneTile = call(
    `$tile_${name}`,
    ...[rowsOfA, columnsOfB, "$depth", add("$c", mul("$i", "$c_m"), mul(column, "$c_n")), "$c_m", "$c_n"],
    ...[min(TILE_ROWS, sub("$m", "$i")), min(tileColumns, sub("$width", "$j")), "$done"],
  );
  const oneBlock =
    set("$width", min(blockColumns, sub("$n", "$first"))) +
    set("$depth", min(BLOCK_DEPTH, sub("$k", "$done"))) +
    count("$j", "$width", tileColumns, packB) +
    count("$i", "$m", TILE_ROWS, packA + count("$j", "$width", tileColumns, oneTile));
  const byBlocks = count("$first", "$n", blockColumns, count("$done", "$k", BLOCK_DEPTH, oneBlock));
  const oneDot = call(`$dot_${name}`, add("$a", mul("$i", "$a_m")), "$b", "$k");
  const byDots = count("$i", "$m", 1, op(`${scalar}.store`, add("$c", mul("$i", "$c_m")), oneDot));
  const oneProduct =
    when(all(eq("$n", 1), eq("$a_k", size), eq("$b_k", size)), byDots, byBlocks + wat.HASTEN_SIGNALS) +
    ["$a", "$b", "$c"].map((matrix) => advance(matrix, `${matrix}_next`)).join("");

  const [arrays, sizes] = ["$a $b $c", "$products $m $k $n"];
  const strides = "$a_next $b_next $c_next $a_m $a_k $b_k $b_n $c_m $c_n";
  return library.loop(
    "matmul",
    type,
    (decline) => `${locals(`${arrays} ${sizes} ${strides} $product $first $width $done $depth $i $j`)}
      ${unpack("$arrays", arrays)} ${unpack("$sizes", sizes)} ${unpack("$strides", strides)}
      ${when(eq("$k", 0), decline)}
      ${count("$product", "$products", 1, oneProduct)}`,
  );
}
