// Small helps for making elements, asking a question and saving a file.

export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

/** Strings among the children stay text. */
export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className = "",
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

export function button(label: string | Node[], act: () => unknown, description = ""): HTMLButtonElement {
  const element = make("button", "", ...(typeof label === "string" ? [label] : label));
  element.type = "button";
  element.onclick = act;
  if (description) element.setAttribute("aria-label", description);
  return element;
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** How many characters of code fit across an element. */
export function columnsOf(element: HTMLElement): number {
  const widthOfOne = 13 * 0.602;
  return Math.max(36, Math.floor((element.clientWidth - 44) / widthOfOne));
}

/** Gives the text that was typed, or null after Cancel. With no `answer`, it only asks for a yes. */
export function ask(title: string, text: string, agree: string, answer?: string): Promise<string | null> {
  const dialog = byId<HTMLDialogElement>("question");
  const input = byId<HTMLInputElement>("answer");
  byId("question-title").textContent = title;
  byId("question-text").textContent = text;
  byId("agree").textContent = agree;
  byId("agree").onclick = () => dialog.close("yes");
  input.hidden = answer === undefined;
  input.value = answer ?? "";
  input.onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    dialog.close("yes");
  };
  dialog.returnValue = "";
  dialog.showModal();
  input.select();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue === "yes" ? input.value.trim() : null);
  });
}

export function saveAs(name: string, data: Uint8Array): void {
  const link = make("a");
  // With this type no browser shows a program's HTML or SVG as a page of this site.
  link.href = URL.createObjectURL(new Blob([data as BlobPart], { type: "application/octet-stream" }));
  link.download = name.slice(name.lastIndexOf("/") + 1);
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
