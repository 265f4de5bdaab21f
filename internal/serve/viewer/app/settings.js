// What the user has chosen, and how the address keeps that and the camera.
import { cameraModes, steepestPitch } from './camera.js';
import { clamp } from './math.js';
import { colourings } from './palette.js';
/** @import {Camera} from './camera.js' */

export const layerNames = {
  level: 'Level',
  navmesh: 'Navmesh',
  outlines: 'Outlines',
  grid: 'Tile grid',
  links: 'Links',
  markers: 'Markers',
  volumes: 'Volumes',
  voxels: 'Voxels',
  xray: 'X-ray',
};
export const toolNames = { inspect: 'Inspect', path: 'Path', crowd: 'Crowd' };
export const greatestRange = 48;

const defaultLayers = 'level,navmesh,outlines,links,markers,volumes';
/** No manifest has a greater number. */
const greatestNumber = 1e12;

export class Settings {
  agent = '';
  layers = new Set(defaultLayers.split(','));
  colouring = 'area';
  tool = 'inspect';
  /** Nothing above this height is shown. */
  slice = Infinity;
  /** The radius in tiles within which they load, or 0 to choose by the world's size. */
  range = 0;
  culling = true;
  /** Whether the camera has been placed, by the address or by framing the level. */
  posed = false;

  /** @param {Camera} camera */
  constructor(camera) {
    this.camera = camera;
  }

  /** @param {string} layer */
  toggle(layer) {
    if (!this.layers.delete(layer)) this.layers.add(layer);
  }

  /** Takes what is well formed in the address, and the defaults for the rest. */
  read() {
    const given = new URLSearchParams(location.hash.slice(1));
    const layers = (given.get('layers') ?? defaultLayers).split(',');
    this.agent = given.get('agent') ?? '';
    this.layers = new Set(layers.filter((name) => Object.hasOwn(layerNames, name)));
    this.colouring = oneOf(colourings, given.get('colour'));
    this.slice = numbersIn(given.get('slice'))[0] ?? Infinity;
    this.range = clamp(numbersIn(given.get('range'))[0] ?? 0, 0, greatestRange);
    this.culling = given.get('culling') !== 'off';
    this.camera.mode = oneOf(cameraModes, given.get('camera'));

    const [x, y, z, yaw, pitch, distance] = numbersIn(given.get('pose'));
    this.posed = distance > 0;
    if (this.posed) {
      Object.assign(this.camera, { target: [x, y, z], yaw, distance });
      this.camera.pitch = clamp(pitch, -steepestPitch, steepestPitch);
    }
  }

  write() {
    if (!this.posed) return;
    const { mode, target, yaw, pitch, distance } = this.camera;
    const pose = [...target, yaw, pitch, distance].map(rounded);
    const parts = [
      `camera=${mode}`,
      `pose=${pose}`,
      `layers=${[...this.layers]}`,
      `colour=${this.colouring}`,
    ];
    if (this.agent) parts.push(`agent=${encodeURIComponent(this.agent)}`);
    if (this.slice < Infinity) parts.push(`slice=${rounded(this.slice)}`);
    if (this.range) parts.push(`range=${this.range}`);
    if (!this.culling) parts.push('culling=off');
    history.replaceState(null, '', `#${parts.join('&')}`);
  }
}

/** @param {number} x */
const rounded = (x) => Number(x.toFixed(3));

/** @type {(choices: object, given: string | null) => string} */
function oneOf(choices, given) {
  return given && Object.hasOwn(choices, given) ? given : Object.keys(choices)[0];
}

/**
 * Returns none unless all are well formed.
 * @param {string | null} text
 */
function numbersIn(text) {
  const numbers = (text ?? '').split(',').map(parseFloat);
  return numbers.every((x) => Math.abs(x) <= greatestNumber) ? numbers : [];
}
