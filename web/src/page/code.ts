// What the editor and the prompt share: colours, completion and marked mistakes, all of which tfsh itself works out.

import {
  acceptCompletion,
  autocompletion,
  type CompletionSource,
  completionStatus,
  moveCompletionSelection,
  selectedCompletion,
  startCompletion,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { localCompletionSource, pythonLanguage } from "@codemirror/lang-python";
import { bracketMatching, HighlightStyle, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { type Diagnostic, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { type Extension, StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, keymap, ViewPlugin } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import type { Python } from "./python";
import type { Colour, Problem } from "./requests";

const COLOURS_AFTER = 30;
const MISTAKES_AFTER = 900; // milliseconds of no typing: a line that is half written is always wrong
const LONGEST_READ = 200_000;

const setColours = StateEffect.define<Colour[]>();

const colours = StateField.define({
  create: () => Decoration.none,
  update(marks, { changes, effects }) {
    const found = effects.find((effect) => effect.is(setColours))?.value as Colour[] | undefined;
    const ranges = found?.map(([from, to, style]) => Decoration.mark({ class: style }).range(from, to));
    return ranges ? Decoration.set(ranges) : marks.map(changes);
  },
  provide: (field) => EditorView.decorations.from(field),
});

const pythonColours = HighlightStyle.define([
  { tag: tags.keyword, class: "bold magenta" },
  { tag: [tags.number, tags.bool, tags.null], class: "cyan" },
  { tag: tags.string, class: "yellow" },
  { tag: tags.comment, class: "dim" },
  { tag: [tags.function(tags.variableName), tags.function(tags.propertyName)], class: "blue" },
]);

export function editing(python: Python, label: string, isPython: boolean): Extension {
  return [
    history(),
    bracketMatching(),
    indentUnit.of(isPython ? "    " : "  "),
    isPython ? [pythonLanguage, syntaxHighlighting(pythonColours)] : colours,
    reading(python, isPython),
    autocompletion({
      override: isPython ? [offers(python, /\b(tf|np)\.[\w.]*/), localCompletionSource] : [offers(python), ownNames],
      selectOnOpen: false, // So Enter runs the line, unless an offer was picked.
      activateOnTypingDelay: 250,
      icons: false,
    }),
    keymap.of([{ key: "Tab", run: completeWord }, ...defaultKeymap, ...historyKeymap, ...lintKeymap]),
    EditorView.lineWrapping,
    EditorView.contentAttributes.of({ "aria-label": label }),
  ];
}

/** Marks the problems that were found in just this text. */
export function markProblems(view: EditorView, problems: Problem[]): void {
  const text = view.state.doc.toString();
  const marks = problems.filter((each) => each.place?.text === text).map((each) => asMark(each, text));
  view.dispatch(setDiagnostics(view.state, marks));
}

/** Says whether it could: a mend fits only the text that it was made for. */
export function mend(view: EditorView, problem: Problem): boolean {
  if (view.state.doc.toString() !== problem.place?.text) return false;
  const changes = view.state.changes(problem.mend);
  const anchor = changes.mapPos(problem.mend[0]?.to ?? 0, 1);
  view.dispatch({ changes, selection: { anchor }, scrollIntoView: true }, setDiagnostics(view.state, []));
  view.focus();
  return true;
}

function asMark(problem: Problem, text: string): Diagnostic {
  const { from = 0, to = 0 } = problem.place ?? {};
  // In the list of mistakes, its first letter is its key.
  const fix = { name: problem.certain ? "Fix" : "Fix, by a guess", apply: (view: EditorView) => mend(view, problem) };
  return {
    from: Math.min(from, text.length),
    to: Math.min(to, text.length),
    severity: problem.severity,
    message: [problem.message, problem.help].filter(Boolean).join("\n"),
    actions: problem.mend.length ? [fix] : [],
  };
}

/** Has tfsh read the text again after each change. While it is busy, the colours stay as they were. */
function reading(python: Python, isPython: boolean): Extension {
  return ViewPlugin.define((view) => {
    let timer = setTimeout(read);
    let isAsking = false;
    let isGone = false;
    let isEdited = false;

    async function read() {
      const { doc } = view.state;
      if (isAsking || doc.length > LONGEST_READ) return;
      isAsking = true;
      const found = doc.length ? await python.ask("read", { text: doc.toString(), python: isPython }) : null;
      isAsking = false;
      if (isGone) return;
      if (view.state.doc !== doc) return read();
      view.dispatch({ effects: setColours.of(found?.colours ?? []) });
      const problems = found?.problem ? [found.problem] : [];
      if (isEdited) markProblems(view, []);
      if (problems.length) timer = setTimeout(() => markProblems(view, problems), MISTAKES_AFTER);
    }

    return {
      update({ docChanged }) {
        if (!docChanged) return;
        isEdited = true;
        clearTimeout(timer);
        timer = setTimeout(read, COLOURS_AFTER);
      },
      destroy() {
        isGone = true;
        clearTimeout(timer);
      },
    };
  });
}

function offers(python: Python, only?: RegExp): CompletionSource {
  return async (context) => {
    const { state, pos, explicit } = context;
    const part = only && context.matchBefore(only);
    if (only ? !part : !explicit && !context.matchBefore(/[a-z_]\w{2,}|[a-z_)\]]\.\w*/i)) return null;
    const before = part ? part.text : state.sliceDoc(0, pos);
    const found = await python.ask("complete", { before, after: part ? "" : state.sliceDoc(pos) });
    const options = found?.offers.map(([label, detail], index) => ({ label, detail, boost: -Math.min(index, 99) }));
    const isTypedOut = options?.some(({ label }) => label === found?.word) && !explicit;
    return found && options && !isTypedOut ? { from: pos - found.word.length, options } : null;
  };
}

/** The names that the text above binds. tfsh knows of them only once it has run. */
const ownNames: CompletionSource = (context) => {
  const word = context.matchBefore(/(?<![.\w])[a-z_]\w*/i);
  if (!word || (!context.explicit && word.text.length < 3)) return null;
  const bound = [...context.state.sliceDoc(0, word.from).matchAll(/^\s*(\w+) *=/gm)].map(([, name]) => name ?? "");
  const names = [...new Set(bound)].filter((name) => name.startsWith(word.text) && name !== word.text);
  return { from: word.from, options: names.map((label) => ({ label })) };
};

/** Tab completes the word before the cursor. Anywhere else it moves on, as on the rest of the page. */
function completeWord(view: EditorView): boolean {
  const { state } = view;
  if (completionStatus(state) === "active") {
    if (!selectedCompletion(state)) moveCompletionSelection(true)(view);
    acceptCompletion(view);
    return true;
  }
  const { head } = state.selection.main;
  return /[\w."/]/.test(state.sliceDoc(head - 1, head)) && startCompletion(view);
}
