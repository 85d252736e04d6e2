// The lesson's panel: the course, or the task under way. Its buttons only enter the commands that a student could type.

import { button, byId, make } from "./dom";
import { harmless } from "./markup";
import type { Python } from "./python";
import type { LessonState } from "./requests";

export class LessonPane {
  private shownTask = "";
  private next = 1; // the first lesson that has tasks left

  constructor(
    private python: Python,
    private home: HTMLElement, // what the panel shows outside a lesson
    private enter: (text: string) => unknown,
  ) {
    for (const each of byId("task").querySelectorAll<HTMLElement>("[data-enter]")) {
      each.onclick = () => enter(each.dataset.enter ?? "");
    }
    byId("begin").onclick = () => enter(`lesson ${this.next}`);
  }

  async showCourse(): Promise<void> {
    const lessons = await this.python.ask("course", {});
    if (!lessons) return;
    const rows = lessons.map(({ title, passed }, index) => {
      const done = passed.filter(Boolean).length;
      const state =
        done === passed.length ? make("small", "green", "✓ done") : make("small", "", `${done} of ${passed.length}`);
      const label = [make("span", "", `${index + 1}. ${title}`), state];
      return make(
        "li",
        "",
        button(label, () => this.enter(`lesson ${index + 1}`)),
      );
    });
    const hasBegun = lessons.some((each) => each.isBegun);
    const latest = lessons.findIndex((each) => each.isLatest);
    this.next = Math.max(1, 1 + lessons.findIndex(({ passed }, index) => index >= latest && passed.includes(false)));
    byId("begin").textContent = hasBegun ? `Go on with lesson ${this.next}` : "Start lesson 1";
    byId("course").replaceChildren(...rows);
    byId("course-title").hidden = false;
    byId("hand-in").hidden = !hasBegun;
  }

  async show(state: LessonState | null): Promise<void> {
    const task = state && (await this.python.ask("task", {}));
    this.home.hidden = Boolean(task);
    byId("task").hidden = !task;
    if (!state || !task) {
      this.shownTask = "";
      return;
    }
    byId("lesson-title").textContent = `${state.number}. ${state.title}`;
    byId("check").classList.toggle("main", !state.passed);
    byId("skip").hidden = state.passed;
    byId("next").hidden = !state.passed;
    byId("next").textContent = state.task < state.tasks ? "Next task" : "Finish";
    const marks = task.tasks.map(({ title, passed }, index) => {
      const words = `Task ${index + 1}: ${title}${passed ? ", passed" : ""}`;
      const mark = button(passed ? "✓" : String(index + 1), () => this.enter(`task ${index + 1}`), words);
      mark.title = words;
      mark.classList.toggle("passed", passed);
      if (index + 1 === state.task) mark.ariaCurrent = "step";
      return mark;
    });
    byId("tasks").replaceChildren(...marks);
    const place = `${state.number}.${state.task}`;
    if (place === this.shownTask) return;
    this.shownTask = place;
    const heading = make("h3", "", make("small", "", `Task ${state.task} of ${state.tasks}`), state.task_title);
    byId("task-text").replaceChildren(harmless(task.lead), heading, harmless(task.text));
    byId("task-text").scrollTop = 0;
  }
}
