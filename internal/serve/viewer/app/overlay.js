// What tells of the viewer's own state: the connection, a notice, and what is loaded, culled and drawn.
import { byId, element, setText } from './dom.js';
import { hasFailed } from './problems.js';
/** @import {World} from './types.js' */
/** @import {Count, Counts} from './renderer.js' */
/** @import {Settings} from './settings.js' */
/** @import {Stream} from './stream.js' */

const statuses = { live: 'Live', failed: 'Build failed', lost: 'Reconnecting' };

/** @param {keyof typeof statuses} kind */
export function showStatus(kind) {
  byId('status').dataset.kind = kind;
  setText('status', statuses[kind]);
}

/** @param {string} text */
export const showNotice = (text) => setText('notice', text);

/** @type {(world: World, stream: Stream, settings: Settings) => string} */
export function noticeOf(world, stream, { slice }) {
  const failed = hasFailed(world);
  if (byId('status').dataset.kind === 'lost')
    return 'The server does not answer, so this view may be out of date.';
  if (!world.agent && failed) return 'There is no navmesh yet. Fix the errors and save.';
  if (!world.agent) return 'Waiting for the first build…';
  if (failed) return 'The last save did not build. This is the last good navmesh.';
  if (stream.failure) return `Some tiles are missing: ${stream.failure}`;
  if (!world.tiles.some((tile) => tile.navmesh)) return 'Nothing is walkable. Click a surface to see why.';
  if (!world.tiles.some(({ box }) => box && box.min[1] <= slice))
    return 'The height slice hides all the navmesh.';
  return '';
}

/**
 * @param {Counts} counts
 * @param {number} [allTiles] How many the world has, if only some are loaded.
 */
export function showCounts({ tiles, faces }, allTiles) {
  const headings = ['', 'loaded', 'culled', 'drawn'].map((name) => element('th', '', name));
  const name = allTiles ? `tiles, of ${allTiles.toLocaleString('en')}` : 'tiles';
  byId('counts').replaceChildren(element('tr', '', ...headings), rowOf('tiles', name, tiles));
  if (faces.loaded) byId('counts').append(rowOf('faces', 'voxel faces', faces));
}

/** @type {(className: string, name: string, count: Count) => HTMLElement} */
function rowOf(className, name, { loaded, drawn }) {
  const cells = [loaded, loaded - drawn, drawn].map((count) => element('td', '', count.toLocaleString('en')));
  return element('tr', className, element('th', '', name), ...cells);
}
