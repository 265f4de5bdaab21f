// The geometry of a navmesh's polygons.
import { sub } from './math.js';
/** @import {Polygon, Vec} from './types.js' */

/**
 * Returns a polygon's outline along its triangles, so that it follows the ground.
 * @param {Polygon} polygon
 */
export function rimOf({ corners, walls, triangles }) {
  const edges = triangles.flatMap((triangle) => triangle.map((from, k) => [from, triangle[(k + 1) % 3]]));
  const known = new Set(edges.map(String));
  const outer = edges.filter(([from, to]) => !known.has(`${to},${from}`));
  const next = new Map(outer.map(([from, to]) => [from, to]));
  const rim = [];
  let from = corners[0];
  let wall = false;
  for (let to = next.get(from); to !== undefined; to = next.get(from)) {
    wall = walls[corners.indexOf(from)] ?? wall;
    rim.push({ from, to, wall });
    next.delete(from);
    from = to;
  }
  return rim;
}

/**
 * Returns the number of the polygon that is nearest above or below a point, or -1 if none is within reach.
 * @type {(polygons: Polygon[], vertices: Vec[], at: Vec, reach: number) => number}
 */
export function polygonAt(polygons, vertices, at, reach) {
  let found = -1;
  polygons.forEach(({ triangles }, number) => {
    for (const triangle of triangles) {
      const gap = Math.abs(
        heightOver(
          at,
          triangle.map((v) => vertices[v]),
        ),
      );
      if (gap <= reach) {
        reach = gap;
        found = number;
      }
    }
  });
  return found;
}

/**
 * Returns how far a triangle is over a point, or NaN if it lies to one side.
 * @type {(at: Vec, corners: Vec[]) => number}
 */
function heightOver(at, corners) {
  const [a, b, c] = corners.map((corner) => sub(corner, at));
  /** @type {(p: Vec, q: Vec) => number} */
  const area = (p, q) => p[2] * q[0] - p[0] * q[2];
  const weights = [area(b, c), area(c, a), area(a, b)];
  const total = weights[0] + weights[1] + weights[2];
  if (!weights.every((weight) => weight / total >= -1e-5)) return NaN;
  return (weights[0] * a[1] + weights[1] * b[1] + weights[2] * c[1]) / total;
}
