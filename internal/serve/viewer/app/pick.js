// Finds what a ray meets among the triangles that are shown.
import { add, cross, dot, raised, sub } from './math.js';
import { navmeshLift, sliceHeight } from './passes.js';
import { triangleKinds } from './shaders.js';
/** @import {Box, Ray, Vec} from './types.js' */
/** @import {Scene} from './renderer.js' */

/** Leaves no crack between triangles, nor around a flat box. */
const slack = 1e-6;

/**
 * Returns the point that is shown at a place in the view. Under the X-ray, the navmesh comes first, and then the ground:
 * a click on a hole in the navmesh asks about the floor there, not about the sky over it.
 * @type {(scene: Scene, place: number[]) => Vec | undefined}
 */
export function pick(scene, place) {
  const ray = scene.view.ray(place);
  const toNavmesh = cast(scene, lowered(scene, ray), 'navmesh');
  const toLevel = cast(scene, ray, 'level');
  const xray = scene.settings.layers.has('xray');
  if (toNavmesh < (xray ? Infinity : toLevel)) return add(lowered(scene, ray).from, ray.along, toNavmesh);
  const toGround = xray ? cast(scene, ray, 'level', triangleKinds.walkable) : Infinity;
  const toPoint = toGround < Infinity ? toGround : toLevel;
  return toPoint < Infinity ? add(ray.from, ray.along, toPoint) : undefined;
}

/**
 * Reports whether the level lies between the eye and a point. The ground that the point is on does not count.
 * @type {(scene: Scene, point: Vec) => boolean}
 */
export function isHidden(scene, point) {
  const seen = raised(point, scene.world.voxelSize);
  const place = scene.view.project(seen);
  if (!place) return false;
  const { from } = scene.view.ray(place);
  return cast(scene, { from, along: sub(seen, from) }, 'level') < 1;
}

/**
 * Reports whether the level hides most of the navmesh that is in view, judging by a grid of rays.
 * @param {Scene} scene
 */
export function isMostlyHidden(scene) {
  const steps = Array.from({ length: 16 }, (_, k) => (k + 0.5) / 8 - 1);
  let met = 0;
  let hidden = 0;
  for (const place of steps.flatMap((x) => steps.map((y) => [x, y]))) {
    const ray = scene.view.ray(place);
    const toNavmesh = cast(scene, lowered(scene, ray), 'navmesh');
    if (toNavmesh === Infinity) continue;
    met++;
    if (cast(scene, ray, 'level') < toNavmesh) hidden++;
  }
  return hidden > 0.7 * met;
}

/**
 * Returns the ray that meets the true navmesh where another meets the drawn one.
 * @type {(scene: Scene, ray: Ray) => Ray}
 */
function lowered(scene, { from, along }) {
  return { from: raised(from, -navmeshLift(scene)), along };
}

/**
 * Returns how far along a ray the first triangle of a layer is, or Infinity. It may take only one kind of triangle.
 * @type {(scene: Scene, ray: Ray, kind: 'navmesh' | 'level', only?: number) => number}
 */
function cast(scene, ray, kind, only) {
  const slice = sliceHeight(scene);
  let nearest = Infinity;
  for (const tile of scene.tiles) {
    const part = tile.parts[kind];
    if (!part?.triangles || !meets(ray, part.drawables[0].box)) continue;
    const local = { from: sub(ray.from, tile.origin), along: ray.along };
    for (let at = 0; at < part.triangles.length; at += 12) {
      if (only !== undefined && part.triangles[at + 3] !== only) continue;
      const t = crossing(local, part.triangles, at);
      if (t > 0 && t < nearest && ray.from[1] + t * ray.along[1] <= slice) nearest = t;
    }
  }
  return nearest;
}

/** @type {(ray: Ray, box: Box) => boolean} */
function meets({ from, along }, box) {
  let enter = 0;
  let leave = Infinity;
  for (let axis = 0; axis < 3; axis++) {
    const toLow = (box.min[axis] - slack - from[axis]) / along[axis];
    const toHigh = (box.max[axis] + slack - from[axis]) / along[axis];
    enter = Math.max(enter, Math.min(toLow, toHigh));
    leave = Math.min(leave, Math.max(toLow, toHigh));
  }
  return enter <= leave;
}

/**
 * Returns how far along a ray the triangle at an index is, or NaN (Möller and Trumbore).
 * @type {(ray: Ray, triangles: Float32Array, at: number) => number}
 */
function crossing({ from, along }, triangles, at) {
  const a = [triangles[at], triangles[at + 1], triangles[at + 2]];
  const ab = sub([triangles[at + 4], triangles[at + 5], triangles[at + 6]], a);
  const ac = sub([triangles[at + 8], triangles[at + 9], triangles[at + 10]], a);
  const p = cross(along, ac);
  const facing = dot(ab, p);
  if (facing < 0 && triangles[at + 3] === triangleKinds.ceiling) return NaN;
  const offset = sub(from, a);
  const q = cross(offset, ab);
  const u = dot(offset, p) / facing;
  const v = dot(along, q) / facing;
  return u >= -slack && v >= -slack && u + v <= 1 + slack ? dot(ac, q) / facing : NaN;
}
