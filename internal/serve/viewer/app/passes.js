// The passes that make up one picture. They skip what cannot be seen, and count it.
import { moved, raised, sub } from './math.js';
import { colours } from './palette.js';
import { navmeshDrawables } from './parts.js';
import { styles } from './shaders.js';
import { strokeBatch } from './strokes.js';
/** @import {Drawable} from './parts.js' */
/** @import {Counts, Renderer, Scene} from './renderer.js' */
/** @import {Stroke} from './strokes.js' */
/** @import {Tile} from './tile.js' */

/** The vertex attribute that a batch without colours takes from a constant. */
const colourAttribute = 1;
const verticesPerFace = 6;
const xrayOpacity = 0.3;
/** A shader's float cannot be trusted to hold Infinity. */
const noSlice = 1e30;

/**
 * Returns how far the navmesh is drawn above its place, since the ground or its voxels may be a little higher.
 * @param {Scene} scene
 */
export const navmeshLift = ({ world, settings }) =>
  world.voxelSize * (settings.layers.has('voxels') ? 1.5 : 0.55);

/**
 * Returns where the slice cuts. That is a little over its height, or rounding would speckle a floor that lies there.
 * @param {Scene} scene
 */
export const sliceHeight = ({ world, settings }) => settings.slice + world.voxelSize / 50;

export class Passes {
  /** @type {Set<Tile>} Those with something to show. */
  #loaded = new Set();
  /** @type {Set<Tile>} */
  #drawn = new Set();
  #faces = { loaded: 0, drawn: 0 };
  #now = performance.now();

  /**
   * @param {Renderer} renderer
   * @param {Scene} scene
   */
  constructor(renderer, scene) {
    const { view, world, settings } = scene;
    this.gl = renderer.gl;
    this.renderer = renderer;
    this.scene = scene;
    this.layers = settings.layers;
    this.slice = Math.min(sliceHeight(scene), noSlice);
    renderer.surfaces.use(view.rows);
    renderer.surfaces.set({
      slice: this.slice,
      grid: this.layers.has('grid') ? 1 : 0,
      tileSize: world.tileSize,
      voxel: world.voxelSize,
      heights: [world.heights[0], Math.min(world.heights[1], this.slice)],
      // The colours of build times differ in brightness alone.
      heightShading: settings.colouring === 'time' ? 0 : 0.3,
      opacity: 1,
    });
  }

