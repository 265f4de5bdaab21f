// Moves the camera over time: while keys are held, and on a flight to a place.
import { mix } from './math.js';
/** @import {Vec} from './types.js' */
/** @import {Camera} from './camera.js' */

const flightMilliseconds = matchMedia('(prefers-reduced-motion: reduce)').matches ? 1 : 500;
/** After a stall, the camera does not jump. */
const longestStepSeconds = 0.1;
const fasterFactor = 3;

/** @type {Record<string, Vec>} Rightwards, upwards and ahead. */
const moves = {
  forward: [0, 0, 1],
  back: [0, 0, -1],
  left: [-1, 0, 0],
  right: [1, 0, 0],
  up: [0, 1, 0],
  down: [0, -1, 0],
};
/** @type {Record<string, number[]>} Radians a second, rightwards and downwards. */
const turns = { turn_left: [-1.5, 0], turn_right: [1.5, 0], turn_up: [0, -1], turn_down: [0, 1] };

/** @param {string} action */
export const isMotion = (action) => action in moves || action in turns;

export class Pilot {
  /** How far a flying camera goes in a second. */
  flySpeed = 1;
  /** @type {{start: number, targets: Vec[], distances: number[]} | null} */
  #flight = null;
  /** When held keys last moved the camera, or 0 if none is held. */
  #lastStep = 0;

  /** @param {Camera} camera */
  constructor(camera) {
    this.camera = camera;
  }

  /**
   * @param {Vec} target
   * @param {number} distance
   */
  flyTo(target, distance) {
    this.#flight = {
      start: performance.now(),
      targets: [this.camera.target, target],
      distances: [this.camera.distance, distance],
    };
  }

  land() {
    this.#flight = null;
  }

  /**
   * @param {string} motion
   * @param {number} seconds
   */
  step(motion, seconds) {
    const { camera } = this;
    if (motion in turns) {
      camera.turn(turns[motion][0] * seconds, turns[motion][1] * seconds);
      return;
    }
    const length = seconds * (camera.mode === 'fly' ? this.flySpeed : 0.7 * camera.distance);
    const [right, up, ahead] = moves[motion];
    camera.move(right * length, up * length, ahead * length);
  }

  /**
   * Moves the camera as time has passed, and reports whether it is under way.
   * @param {string[]} held The actions whose keys are down.
   */
  advance(held) {
    const now = performance.now();
    const motions = held.filter(isMotion);
    const seconds = this.#lastStep ? Math.min(longestStepSeconds, (now - this.#lastStep) / 1000) : 0;
    this.#lastStep = motions.length ? now : 0;
    for (const motion of motions) this.step(motion, seconds * (held.includes('faster') ? fasterFactor : 1));
    if (!this.#flight) return motions.length > 0;

    const { start, targets, distances } = this.#flight;
    const share = Math.min(1, (now - start) / flightMilliseconds);
    const eased = share * share * (3 - 2 * share);
    this.camera.target = mix(targets[0], targets[1], eased);
    this.camera.distance = distances[0] + (distances[1] - distances[0]) * eased;
    if (share === 1) this.land();
    return true;
  }
}
