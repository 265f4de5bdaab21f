// Chooses the first view.
import { spread } from './camera.js';
import { add, boxAround, centreOf, cornersOf, distance, dot, sub } from './math.js';
/** @import {Box, TileEntry, Vec, World} from './types.js' */
/** @import {Camera} from './camera.js' */

/** From above and a little to the right, which shows two sides of a box. */
const firstAngles = { yaw: 0.5, pitch: 0.8 };
/** The share of the view's width or height that the level fills. */
const fill = 0.88;

/**
 * Shows all the navmesh, or as much around its middle as will load.
 * @param {Camera} camera
 * @param {World} world It has a tile.
 * @param {number} aspect
 * @param {number} range How many tiles away from the target they load.
 */
export function frame(camera, world, aspect, range) {
  const walkable = world.tiles.filter((tile) => tile.box);
  const boxes = (walkable.length ? walkable : world.tiles).map((tile) => tile.box ?? columnOf(world, tile));
  const whole = boxAround(
    boxes.flatMap(({ min, max }) => [...min, ...max]),
    3,
  );
  const middle = centreOf(whole);
  const reach = range * world.tileSize;
  Object.assign(camera, firstAngles);
  if (distance(whole.min, middle) <= reach) {
    camera.target = middle;
    fit(camera, boxes.flatMap(cornersOf), aspect);
    return;
  }
  camera.target = boxes.map(centreOf).reduce((a, b) => (distance(a, middle) <= distance(b, middle) ? a : b));
  camera.distance = 0.7 * reach;
}

/** @type {(world: World, tile: TileEntry) => Box} */
function columnOf({ tileSize, heights }, { i, j }) {
  return {
    min: [i * tileSize, heights[0], j * tileSize],
    max: [(i + 1) * tileSize, heights[1], (j + 1) * tileSize],
  };
}

/**
 * Moves the camera as near as keeps some points in view, and centres them.
 * @type {(camera: Camera, points: Vec[], aspect: number) => void}
 */
function fit(camera, points, aspect) {
  const { forward, right, up } = camera.axes();
  const offsets = points.map((p) => sub(p, camera.target));
  const perspective = camera.mode === 'top' ? 0 : 1;
  /** @type {[Vec, number][]} */
  const sides = [
    [right, fill * spread * aspect],
    [up, fill * spread],
  ];
  camera.distance = 0;
  for (const [axis, slope] of sides) {
    // Slide two opposite planes of the frustum in until each touches a point. The eye is where they meet.
    let least = Infinity;
    let most = -Infinity;
    for (const offset of offsets) {
      const room = perspective * slope * dot(offset, forward);
      least = Math.min(least, dot(offset, axis) + room);
      most = Math.max(most, dot(offset, axis) - room);
    }
    camera.target = add(camera.target, axis, (least + most) / 2);
    camera.distance = Math.max(camera.distance, (most - least) / 2 / slope);
  }
}
