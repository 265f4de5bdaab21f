// Shows the table of keys.
import { byId, element, setText } from './dom.js';
import { layerNames } from './settings.js';
/** @import {Action} from './types.js' */

/** @param {Action[]} table */
export function showKeys(table) {
  byId('keys').replaceChildren(...table.map(rowOf));
  for (const layer of Object.keys(layerNames)) {
    setText(`key-${layer}`, table.find(({ name }) => name === `toggle_${layer}`)?.keys[0] ?? '');
  }
}

/** @param {Action} action */
function rowOf({ name, keys, does }) {
  const caps = element('span', 'caps', ...keys.map((key) => element('kbd', '', key)));
  return element('li', '', element('code', '', name), element('span', '', does), caps);
}
