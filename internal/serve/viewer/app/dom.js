// Finds and makes elements. Strings only ever become text nodes, so no name in a level can become markup.

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
export const field = (id) => /** @type {HTMLInputElement} */ (byId(id));

/** @param {string} id */
export const dialog = (id) => /** @type {HTMLDialogElement} */ (byId(id));

/** @type {(tag: string, className: string, ...children: (Node | string)[]) => HTMLElement} */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/**
 * Leaves the same text alone, or a screen reader would announce it again.
 * @type {(id: string, text: string) => void}
 */
export function setText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

/**
 * Lists names and values, leaving out those with no value.
 * @param {Record<string, string | undefined>} rows
 */
export function facts(rows) {
  const list = element('dl', '');
  for (const [name, value] of Object.entries(rows)) {
    if (value) list.append(element('dt', '', name), element('dd', '', value));
  }
  return list;
}
