// The list of errors, failed checks and warnings.
import { byId, element, setText } from './dom.js';
import { place } from './format.js';
/** @import {Problem, Vec, World} from './types.js' */

/** @typedef {(at: Vec, agent?: string) => void} GoTo Takes a position in the level's frame. */

const titles = { error: 'Error', check: 'Failed check', warning: 'Warning' };
const mostShown = 100;

/** What the list shows, as JSON. */
let shown = '';

/** @param {World} world */
export const hasFailed = (world) => world.problems.some(({ kind }) => kind === 'error');

/**
 * Leaves the same list alone, so that it keeps the focus and is not announced again.
 * @param {Problem[]} problems
 * @param {GoTo} goTo
 */
export function showProblems(problems, goTo) {
  const text = JSON.stringify(problems);
  if (text === shown) return;
  shown = text;
  const rows = problems.slice(0, mostShown).map((problem) => element('li', '', cardOf(problem, goTo)));
  if (problems.length > mostShown)
    rows.push(element('li', 'quiet', `And ${problems.length - mostShown} more.`));
  if (!problems.length) rows.push(element('li', 'quiet', 'None.'));
  byId('problems').replaceChildren(...rows);
  setText('problem-count', problems.length ? String(problems.length) : '');
}

/** @type {(problem: Problem, goTo: GoTo) => HTMLElement} */
function cardOf(problem, goTo) {
  const { kind, at, object, message } = problem;
  const card = element(
    at ? 'button' : 'div',
    `problem ${kind}`,
    element('b', '', titles[kind], element('span', 'go', at ? 'Go there' : '')),
    element('span', 'quiet', [place(problem), object].filter(Boolean).join(' · ')),
    element('span', '', message),
  );
  if (at) card.onclick = () => goTo(at, problem.agent);
  return card;
}
