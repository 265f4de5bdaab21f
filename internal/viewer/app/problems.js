// The list of errors, failed checks and warnings.
import { byId, element, setText } from './dom.js';
import { place } from './format.js';
/** @import {Problem, Vec, World} from './types.js' */

const titles = { error: 'Error', check: 'Failed check', warning: 'Warning' };
const mostShown = 100;

/** @param {World} world */
export const hasFailed = (world) => world.problems.some(({ kind }) => kind === 'error');

/**
 * @param {Problem[]} problems
 * @param {(at: Vec) => void} goTo Takes a position in the level's frame.
 */
export function showProblems(problems, goTo) {
  const rows = problems.slice(0, mostShown).map((problem) => element('li', '', cardOf(problem, goTo)));
  if (problems.length > mostShown)
    rows.push(element('li', 'quiet', `And ${problems.length - mostShown} more.`));
  if (!problems.length) rows.push(element('li', 'quiet', 'None.'));
  byId('problems').replaceChildren(...rows);
  setText('problem-count', problems.length ? String(problems.length) : '');
}

/** @type {(problem: Problem, goTo: (at: Vec) => void) => HTMLElement} */
function cardOf(problem, goTo) {
  const { kind, at, object, message } = problem;
  const card = element(
    at ? 'button' : 'div',
    `problem ${kind}`,
    element('b', '', titles[kind], element('span', 'go', at ? 'Go there' : '')),
    element('span', 'quiet', [place(problem), object].filter(Boolean).join(' · ')),
    element('span', '', message),
  );
  if (at) card.onclick = () => goTo(at);
  return card;
}
