// The choices in View. Each is an attribute of the page, which the style sheet reads.

import { byId } from "./dom";

export function offerSettings(changed: () => unknown): void {
  byId("show-view").onclick = () => byId<HTMLDialogElement>("view-dialog").showModal();
  for (const name of ["theme", "size", "panels"]) {
    const [choice, key] = [byId<HTMLSelectElement>(name), `tfsh 1 ${name}`];
    const earlier = withStorage((storage) => storage.getItem(key));
    if ([...choice.options].some(({ value }) => value === earlier)) choice.value = earlier ?? "";
    document.documentElement.dataset[name] = choice.value;
    choice.onchange = () => {
      document.documentElement.dataset[name] = choice.value;
      withStorage((storage) => storage.setItem(key, choice.value));
      changed();
    };
  }
}

/** A browser that stores nothing forgets these too. */
function withStorage<T>(use: (storage: Storage) => T): T | undefined {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}
