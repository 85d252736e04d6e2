// The page starts here: it opens the stored work, or a shared link apart from it, and wires the buttons.

import { keepOffline } from "../engine/engine";
import { ask, byId } from "./dom";
import { offerExamples } from "./examples";
import { Files } from "./files";
import { isShared } from "./links";
import { WORK } from "./paths";
import { offerSettings } from "./settings";
import { justKept, share, visit } from "./sharing";
import { Shell } from "./shell";
import { Store } from "./store";
import "./style/layout.css";
import "./style/controls.css";
import "./style/text.css";

async function start(): Promise<void> {
  const isVisit = isShared(location.hash);
  const store = isVisit ? Store.passing() : await Store.open(() => byId("not-stored").removeAttribute("hidden"));
  const shell = new Shell(store, isVisit);
  const { editor, log, prompt } = shell;
  new Files(store, shell);
  offerSettings(() => shell.redraw());
  offerExamples(async ({ name, text }) => {
    const focused = document.activeElement;
    const path = await store.add(WORK + name, new TextEncoder().encode(text));
    await shell.edit(path.slice(WORK.length));
    // Whoever has gone on to type elsewhere would press Run with each space.
    if ([focused, document.body].includes(document.activeElement)) byId("run").focus();
  });

  byId("to-prompt").onclick = () => prompt.focus();
  byId("share").onclick = () => share(editor, log);
  byId("hand-in").onclick = () => handIn(shell);
  byId("stop").onclick = () => shell.stop() && prompt.focus();
  byId("clear").onclick = () => {
    log.clear();
    void shell.keep();
  };
  for (const each of document.querySelectorAll<HTMLElement>("[data-closes]")) {
    each.onclick = () => each.closest("dialog")?.close();
  }
  addEventListener("keydown", (event) => {
    if (event.ctrlKey && event.key === "c" && !getSelection()?.toString() && shell.stop()) event.preventDefault();
  });
  let resized: ReturnType<typeof setTimeout>;
  addEventListener("resize", () => {
    clearTimeout(resized);
    resized = setTimeout(() => shell.redraw(), 400);
  });
  // A link that is pasted into this tab must not share a worker with the student's own files.
  addEventListener("hashchange", () => location.reload());
  addEventListener("beforeunload", (event) => byId("not-stored").hidden || event.preventDefault());
  store.addEventListener("set-aside", (event) => {
    const { path, copy } = (event as CustomEvent<{ path: string; copy: string }>).detail;
    log.note(
      `${path.slice(WORK.length)} was changed in two places at once. The other version is ${copy.slice(WORK.length)}.`,
    );
  });

  if (matchMedia("(pointer: fine)").matches) prompt.focus();
  await (isVisit ? visit(store, editor, log) : shell.resume(justKept()));
  await shell.ready;
  // Or a browser that is short of room may delete the work. Some ask the student, so this waits for a first click.
  addEventListener("click", () => isVisit || navigator.storage?.persist(), { once: true });
  document.body.dataset.offline = String(await keepOffline());
}

async function handIn(shell: Shell): Promise<void> {
  const words = "Your name or student number, as your teacher wants it. You then get one file to send.";
  const name = await ask("Hand in my work", words, "Write the file", "");
  if (!name) return;
  for (const file of await shell.enter(`handin name=${JSON.stringify(name)}`)) await shell.download(file);
}

void start();
