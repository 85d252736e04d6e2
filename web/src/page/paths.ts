// The names under which work is stored. They are paths from Python's home folder.

/** The student's own files, where programs run. */
export const WORK = "work/";
/** What only the page reads. Python never gets these, and cannot write them. */
export const PAGE = "page/";

export function isSoundPath(path: string): boolean {
  return (
    path.length <= 1000 && path.split("/").every((part) => !["", ".", ".."].includes(part) && !/[\0\\]/.test(part))
  );
}

export const isPython = (name: string) => /\.py$/i.test(name);
export const isProgram = (name: string) => /\.(tfs|py)$/i.test(name);

/** `a.csv`, then `a-2.csv`, and so on. */
export function* namesLike(path: string): Generator<string> {
  const [, stem, ending] = path.match(/^(.*?)((?:\.[^./]*)?)$/s) ?? [];
  yield path;
  for (let number = 2; ; number++) yield `${stem}-${number}${ending}`;
}
