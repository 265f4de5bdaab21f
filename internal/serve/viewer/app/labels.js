// Puts words over places in the view.
import { byId, element } from './dom.js';
/** @import {Vec} from './types.js' */
/** @import {View} from './view.js' */

/** @typedef {{text: string, at: Vec}} Label */

/** More would hide the level. */
const mostLabels = 40;
/** A label's size is estimated in pixels, since measuring each would lay out the page again. */
const letterWidth = 8;
const lineHeight = 20;

/**
 * Shows the labels that are in view and cover no earlier one.
 * @type {(labels: Label[], view: View) => void}
 */
export function showLabels(labels, view) {
  const { clientWidth, clientHeight } = byId('view');
  /** @type {{text: string, x: number, y: number, halfWidth: number}[]} */
  const shown = [];
  for (const { text, at } of labels) {
    const place = view.project(at);
    if (!place) continue;
    const x = (clientWidth * (1 + place[0])) / 2;
    const y = (clientHeight * (1 - place[1])) / 2;
    const halfWidth = (letterWidth * (text.length + 1)) / 2;
    const covers = shown.some(
      (other) => Math.abs(other.x - x) < other.halfWidth + halfWidth && Math.abs(other.y - y) < lineHeight,
    );
    if (!covers) shown.push({ text, x, y, halfWidth });
    if (shown.length === mostLabels) break;
  }
  const elements = shown.map(({ text, x, y }) => {
    const label = element('span', '', text);
    Object.assign(label.style, { left: `${x}px`, top: `${y}px` });
    return label;
  });
  byId('labels').replaceChildren(...elements);
}
