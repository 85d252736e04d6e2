// What the page and `tfsh/web/page` say to each other. Places in a text count UTF-16 units.

export interface Range {
  from: number;
  to: number;
}

export interface Problem {
  severity: "error" | "warning";
  name: string;
  message: string;
  help: string;
  place: (Range & { file: string; text: string }) | null;
  mend: (Range & { insert: string })[];
  certain: boolean;
}

export type Colour = [from: number, to: number, style: string];

export interface LessonState {
  number: number;
  title: string;
  task: number;
  task_title: string;
  tasks: number;
  passed: boolean;
}

/** The statements that made the student's own names and graph. */
export interface Earlier {
  statements: string[];
  seconds: number;
  hasPython: boolean;
}

export interface Result {
  outcome: "done" | "failed" | "interrupted" | "quit";
  lesson: LessonState | null;
  earlier: Earlier;
}

export type Output =
  | { kind: "text"; stream: "stdout" | "stderr"; text: string; cut: boolean }
  | { kind: "view"; html: string; live: string }
  | { kind: "diagnostic"; html: string; problem: Problem }
  | { kind: "task"; title: string }
  | { kind: "suggest"; text: string };

/** For each path, the file's bytes in base64, or null if it is gone. */
export type Changes = Record<string, string | null>;

type Nothing = Record<string, never>;

/** For each request, its arguments and its reply. */
export interface Requests {
  enter: [{ text: string; columns: number }, Result];
  run: [{ name: string; columns: number }, Result];
  replay: [{ statements: string[]; python: boolean }, Result];
  graph: [{ across: number; opened: string[] }, { nodes: number; html: string; opened: string[] }];
  node: [{ name: string }, string];
  course: [Nothing, { title: string; passed: boolean[]; isBegun: boolean; isLatest: boolean }[]];
  task: [Nothing, { lead: string; text: string; tasks: { title: string; passed: boolean }[] }];
  read: [{ text: string; python: boolean }, { colours: Colour[]; problem: Problem | null }];
  next: [{ text: string }, { goesOn: boolean; indent: string }];
  complete: [{ before: string; after: string }, { word: string; offers: [text: string, remark: string][] }];
  decode: [{ name: string; data: string }, string];
  put: [{ files: Changes }, null];
  changes: [Nothing, Changes];
}
