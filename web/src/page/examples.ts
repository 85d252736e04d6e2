// The programs to start from: the project's own examples, in the order in which a newcomer can follow them.

import assignment from "tfsh-examples/assignment.tfs" with { type: "text" };
import charRnn from "tfsh-examples/char_rnn.tfs" with { type: "text" };
import first from "tfsh-examples/first.tfs" with { type: "text" };
import kmeans from "tfsh-examples/kmeans.tfs" with { type: "text" };
import lineInPython from "tfsh-examples/line_fit.py" with { type: "text" };
import line from "tfsh-examples/line_fit.tfs" with { type: "text" };
import logistic from "tfsh-examples/logistic_regression.tfs" with { type: "text" };
import convnet from "tfsh-examples/mnist_convnet.tfs" with { type: "text" };
import mlp from "tfsh-examples/mnist_mlp.tfs" with { type: "text" };
import watch from "tfsh-examples/watch.tfs" with { type: "text" };
import words from "tfsh-examples/word_embeddings.tfs" with { type: "text" };
import xor from "tfsh-examples/xor.tfs" with { type: "text" };
import { button, byId, make } from "./dom";

export interface Program {
  name: string;
  text: string;
}

export const FIRST_PROGRAM: Program = { name: "first.tfs", text: first };

const ON_THE_FIRST_SCREEN = 3;
const EXAMPLES: [title: string, name: string, text: string][] = [
  ["Step through a run, and back", "watch.tfs", watch],
  ["Fit a line", "line_fit.tfs", line],
  ["Fit a line, in Python", "line_fit.py", lineInPython],
  ["Learn XOR with a hidden layer", "xor.tfs", xor],
  ["Tell flowers apart", "logistic_regression.tfs", logistic],
  ["Find clusters", "kmeans.tfs", kmeans],
  ["From a messy table to predictions", "assignment.tfs", assignment],
  ["Read handwritten digits", "mnist_mlp.tfs", mlp],
  ["Read them with convolutions", "mnist_convnet.tfs", convnet],
  ["Learn vectors for words", "word_embeddings.tfs", words],
  ["Recite a rhyme with an LSTM", "char_rnn.tfs", charRnn],
];

export function offerExamples(open: (example: Program) => unknown): void {
  const dialog = byId<HTMLDialogElement>("examples-dialog");
  const choices = () =>
    EXAMPLES.map(([title, name, text]) => {
      const choose = () => {
        dialog.close();
        open({ name, text });
      };
      return make("li", "", button([make("span", "", title), make("small", "", name)], choose));
    });
  byId("examples").append(...choices());
  byId("first-examples").append(...choices().slice(0, ON_THE_FIRST_SCREEN));
  byId("show-examples").onclick = () => dialog.showModal();
}
