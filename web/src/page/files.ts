// The student's files: adding, listing, downloading and deleting them, and all the work as one archive.

import { exportWork, importWork, MOST_BYTES, Refusal } from "./archive";
import { ask, button, byId, counted, make, saveAs } from "./dom";
import { isProgram, isSoundPath, WORK } from "./paths";
import type { Shell } from "./shell";
import type { Entry, Store } from "./store";

const LARGEST_FILE = 100_000_000;

export class Files {
  private dialog = byId<HTMLDialogElement>("files-dialog");

  constructor(
    private store: Store,
    private shell: Shell,
  ) {
    byId("show-files").onclick = () => this.list().then(() => this.dialog.showModal());
    byId("new-program").onclick = () => this.newProgram();
    byId("export").onclick = byId("export-now").onclick = () => this.exportAll();
    this.choosing("add-files", "chosen-files", (file) => this.add(file));
    this.choosing("import", "chosen-work", (file) => this.importAll(file));
    store.addEventListener("changed", () => this.dialog.open && this.list());
    const hasFiles = (event: DragEvent) => event.dataTransfer?.types.includes("Files");
    const dragging = (event: DragEvent) => {
      if (!hasFiles(event)) return;
      event.preventDefault();
      event.stopPropagation(); // Or an editor would paste the file's text.
      document.body.classList.toggle("dropping", event.type === "dragover");
      if (event.type === "drop") void this.takeEach(event.dataTransfer?.files, (file) => this.add(file));
    };
    for (const type of ["dragover", "dragleave", "drop"] as const) addEventListener(type, dragging, true);
  }

  private choosing(opener: string, id: string, take: (file: File) => Promise<void>): void {
    const input = byId<HTMLInputElement>(id);
    byId(opener).onclick = () => input.click();
    input.onchange = async () => {
      await this.takeEach(input.files, take);
      input.value = "";
    };
  }

  private async takeEach(files: FileList | null | undefined, take: (file: File) => Promise<void>): Promise<void> {
    this.dialog.close();
    for (const file of [...(files ?? [])]) {
      await take(file).catch((fault) => {
        const reason =
          fault instanceof Refusal ? fault.message : "It cannot be read. If it is a folder, add its files.";
        this.shell.log.note(`${file.name} was not added. ${reason}`);
      });
    }
  }

  private async add(file: File): Promise<void> {
    if (/^tfsh-work.*\.zip$/i.test(file.name)) return this.importAll(file);
    if (file.size > LARGEST_FILE) throw new Refusal("It is larger than 100 MB.");
    if (!isSoundPath(file.name)) throw new Refusal("Give it a plainer name.");
    const path = await this.store.add(WORK + file.name, new Uint8Array(await file.arrayBuffer()));
    const name = path.slice(WORK.length);
    const added = `Added ${file.name}${name === file.name ? "" : ` as ${name}, since that name is taken`}. `;
    const line = lineThatReads(name);
    if (isProgram(name)) await this.shell.edit(name);
    this.shell.log.note(added, ...(line ? [button(line, () => this.shell.prompt.suggest(line))] : []));
  }

  private async list(): Promise<void> {
    const rows = (await this.store.list(WORK)).map((entry) => this.row(entry));
    byId("files").replaceChildren(...(rows.length ? rows : [make("li", "dim", "You have no files yet.")]));
  }

  private row({ path, stamp, size }: Entry): HTMLElement {
    const name = path.slice(WORK.length);
    const open = () => {
      this.dialog.close();
      return this.shell.edit(name);
    };
    const remove = async () => {
      const answer = await ask("Delete this file?", `${name} cannot be brought back.`, "Delete");
      if (answer !== null) await this.store.remove(path, stamp);
    };
    return make(
      "li",
      "",
      make("span", "", name),
      make("small", "", size < 1e6 ? `${Math.ceil(size / 1e3)} kB` : `${(size / 1e6).toFixed(1)} MB`),
      isProgram(name) ? button("Open", open, `Open ${name}`) : "",
      button("Download", () => this.shell.download(name), `Download ${name}`),
      button("Delete", remove, `Delete ${name}`),
    );
  }

  private async newProgram(): Promise<void> {
    const given = await ask("New program", "Its name. End it in .py for Python.", "Create", "program.tfs");
    const name = given && (isProgram(given) ? given : `${given}.tfs`).replace(/[/\\\0]/g, "-");
    if (!name) return;
    this.dialog.close();
    await this.shell.edit((await this.store.add(WORK + name.slice(-200), new Uint8Array())).slice(WORK.length));
  }

  private async exportAll(): Promise<void> {
    await this.shell.keep();
    saveAs(`tfsh-work-${new Date().toISOString().slice(0, 10)}.zip`, await exportWork(this.store));
  }

  private async importAll(file: File): Promise<void> {
    if (file.size > MOST_BYTES) throw new Refusal("It is larger than 500 MB.");
    const added = await importWork(this.store, new Uint8Array(await file.arrayBuffer()));
    const own = added.filter(({ path }) => path.startsWith(WORK));
    const renamed = own.filter(({ path, was }) => path !== was).map(({ path }) => path.slice(WORK.length));
    const beside = renamed.length ? ` These differ from yours, and have new names: ${renamed.join(", ")}.` : "";
    this.shell.log.note(`Imported ${counted(own.length, "file")} and the progress in the lessons.${beside}`);
    await this.shell.afterImport(added);
  }
}

function lineThatReads(name: string): string {
  const quoted = JSON.stringify(name);
  if (/\.(csv|tsv|txt|npy)$/i.test(name)) return `data = load(${quoted})`;
  return /\.(pb|pbtxt|meta)$/i.test(name) ? `import ${quoted}` : "";
}
