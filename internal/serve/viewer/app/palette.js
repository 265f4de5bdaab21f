// Colours, after Okabe and Ito, that stay apart under the common kinds of colour blindness.
import { clamp, mix } from './math.js';
/** @import {NavmeshTile, Polygon, Vec, World} from './types.js' */

/** @type {(hex: number) => Vec} */
const rgb = (hex) => [hex >> 16, (hex >> 8) & 255, hex & 255].map((byte) => byte / 255);

const hues = [0x56b4e9, 0xe69f00, 0x009e73, 0xf0e442, 0xcc79a7, 0xd55e00, 0x0072b2].map(rgb);
/** After viridis. It grows lighter throughout, so that it reads with no hue at all. */
const ramp = [0x503a94, 0x21918c, 0xfde725].map(rgb);

export const colours = {
  background: rgb(0x14171c),
  white: rgb(0xffffff),
  wall: rgb(0x0a2436),
  brush: rgb(0xd8dde5),
  path: rgb(0xffe945),
  problem: rgb(0xff7a33),
  arrived: rgb(0x009e73),
  jam: rgb(0xb3261e),
  link: rgb(0xf5a3d0),
  voxel: rgb(0xb8ab94),
};
export const colourings = { area: 'Area', island: 'Island', tile: 'Tile', time: 'Build time' };

/**
 * FNV-1a, without its poorly mixed low bits.
 * @param {string} text
 */
function hash(text) {
  let sum = 2166136261;
  for (const letter of text) sum = Math.imul(sum ^ letter.charCodeAt(0), 16777619);
  return sum >>> 8;
}

/**
 * Ground alone has the first hue.
 * @type {(world: World, area: string) => Vec}
 */
export function areaColour(world, area) {
  if (area === 'ground') return hues[0];
  const others = world.areas.filter((name) => name !== 'ground');
  const rank = others.includes(area) ? others.indexOf(area) : hash(area);
  return hues[1 + (rank % (hues.length - 1))];
}

/**
 * The scale runs from 0.1 to 100 ms. It is fixed, so that a tile keeps its colour as others load.
 * @param {number} seconds
 */
function timeColour(seconds) {
  const at = clamp((Math.log10(seconds) + 4) / 1.5, 0, 2);
  return at < 1 ? mix(ramp[0], ramp[1], at) : mix(ramp[1], ramp[2], at - 1);
}

/**
 * No two tiles that touch are alike.
 * @param {number[]} tile
 */
function tileColour([i, j]) {
  return /** @type {Vec} */ (hues.at((i + 3 * j) % hues.length));
}

/**
 * Each hue has three tints, so that two islands are seldom alike.
 * @param {string} island
 */
function islandColour(island) {
  const choice = hash(island);
  const tint = Math.floor(choice / hues.length) % 3;
  return mix(hues[choice % hues.length], colours.white, 0.22 * tint);
}

/** @type {(colouring: string, world: World, tile: NavmeshTile, polygon: Polygon) => Vec} */
export function polygonColour(colouring, world, tile, polygon) {
  if (colouring === 'time') return timeColour(tile.seconds);
  if (colouring === 'tile') return tileColour(tile.tile);
  if (colouring === 'island') return islandColour(polygon.island);
  return areaColour(world, polygon.area);
}

/** @type {(colouring: string, world: World) => [string, Vec][]} */
export function legendOf(colouring, world) {
  if (colouring === 'area') return world.areas.map((area) => [area, areaColour(world, area)]);
  if (colouring === 'time') return [0.1, 1, 10, 100].map((ms) => [`${ms} ms`, timeColour(ms / 1000)]);
  return [];
}
