// Owns the canvas and the programs, and draws a scene.
import { Program } from './gl.js';
import { colours } from './palette.js';
import { Passes } from './passes.js';
import { strokeShader, surfaceShader } from './shaders.js';
/** @import {World} from './types.js' */
/** @import {Footprint} from './parts.js' */
/** @import {Settings} from './settings.js' */
/** @import {Stroke} from './strokes.js' */
/** @import {Tile} from './tile.js' */
/** @import {View} from './view.js' */

/** @typedef {{view: View, world: World, settings: Settings, tiles: Tile[], footprint?: Footprint}} Scene */
/** @typedef {{loaded: number, drawn: number}} Count */
/** @typedef {{tiles: Count, faces: Count, flashing: number}} Counts */

export class Renderer {
  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    // Keeping the picture lets a user save it.
    const gl = canvas.getContext('webgl2', { alpha: false, preserveDrawingBuffer: true });
    if (!gl)
      throw new Error('The viewer needs WebGL 2; turn on graphics acceleration, or use another browser.');
    this.gl = gl;
    this.canvas = canvas;
    this.surfaces = new Program(gl, surfaceShader);
    this.strokes = new Program(gl, strokeShader);
  }

  /**
   * @param {Scene} scene
   * @param {Stroke[]} strokes
   * @returns {Counts}
   */
  draw(scene, strokes) {
    this.#clear();
    const passes = new Passes(this, scene);
    const xray = scene.settings.layers.has('xray');
    passes.drawFootprint();
    passes.drawNavmesh();
    if (!xray) passes.drawLevel();
    passes.drawVoxels();
    passes.drawOutlines();
    if (xray) passes.drawLevelAsGlass();
    passes.drawStrokes(strokes);
    return passes.counts();
  }

  #clear() {
    const { gl, canvas } = this;
    const width = Math.max(1, Math.round(canvas.clientWidth * devicePixelRatio));
    const height = Math.max(1, Math.round(canvas.clientHeight * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    gl.viewport(0, 0, width, height);
    gl.depthMask(true);
    gl.depthFunc(gl.LEQUAL);
    gl.disable(gl.BLEND);
    gl.enable(gl.DEPTH_TEST);
    gl.enable(gl.POLYGON_OFFSET_FILL);
    gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
    const [red, green, blue] = colours.background;
    gl.clearColor(red, green, blue, 1);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
  }
}
