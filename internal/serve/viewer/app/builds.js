// The list of the last builds.
import { byId, element } from './dom.js';
import { counted, duration } from './format.js';
/** @import {Report} from './types.js' */

const mostBuilds = 8;

let lastGeneration = -1;
/** @type {HTMLElement | undefined} The row of the last generation, if no event has told of that. */
let untimedRow;

const clock = () => new Date().toTimeString().slice(0, 8);

/** @type {(when: string, what: string, took: string) => HTMLElement} */
function addRow(when, what, took) {
  const row = element('li', '', element('span', 'quiet', when), what, element('span', 'quiet', took));
  byId('builds').prepend(row);
  byId('builds').children[mostBuilds]?.remove();
  return row;
}

/** @type {(when: string, report: Report) => HTMLElement} */
function addBuild(when, { generation, built, cached, seconds }) {
  lastGeneration = generation;
  return addRow(
    when,
    built + cached ? counted(built + cached, 'tile') : 'up to date',
    duration(seconds.total),
  );
}

/**
 * Lists a build that has just ended.
 * @param {Report} report
 */
export function noteBuild(report) {
  if (report.generation === lastGeneration) untimedRow?.remove();
  untimedRow = undefined;
  addBuild(clock(), report);
}

/**
 * Lists a build from a time when the page was not listening, unless it is listed.
 * @param {Report} report
 */
export function noteEarlierBuild(report) {
  if (report.generation !== lastGeneration) untimedRow = addBuild('earlier', report);
}

/** @param {number} errors */
export function noteFailure(errors) {
  addRow(clock(), `failed: ${counted(errors, 'error')}`, '').className = 'failed';
}