  /** @returns {Counts} */
  counts() {
    const flashing = this.scene.tiles.filter((tile) => tile.flashAt(this.#now) > 0).length;
    return { tiles: { loaded: this.#loaded.size, drawn: this.#drawn.size }, faces: this.#faces, flashing };
  }

  /** Everything else covers it, whatever the depth. */
  drawFootprint() {
    const { gl } = this;
    const { footprint, view } = this.scene;
    if (!footprint) return;
    this.renderer.surfaces.set({
      style: styles.footprint,
      offset: sub(footprint.origin, view.eye),
      flash: 0,
    });
    gl.disable(gl.DEPTH_TEST);
    footprint.batch.draw(gl.TRIANGLES);
    gl.enable(gl.DEPTH_TEST);
  }

  drawNavmesh() {
    if (!this.layers.has('navmesh')) return;
    this.gl.polygonOffset(1.5, 2);
    for (const tile of this.scene.tiles) {
      const ground = tile.parts.navmesh?.drawables[navmeshDrawables.ground];
      this.#drawDrawable(tile, ground, styles.navmesh, navmeshLift(this.scene));
    }
  }

  /** Voxels stand in for the level where they are loaded, or each would poke through the other. */
  drawLevel() {
    const { gl } = this;
    gl.polygonOffset(2.5, 4);
    if (this.slice === noSlice) {
      this.#drawLevelTiles();
      return;
    }
    // A slice opens solids. Where two touch, the back of one would flicker through the front of the other.
    gl.enable(gl.CULL_FACE);
    this.#drawLevelTiles();
    gl.cullFace(gl.FRONT);
    gl.polygonOffset(3, 16);
    this.#drawLevelTiles();
    gl.cullFace(gl.BACK);
    gl.disable(gl.CULL_FACE);
  }

  #drawLevelTiles() {
    for (const tile of this.scene.tiles) {
      if (!tile.parts.voxels) this.#drawDrawable(tile, tile.parts.level?.drawables[0], styles.level, 0);
    }
  }

  /** The first pass finds the nearest surface, so that the second blends only that one. */
  drawLevelAsGlass() {
    const { gl } = this;
    gl.depthMask(true);
    gl.colorMask(false, false, false, false);
    this.drawLevel();
    gl.colorMask(true, true, true, true);
    this.renderer.surfaces.set({ opacity: xrayOpacity });
    this.drawLevel();
    gl.depthMask(false);
  }

  drawVoxels() {
    const { gl } = this;
    const { tiles, view, settings } = this.scene;
    gl.polygonOffset(2, 3);
    gl.enable(gl.CULL_FACE);
    gl.vertexAttrib3fv(colourAttribute, colours.voxel);
    for (const tile of tiles) {
      for (const [direction, drawable] of (tile.parts.voxels?.drawables ?? []).entries()) {
        const faces = drawable.batch.count / verticesPerFace;
        this.#faces.loaded += faces;
        if (settings.culling && !view.seesFronts(drawable.box, direction)) continue;
        if (this.#drawDrawable(tile, drawable, styles.voxels, 0)) this.#faces.drawn += faces;
      }
    }
    gl.disable(gl.CULL_FACE);
  }

  /** This pass and those after it blend. */
  drawOutlines() {
    const { gl } = this;
    gl.enable(gl.BLEND);
    gl.depthMask(false);
    if (!this.layers.has('outlines')) return;
    gl.polygonOffset(0, 0); // some drivers apply it to lines
    gl.vertexAttrib3fv(colourAttribute, this.layers.has('navmesh') ? colours.wall : colours.white);
    const lift = navmeshLift(this.scene) + 0.07 * this.scene.world.voxelSize;
    for (const tile of this.scene.tiles) {
      this.#drawDrawable(
        tile,
        tile.parts.navmesh?.drawables[navmeshDrawables.outlines],
        styles.outline,
        lift,
      );
    }
  }

  /**
   * Draws the tiles' links, and other strokes over them. Those show faintly through what hides them.
   * @param {Stroke[]} strokes
   */
  drawStrokes(strokes) {
    const { gl } = this;
    const { strokes: program, canvas } = this.renderer;
    const { tiles, view, world } = this.scene;
    const lift = navmeshLift(this.scene) + 0.35 * world.voxelSize;
    const xray = this.layers.has('xray');
    const hidden = { test: gl.GREATER, opacity: xray ? 1 : 0.4, widen: 0, brightness: 1 };
    const darkEdge = { test: gl.LEQUAL, opacity: 0.7, widen: 2, brightness: 0.1 };
    const core = { test: gl.LEQUAL, opacity: 1, widen: 0, brightness: 1 };
    const coats = [hidden, darkEdge, core];
    const linkCoats = xray ? coats : [darkEdge, core]; // links are many, and would smudge every roof

    const groups = [];
    for (const tile of this.layers.has('links') ? tiles : []) {
      const links = tile.parts.navmesh?.drawables[navmeshDrawables.links];
      if (links && this.#admits(tile, links, lift)) {
        groups.push({ batch: links.batch, origin: tile.origin, slice: this.slice, coats: linkCoats });
      }
    }
    const loose = { batch: strokeBatch(gl, strokes, view.eye), origin: view.eye, slice: noSlice, coats };

    program.use(view.rows);
    program.set({ halfScreen: [canvas.clientWidth / 2, canvas.clientHeight / 2] });
    gl.polygonOffset(-2, -8);
    for (const { batch, origin, slice, coats } of [...groups, loose]) {
      program.set({ offset: raised(sub(origin, view.eye), lift), slice });
      for (const { test, ...look } of coats) {
        gl.depthFunc(test);
        program.set(look);
        batch.drawRectangles();
      }
    }
    loose.batch.free();
  }

  /**
   * Reports whether a drawable is to be drawn, and counts its tile.
   * @param {Tile} tile
   * @param {Drawable} drawable
   * @param {number} lift
   */
  #admits(tile, drawable, lift) {
    if (!drawable.batch.count) return false;
    this.#loaded.add(tile);
    if (this.scene.settings.culling && !this.scene.view.sees(moved(drawable.box, [0, lift, 0]))) return false;
    this.#drawn.add(tile);
    return true;
  }

  /**
   * @param {Tile} tile
   * @param {Drawable | undefined} drawable
   * @param {number} style
   * @param {number} lift
   */
  #drawDrawable(tile, drawable, style, lift) {
    if (!drawable || !this.#admits(tile, drawable, lift)) return false;
    const offset = raised(sub(tile.origin, this.scene.view.eye), lift);
    this.renderer.surfaces.set({ style, offset, flash: tile.flashAt(this.#now) });
    drawable.batch.draw(style === styles.outline ? this.gl.LINES : this.gl.TRIANGLES);
    return true;
  }
}
