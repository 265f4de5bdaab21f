// What a camera sees at one moment. It works relative to the eye, so that far worlds keep their precision.
import { spread } from './camera.js';
import { add, dot, scale, sub } from './math.js';
/** @import {Box, Ray, Vec} from './types.js' */
/** @import {Camera} from './camera.js' */

export class View {
  /**
   * @param {Camera} camera
   * @param {number} aspect
   * @param {number} depth How far from the target anything may be.
   * @param {number} voxel A flying camera sees nothing nearer.
   */
  constructor(camera, aspect, depth, voxel) {
    const { forward, right, up } = camera.axes();
    this.orthographic = camera.mode === 'top';
    this.forward = forward;
    this.eye = this.orthographic ? add(camera.target, forward, -depth) : camera.eye();

    const halfHeight = this.orthographic ? spread * camera.distance : spread;
    const halfWidth = halfHeight * aspect;
    this.toRightEdge = scale(right, halfWidth);
    this.toTopEdge = scale(up, halfHeight);

    /** The rows of the projection. */
    this.rows = [
      [...scale(right, 1 / halfWidth), 0],
      [...scale(up, 1 / halfHeight), 0],
    ];
    if (this.orthographic) {
      this.rows.push([...scale(forward, 1 / depth), -1], [0, 0, 0, 1]);
    } else {
      const near = camera.mode === 'fly' ? voxel : camera.distance / 50;
      const far = camera.distance + 2 * depth;
      const depthRow = [...scale(forward, (far + near) / (far - near)), (-2 * far * near) / (far - near)];
      this.rows.push(depthRow, [...forward, 0]);
    }

    /** The frustum's six planes, facing inwards (Gribb and Hartmann). */
    this.planes = this.rows
      .slice(0, 3)
      .flatMap((row) => [1, -1].map((side) => this.rows[3].map((w, k) => w + side * row[k])));
  }

  /**
   * Reports whether a box may reach into the frustum.
   * @param {Box} box
   */
  sees(box) {
    return this.planes.every((plane) => {
      const innermost = [0, 1, 2].map((axis) => (plane[axis] > 0 ? box.max : box.min)[axis]);
      return dot(plane, sub(innermost, this.eye)) + plane[3] >= 0;
    });
  }

  /**
   * Reports whether any face in a box can show its front.
   * @param {Box} box
   * @param {number} direction The way that they face: 0 to 5 for -X, +X, -Y, +Y, -Z and +Z.
   */
  seesFronts(box, direction) {
    const axis = Math.floor(direction / 2);
    const positive = direction % 2 === 1;
    if (this.orthographic) return positive ? this.forward[axis] < 0 : this.forward[axis] > 0;
    return positive ? this.eye[axis] > box.min[axis] : this.eye[axis] < box.max[axis];
  }

  /**
   * Returns where a point is shown, from -1 to 1 rightwards and upwards, or null.
   * @param {Vec} p
   */
  project(p) {
    const [x, y, , w] = this.rows.map((row) => dot(row, sub(p, this.eye)) + row[3]);
    return Math.abs(x) < w && Math.abs(y) < w ? [x / w, y / w] : null;
  }

  /**
   * Returns all that is shown at a place.
   * @param {number[]} place
   * @returns {Ray}
   */
  ray([x, y]) {
    const aside = add(scale(this.toRightEdge, x), this.toTopEdge, y);
    if (this.orthographic) return { from: add(this.eye, aside), along: this.forward };
    return { from: this.eye, along: add(this.forward, aside) };
  }
}
