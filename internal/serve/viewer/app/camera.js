// The three cameras share one pose: a target, and a direction and distance from which it is seen.
import { add, clamp, cross, mix, raised } from './math.js';
/** @import {Vec} from './types.js' */

export const cameraModes = { orbit: 'Orbit', fly: 'Fly', top: 'Top' };
/** The tangent of half the vertical field of view. */
export const spread = 0.45;
/** Just short of straight up or down, in radians. */
export const steepestPitch = 1.55;

/** What one notch of the wheel leaves of the distance. */
const zoomFactor = 0.85;

export class Camera {
  mode = 'orbit';
  target = [0, 0, 0];
  yaw = 0;
  pitch = 0;
  distance = 50;

  axes() {
    if (this.mode === 'top') return { forward: [0, -1, 0], right: [1, 0, 0], up: [0, 0, -1] };
    const inPlan = Math.cos(this.pitch);
    const right = [Math.cos(this.yaw), 0, -Math.sin(this.yaw)];
    const forward = [-Math.sin(this.yaw) * inPlan, -Math.sin(this.pitch), -Math.cos(this.yaw) * inPlan];
    return { forward, right, up: cross(right, forward) };
  }

  eye() {
    return add(this.target, this.axes().forward, -this.distance);
  }

  /** Tiles load around this. An orbiting camera looks at what is near its target, however far off it is. */
  focus() {
    return this.mode === 'fly' ? this.eye() : this.target;
  }

  /**
   * @param {number} right In radians.
   * @param {number} down
   */
  turn(right, down) {
    if (this.mode === 'top') return;
    const eye = this.eye();
    this.yaw = (this.yaw - right) % (2 * Math.PI);
    this.pitch = clamp(this.pitch + down, -steepestPitch, steepestPitch);
    if (this.mode === 'fly') this.target = add(eye, this.axes().forward, this.distance);
  }

  /**
   * Drags the level along.
   * @param {number} right In heights of the view.
   * @param {number} down
   */
  pan(right, down) {
    const span = 2 * spread * this.distance;
    if (this.mode === 'fly') {
      this.move(-right * span, down * span, 0);
      return;
    }
    const foreshortening = this.mode === 'top' ? 1 : Math.max(0.4, Math.sin(this.pitch));
    this.move(-right * span, 0, (down * span) / foreshortening);
  }

  /**
   * Only a flying camera leaves its height by going ahead.
   * @param {number} right
   * @param {number} up
   * @param {number} ahead
   */
  move(right, up, ahead) {
    const axes = this.axes();
    const forward = this.mode === 'fly' ? axes.forward : cross([0, 1, 0], axes.right);
    this.target = raised(add(add(this.target, axes.right, right), forward, ahead), up);
  }

  /**
   * @param {number} steps
   * @param {number} least The least distance.
   * @param {Vec} anchor A point that keeps its place on the screen.
   */
  zoom(steps, least, anchor = this.target) {
    if (this.mode === 'fly') {
      this.move(0, 0, 3 * steps * least);
      return;
    }
    const distance = clamp(this.distance * zoomFactor ** steps, least, least * 1e5);
    this.target = mix(anchor, this.target, distance / this.distance);
    this.distance = distance;
  }
}
