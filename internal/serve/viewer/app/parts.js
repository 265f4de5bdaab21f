// Makes what is drawn of a tile from what the server sends. Vertices count from the tile's low corner.
import { Batch } from './gl.js';
import { linkStrokes } from './markup.js';
import { boxAround, moved, sub, toView } from './math.js';
import { polygonColour } from './palette.js';
import { rimOf } from './polygon.js';
import { strokeBatch } from './strokes.js';
/** @import {Box, NavmeshTile, Vec, World} from './types.js' */

/** @typedef {{batch: Batch, box: Box}} Drawable */
/** @typedef {{batch: Batch, origin: Vec}} Footprint */
/**
 * One layer of one tile.
 * @typedef {object} Part
 * @property {Drawable[]} drawables The level has one, a navmesh those of navmeshDrawables, and voxels one a direction.
 * @property {Float32Array} [triangles] Kept for picking, with four numbers a vertex.
 * @property {NavmeshTile} [navmesh]
 */

export const navmeshDrawables = { ground: 0, outlines: 1, links: 2 };

const outlineOpacity = { wall: 0.95, open: 0.22 };
/** The two triangles of a rectangle, as its near (0) or far (1) side along two axes; counter-clockwise. */
const rectangle = [
  [0, 0],
  [1, 0],
  [1, 1],
  [0, 0],
  [1, 1],
  [0, 1],
];

/** @type {(gl: WebGL2RenderingContext, vertices: Float32Array, origin: Vec) => Drawable} */
function drawableOf(gl, vertices, origin) {
  return { batch: new Batch(gl, vertices, [4]), box: moved(boxAround(vertices, 4), origin) };
}

/** @type {(gl: WebGL2RenderingContext, triangles: Float32Array, origin: Vec) => Part} */
export function levelPart(gl, triangles, origin) {
  return { drawables: [drawableOf(gl, triangles, origin)], triangles };
}

/**
 * @param {WebGL2RenderingContext} gl
 * @param {NavmeshTile} navmesh
 * @param {Vec} origin
 * @param {World} world
 * @param {string} colouring
 * @returns {Part}
 */
export function navmeshPart(gl, navmesh, origin, world, colouring) {
  const vertices = navmesh.vertices.map((v) => sub(toView(world, v), origin));
  const plain = [];
  const coloured = [];
  const outlines = [];
  for (const polygon of navmesh.polygons) {
    const colour = polygonColour(colouring, world, navmesh, polygon);
    for (const v of polygon.triangles.flat()) {
      plain.push(...vertices[v], 0);
      coloured.push(...vertices[v], 0, ...colour);
    }
    for (const { from, to, wall } of rimOf(polygon)) {
      const opacity = wall ? outlineOpacity.wall : outlineOpacity.open;
      outlines.push(...vertices[from], opacity, ...vertices[to], opacity);
    }
  }
  const links = linkStrokes(world, navmesh);
  const drawables = [
    { batch: new Batch(gl, new Float32Array(coloured), [4, 3]), box: moved(boxAround(plain, 4), origin) },
    drawableOf(gl, new Float32Array(outlines), origin),
    {
      batch: strokeBatch(gl, links, origin),
      box: boxAround(
        links.flatMap(({ from, to }) => [...from, ...to]),
        3,
      ),
    },
  ];
  return { drawables, triangles: new Float32Array(plain), navmesh };
}

/**
 * The data has, for each direction, a count of rectangles and then two opposite corners of each.
 * @type {(gl: WebGL2RenderingContext, data: Float32Array, origin: Vec) => Part}
 */
export function voxelPart(gl, data, origin) {
  const drawables = [];
  for (let direction = 0, read = 0; read < data.length; direction++) {
    const vertices = new Float32Array(data[read++] * rectangle.length * 4);
    const axis = Math.floor(direction / 2);
    const across = [(axis + 1) % 3, (axis + 2) % 3];
    const [u, v] = direction % 2 ? across : across.reverse(); // so that the front faces outwards
    for (let written = 0; written < vertices.length; read += 6) {
      for (const [farU, farV] of rectangle) {
        vertices[written + axis] = data[read + axis];
        vertices[written + u] = data[read + u + 3 * farU];
        vertices[written + v] = data[read + v + 3 * farV];
        written += 4;
      }
    }
    drawables.push(drawableOf(gl, vertices, origin));
  }
  return { drawables };
}

/**
 * Makes a flat square for every tile of a world, which shows where there is more to load.
 * @type {(gl: WebGL2RenderingContext, world: World, origin: Vec) => Footprint}
 */
export function footprintOf(gl, { tiles, tileSize, heights }, origin) {
  const vertices = [];
  for (const { i, j, box } of tiles) {
    const height = box?.min[1] ?? heights[0];
    for (const [x, z] of rectangle) {
      vertices.push(...sub([(i + x) * tileSize, height, (j + z) * tileSize], origin), 0);
    }
  }
  return { batch: new Batch(gl, new Float32Array(vertices), [4]), origin };
}
