// The graph's panel: the drawing, and below it the node that was clicked.

import { byId, columnsOf, counted, make } from "./dom";
import { harmless } from "./markup";
import type { Python } from "./python";

export class GraphPane {
  private drawing = byId("drawing");
  private node = byId("node");
  private chosen = "";
  private opened: string[] = []; // the piles that were double-clicked

  constructor(
    private python: Python,
    inTurn: (words: string, work: () => Promise<void>) => unknown,
  ) {
    this.drawing.addEventListener("choose", (event) => {
      this.chosen = String((event as CustomEvent).detail);
      if (this.chosen) inTurn("Computing…", () => this.describeChosen());
      else this.node.hidden = true;
    });
    const open = (names: string[]) => {
      this.opened = names;
      inTurn("Drawing…", () => this.redraw());
    };
    this.drawing.addEventListener("open", (event) => open([...this.opened, String((event as CustomEvent).detail)]));
    this.drawing.addEventListener("shut", () => open(this.opened.slice(0, -1)));
  }

  /** A hidden panel costs nothing. */
  async redraw(): Promise<void> {
    if (!this.drawing.clientWidth) return;
    const found = await this.python.ask("graph", { across: columnsOf(this.drawing), opened: this.opened });
    if (!found) return;
    const { nodes, html, opened } = found;
    this.opened = opened;
    const player = harmless(html).querySelector("[data-scenes]");
    player?.toggleAttribute("fills", true);
    player?.toggleAttribute("opened", opened.length > 0);
    player?.toggleAttribute("focused", this.drawing.matches(":focus-within"));
    player?.replaceChildren(); // the still picture, which would only flicker
    const instead = nodes
      ? "This graph is too large to draw after every line. Type draw and a name to see a part of it."
      : "The graph is empty. Each node that you make is drawn here.";
    this.drawing.replaceChildren(player ?? make("p", "empty", instead));
    byId("node-count").textContent = nodes ? counted(nodes, "node") : "";
    this.chosen = "";
    this.node.hidden = true;
  }

  /** A run may have changed its value, so this follows every input too. */
  async describeChosen(): Promise<void> {
    const name = this.chosen;
    const html = name && (await this.python.ask("node", { name }));
    if (name !== this.chosen) return;
    this.node.replaceChildren(harmless(html ?? ""));
    this.node.hidden = !html;
  }
}
