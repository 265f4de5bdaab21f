// Lines and dots whose width is in pixels.
import { Batch } from './gl.js';
import { sub } from './math.js';
/** @import {Vec} from './types.js' */

/** @typedef {{from: Vec, to: Vec, colour: Vec, width: number}} Stroke */

/** @type {(at: Vec, colour: Vec, width?: number) => Stroke} */
export const spot = (at, colour, width = 11) => ({ from: at, to: at, colour, width });

/** @type {(points: Vec[], colour: Vec, width: number) => Stroke[]} */
export function polyline(points, colour, width) {
  return points.slice(1).map((to, k) => ({ from: points[k], to, colour, width }));
}

/** @type {(gl: WebGL2RenderingContext, strokes: Stroke[], origin: Vec) => Batch} */
export function strokeBatch(gl, strokes, origin) {
  const numbers = strokes.flatMap(({ from, to, colour, width }) => [
    ...sub(from, origin),
    width,
    ...sub(to, origin),
    ...colour,
  ]);
  return new Batch(gl, new Float32Array(numbers), [4, 3, 3], true);
}
