// Vectors, boxes and the two frames.
/** @import {Vec, Box, World} from './types.js' */

/** @type {(a: Vec, b: Vec, times?: number) => Vec} */
export const add = (a, b, times = 1) => [a[0] + b[0] * times, a[1] + b[1] * times, a[2] + b[2] * times];

/** @type {(a: Vec, b: Vec) => Vec} */
export const sub = (a, b) => add(a, b, -1);

/** @type {(a: Vec, times: number) => Vec} */
export const scale = (a, times) => [a[0] * times, a[1] * times, a[2] * times];

/** @type {(a: Vec, b: Vec) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @type {(a: Vec, b: Vec) => Vec} */
export const cross = (a, b) => [
  a[1] * b[2] - a[2] * b[1],
  a[2] * b[0] - a[0] * b[2],
  a[0] * b[1] - a[1] * b[0],
];

/** @type {(a: Vec, b: Vec) => number} */
export const distance = (a, b) => Math.hypot(...sub(a, b));

/** @type {(a: Vec, b: Vec, share: number) => Vec} */
export const mix = (a, b, share) => add(a, sub(b, a), share);

/** @type {(x: number, low: number, high: number) => number} */
export const clamp = (x, low, high) => Math.max(low, Math.min(high, x));

/** @type {(p: Vec, height: number) => Vec} */
export const raised = (p, height) => [p[0], p[1] + height, p[2]];

/** @type {(world: World, inLevel: Vec) => Vec} */
export const toView = (world, p) => (world.zUp ? [p[0], p[2], -p[1]] : p);

/** @type {(world: World, inView: Vec) => Vec} */
export const toLevel = (world, p) => (world.zUp ? [p[0], -p[2], p[1]] : p);

/** @type {(box: Box) => Vec} */
export const centreOf = (box) => mix(box.min, box.max, 0.5);

/** @type {(box: Box) => Vec[]} */
export function cornersOf({ min, max }) {
  return [min, max].flatMap(([x]) => [min, max].flatMap(([, y]) => [min, max].map(([, , z]) => [x, y, z])));
}

/**
 * Returns the box around some points.
 * @param {ArrayLike<number>} numbers
 * @param {number} stride How many numbers each point has, of which the first three are its position.
 * @returns {Box}
 */
export function boxAround(numbers, stride) {
  const min = [Infinity, Infinity, Infinity];
  const max = [-Infinity, -Infinity, -Infinity];
  for (let at = 0; at < numbers.length; at += stride) {
    for (let axis = 0; axis < 3; axis++) {
      min[axis] = Math.min(min[axis], numbers[at + axis]);
      max[axis] = Math.max(max[axis], numbers[at + axis]);
    }
  }
  return { min, max };
}

/** @type {(box: Box, by: Vec) => Box} */
export const moved = (box, by) => ({ min: add(box.min, by), max: add(box.max, by) });
