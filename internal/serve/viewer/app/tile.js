// One tile of the world, with those of its parts that are loaded.
/** @import {TileEntry} from './types.js' */
/** @import {Part} from './parts.js' */

/** @typedef {'navmesh' | 'level' | 'voxels'} Kind */

/** @type {Kind[]} */
export const kinds = ['navmesh', 'level', 'voxels'];

const flashMilliseconds = 1200;

export class Tile {
  /** @type {Partial<Record<Kind, Part>>} */
  parts = {};
  /** @type {Partial<Record<Kind, string>>} The versions that have been asked for. */
  asked = {};
  /** @type {Set<Kind>} The parts that a build has changed, and that have not arrived since. */
  awaited = new Set();
  /** @type {number | null} Null if a flash is due. It starts with a frame, so that a slow one cannot miss it. */
  #flashStart = -Infinity;

  /**
   * @param {TileEntry} entry
   * @param {number} size
   */
  constructor(entry, size) {
    this.entry = entry;
    this.origin = [entry.i * size, 0, entry.j * size];
  }

  /** @param {Kind} kind */
  version(kind) {
    return kind === 'navmesh' ? this.entry.navmesh : this.entry.level;
  }

  /**
   * @param {Kind} kind
   * @param {Part} [part]
   */
  replace(kind, part) {
    for (const drawable of this.parts[kind]?.drawables ?? []) drawable.batch.free();
    this.parts[kind] = part;
  }

  /** @param {Kind} kind */
  drop(kind) {
    this.replace(kind, undefined);
    this.asked[kind] = undefined;
    this.awaited.delete(kind);
  }

  /**
   * Takes a part from the server, and flashes if a build has changed how it looks.
   * @param {Kind} kind
   * @param {Part} part
   */
  receive(kind, part) {
    const change = this.awaited.delete(kind);
    if (change && (kind !== 'navmesh' || shapeOf(part) !== shapeOf(this.parts.navmesh)))
      this.#flashStart = null;
    this.replace(kind, part);
  }

  /**
   * Returns how bright its flash is, from 1 down to 0.
   * @param {number} now
   */
  flashAt(now) {
    this.#flashStart ??= now;
    return Math.max(0, 1 - (now - this.#flashStart) / flashMilliseconds);
  }
}

/**
 * A navmesh also gets a new version when only a neighbour or the name of its island has changed.
 * @param {Part} [part]
 */
function shapeOf(part) {
  const { vertices, polygons, links } = part?.navmesh ?? {};
  return JSON.stringify([vertices, polygons, links], (key, value) => (key === 'island' ? null : value));
}
