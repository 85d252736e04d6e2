// What the page adds to an error or a warning: its mark in the editor, and buttons that fix and explain it.

import { button, byId } from "./dom";
import type { Editor } from "./editor";
import type { Log } from "./log";
import type { Problem } from "./requests";

export function waysOut(problem: Problem, editor: Editor, log: Log, enter: (text: string) => void): HTMLElement[] {
  const topic = /^[a-z-]+$/.test(problem.name) ? problem.name : "";
  const buttons = [button("Explain", () => enter(`explain ${topic}`))];
  const label = problem.certain ? "Fix it" : "Try the fix";
  for (const earlier of byId("log").querySelectorAll(".fix")) earlier.remove(); // `fix` mends only the latest.
  if (editor.holds(problem)) {
    editor.mark(problem);
    if (problem.severity === "error") editor.reveal(problem);
    const mend = () => editor.mend(problem) || log.note("The program has changed since. Run it again.");
    if (problem.mend.length) buttons.unshift(button(label, mend));
  } else if (problem.mend.length && problem.place?.file === "<input>") {
    buttons.unshift(button(label, () => enter("fix")));
    buttons[0]?.classList.add("fix");
  }
  for (const each of buttons) each.classList.add("passing");
  return buttons;
}
