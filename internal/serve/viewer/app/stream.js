// Keeps the tiles in a sphere loaded, nearest first, and fetches again only those whose version has changed.
import { request } from './api.js';
import { messageOf } from './format.js';
import { add, boxAround, clamp, distance } from './math.js';
import { footprintOf, levelPart, navmeshPart, voxelPart } from './parts.js';
import { kinds, Tile } from './tile.js';
/** @import {Box, Vec, World} from './types.js' */
/** @import {Footprint} from './parts.js' */
/** @import {Settings} from './settings.js' */
/** @import {Kind} from './tile.js' */

/** @typedef {{tile: Tile, kind: Kind, tilesAway: number}} Want */

/** A browser has six connections to a server. One carries the events, and one is left for clicks. */
const fetchesAtOnce = 4;
/** A world with no more tiles is loaded whole. */
const fewTiles = 600;
/** In tiles. It takes in about 500 of them. */
const defaultRange = 12;
/** Voxels take far more memory than the other layers. */
const voxelRange = 6;
/** Tiles stay a little beyond the sphere, so that a camera on the edge does not fetch them over and over. */
const keepFactor = 1.25;

export class Stream {
  /** @type {Tile[]} Those that may have a part. */
  near = [];
  /** @type {Box} Holds every tile, loaded or not. */
  extent = { min: [0, 0, 0], max: [0, 0, 0] };
  /** Why a tile could not be fetched since the last build. */
  failure = '';
  /** @type {Map<string, Tile>} */
  #tiles = new Map();
  /** @type {Footprint | undefined} */
  #footprint;
  /** @type {Want[]} Farthest first. */
  #queue = [];
  /** @type {Want[]} These are tried again after the next build or reconnection. */
  #failed = [];
  #fetching = 0;

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {Settings} settings
   * @param {World} world
   * @param {() => void} onArrival
   */
  constructor(gl, settings, world, onArrival) {
    this.gl = gl;
    this.settings = settings;
    this.world = world;
    this.onArrival = onArrival;
  }

  get pending() {
    return this.#queue.length + this.#fetching;
  }

  /** The sphere's radius in tiles. */
  get range() {
    return this.settings.range || (this.#tiles.size > fewTiles ? defaultRange : Infinity);
  }

  /** Stands in for the tiles beyond the sphere, if there is a sphere. */
  get footprint() {
    if (this.range === Infinity) return undefined;
    return (this.#footprint ??= footprintOf(this.gl, this.world, this.extent.min));
  }

  /** @param {World} world */
  setWorld(world) {
    const before = this.world;
    this.world = world;
    for (const { tile, kind } of this.#failed) tile.asked[kind] = undefined;
    this.#failed = [];
    this.#queue = [];
    this.failure = '';
    this.#footprint?.batch.free();
    this.#footprint = undefined;

    const sameGrid =
      world.agent === before.agent && world.tileSize === before.tileSize && world.zUp === before.zUp;
    this.#listTiles(sameGrid && this.#tiles.size > 0);
    if (String(world.areas) !== String(before.areas)) this.recolour();
    if (world.tiles.length) {
      const { tileSize, heights } = world;
      const { min, max } = boxAround(
        [...this.#tiles.values()].flatMap((tile) => tile.origin),
        3,
      );
      this.extent = { min: add(min, [0, heights[0], 0]), max: add(max, [tileSize, heights[1], tileSize]) };
    }
  }

  /** @param {boolean} carryOn Whether the tiles at hand are earlier versions of the world's. */
  #listTiles(carryOn) {
    const earlier = this.#tiles;
    this.#tiles = new Map();
    for (const entry of this.world.tiles) {
      const key = `${entry.i}/${entry.j}`;
      const known = carryOn ? earlier.get(key) : undefined;
      const tile = known ?? new Tile(entry, this.world.tileSize);
      const versions = kinds.map((kind) => known?.version(kind));
      if (known) earlier.delete(key);
      tile.entry = entry;
      kinds.forEach((kind, k) => {
        if (carryOn && tile.version(kind) !== versions[k]) tile.awaited.add(kind);
      });
      this.#tiles.set(key, tile);
    }
    for (const gone of earlier.values()) kinds.forEach((kind) => gone.drop(kind));
  }

  recolour() {
    for (const tile of this.#tiles.values()) {
      const navmesh = tile.parts.navmesh?.navmesh;
      if (navmesh) tile.replace('navmesh', this.#partOf(tile, 'navmesh', navmesh));
    }
  }

  /**
   * Moves the sphere.
   * @param {Vec} centre
   * @param {boolean} anyHeight Set for a view from the top, which has no height.
   */
  follow(centre, anyHeight) {
    const { tileSize, heights } = this.world;
    const { layers } = this.settings;
    const ranges = {
      navmesh: this.range,
      level: layers.has('level') ? this.range : -1,
      voxels: layers.has('voxels') ? Math.min(this.range, voxelRange) : -1,
    };
    const height = anyHeight ? centre[1] : clamp(centre[1], heights[0], heights[1]);
    this.#queue = [];
    this.near = [];
    for (const tile of this.#tiles.values()) {
      const [x, , z] = tile.origin;
      const nearest = [clamp(centre[0], x, x + tileSize), height, clamp(centre[2], z, z + tileSize)];
      const tilesAway = distance(centre, nearest) / tileSize;
      for (const kind of kinds) {
        const version = tile.version(kind);
        const stale = tile.asked[kind] !== version;
        if (!version || tilesAway > ranges[kind] * (stale ? 1 : keepFactor)) tile.drop(kind);
        else if (stale) this.#queue.push({ tile, kind, tilesAway });
      }
      if (tilesAway <= ranges.navmesh * keepFactor) this.near.push(tile);
    }
    this.#queue.sort((a, b) => b.tilesAway - a.tilesAway);
    this.#startFetches();
  }

  #startFetches() {
    while (this.#fetching < fetchesAtOnce) {
      const want = this.#queue.pop();
      if (!want) return;
      this.#fetching++;
      this.#fetch(want).finally(() => {
        this.#fetching--;
        this.#startFetches();
        this.onArrival();
      });
    }
  }

  /** @param {Want} want */
  async #fetch(want) {
    const { tile, kind } = want;
    const version = tile.version(kind);
    tile.asked[kind] = version;
    try {
      const response = await request(`${kind}/${tile.entry.i}/${tile.entry.j}`, { agent: this.world.agent });
      const data =
        kind === 'navmesh' ? await response.json() : new Float32Array(await response.arrayBuffer());
      if (tile.asked[kind] !== version) return;
      tile.receive(kind, this.#partOf(tile, kind, data));
    } catch (error) {
      if (tile.asked[kind] !== version) return;
      this.failure = messageOf(error);
      this.#failed.push(want);
    }
  }

  /**
   * @param {Tile} tile
   * @param {Kind} kind
   * @param {any} data
   */
  #partOf({ origin }, kind, data) {
    if (kind === 'level') return levelPart(this.gl, data, origin);
    if (kind === 'voxels') return voxelPart(this.gl, data, origin);
    return navmeshPart(this.gl, data, origin, this.world, this.settings.colouring);
  }
}
