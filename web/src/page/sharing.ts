// Making a link, and visiting one. A visit has a store of its own that lasts only as long as the page.

import { Refusal } from "./archive";
import { ask, byId } from "./dom";
import type { Editor } from "./editor";
import { fragmentFor, programIn } from "./links";
import type { Log } from "./log";
import { isPython, WORK } from "./paths";
import { Store } from "./store";

const OPEN_NEXT = "#open=";

const ownPage = () => location.pathname + location.search;

export async function share(editor: Editor, log: Log): Promise<void> {
  try {
    const link = new URL(fragmentFor(editor), location.href).href;
    const words = `Whoever opens this link gets a copy of ${editor.name} as it is now, and none of your other files.`;
    if ((await ask("Share this program", words, "Copy the link", link)) === null) return;
    await navigator.clipboard.writeText(link);
    log.note("The link is copied.");
  } catch (fault) {
    log.note(
      fault instanceof Refusal ? fault.message : "The browser would not copy the link. Select it, and press Ctrl-C.",
    );
  }
}

export async function visit(store: Store, editor: Editor, log: Log): Promise<void> {
  byId("welcome").hidden = true;
  byId("shared").hidden = false;
  byId("leave-shared").onclick = () => location.assign(ownPage());
  byId("keep-copy").onclick = () => keepCopy(editor, log);
  try {
    const { name, text } = programIn(location.hash);
    await store.add(WORK + name, new TextEncoder().encode(text));
    await editor.open(name);
  } catch (fault) {
    if (!(fault instanceof Refusal)) throw fault;
    byId("shared").querySelector("p")?.replaceChildren(fault.message);
    byId("keep-copy").hidden = true;
  }
}

/** The program that a visit has just kept, which the student's own page then opens. */
export function justKept(): string {
  if (!location.hash.startsWith(OPEN_NEXT)) return "";
  const name = new URLSearchParams(location.hash.slice(1)).get("open") ?? "";
  history.replaceState(null, "", ownPage());
  return name;
}

async function keepCopy(editor: Editor, log: Log): Promise<void> {
  const { name, text } = editor;
  const warning =
    "Among your own files, a Python program can change or delete them, and your progress in the lessons. Keep it only if you trust whoever sent it.";
  if (isPython(name) && (await ask("Keep this Python program?", warning, "Keep it")) === null) return;
  let isRefused = false;
  const own = await Store.open(() => {
    isRefused = true;
  });
  const path = await own.add(WORK + name, new TextEncoder().encode(text));
  if (isRefused) log.note("This browser would not store the copy. Download it from Files instead.");
  else location.hash = OPEN_NEXT + encodeURIComponent(path.slice(WORK.length));
}
