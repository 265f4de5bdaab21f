// Adds up where a crowd has been held up.
import { colours } from './palette.js';
import { spot } from './strokes.js';
/** @import {Vec} from './types.js' */

/** @typedef {{at: Vec, seconds: number}} Jam */

/** Beyond this many, the place where agents were held up longest ago is forgotten. */
const mostPlaces = 1000;
const widestSpot = 22;
/** Every crowd is held up a little as it sets off, so only places with this share of the worst one's time are drawn. */
const leastShare = 0.25;

export class Jams {
  /** @type {Map<string, Jam>} By the cell of a grid, in the order of their last use. */
  #places = new Map();

  /**
   * @param {Vec} at
   * @param {number} seconds For how long an agent was held up there.
   * @param {number} cellSize
   */
  add(at, seconds, cellSize) {
    const cell = String(at.map((x) => Math.round(x / cellSize)));
    const jam = this.#places.get(cell) ?? { at, seconds: 0 };
    jam.seconds += seconds;
    this.#places.delete(cell);
    this.#places.set(cell, jam);
    if (this.#places.size > mostPlaces) this.#places.delete(this.#places.keys().next().value ?? '');
  }

  /** @returns {Jam | undefined} */
  worst() {
    return [...this.#places.values()].sort((a, b) => b.seconds - a.seconds)[0];
  }

  /** A spot's area grows with the time lost there. */
  strokes() {
    const least = leastShare * (this.worst()?.seconds ?? 0);
    const jams = [...this.#places.values()].filter(({ seconds }) => seconds >= least);
    return jams.map(({ at, seconds }) =>
      spot(at, colours.jam, Math.min(widestSpot, 8 + 4 * Math.sqrt(seconds))),
    );
  }
}
