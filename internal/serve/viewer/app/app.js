// Joins the parts, and draws a frame whenever one of them has changed.
import { commands, repeating } from './actions.js';
import { makeControls, showLegend, showSettings, showWorld } from './controls.js';
import { Crowd } from './crowd.js';
import { byId } from './dom.js';
import { frame } from './framing.js';
import { Input } from './input.js';
import { inspect } from './inspect.js';
import { showKeys } from './keys.js';
import { showLabels } from './labels.js';
import { linkLabels, markerLabels, markupStrokes } from './markup.js';
import { distance, toView } from './math.js';
import { noticeOf, showCounts, showNotice } from './overlay.js';
import { findPath } from './path.js';
import { isHidden, isMostlyHidden, pick } from './pick.js';
import { isMotion, Pilot } from './pilot.js';
import { Probe } from './probe.js';
import { Renderer } from './renderer.js';
import { Stream } from './stream.js';
import { View } from './view.js';
/** @import {Vec, World} from './types.js' */
/** @import {Camera} from './camera.js' */
/** @import {Gesture} from './input.js' */
/** @import {Scene} from './renderer.js' */
/** @import {Settings} from './settings.js' */

/** Drawing after every tile that arrives would slow the loading of the rest. */
const loadingMilliseconds = 400;
/** Browsers limit how often the address may change. */
const addressMilliseconds = 200;
/** How long a motion lasts for a click or a notch of the wheel, and for the lightest tap on a key. */
const stepSeconds = { pointer: 0.1, key: 0.02 };
/** How many voxels over a hidden place the slice is tried, in turn. */
const headrooms = [6, 4, 3, 2, 1];

export class App {
  #frameRequest = 0;
  #arrivalTimer = 0;
  #addressTimer = 0;
  /** Set until the first view has loaded, unless the user has chosen something by then. */
  #mayChooseXray = false;
  /** @type {Vec | undefined} A problem's place, until the camera has come to it and its tiles have loaded. */
  #sought;

  /**
   * @param {Camera} camera
   * @param {Settings} settings
   * @param {World} world
   * @param {() => void} refresh Fetches the world again.
   */
  constructor(camera, settings, world, refresh) {
    this.canvas = /** @type {HTMLCanvasElement} */ (byId('view'));
    this.camera = camera;
    this.settings = settings;
    this.world = world;
    this.refresh = refresh;
    this.pilot = new Pilot(camera);
    this.renderer = new Renderer(this.canvas);
    this.stream = new Stream(this.renderer.gl, settings, world, () => this.#onArrival());
    this.selection = new Probe('selection', inspect, () => this.#redraw());
    this.path = new Probe('path', findPath, () => this.#redraw());
    this.crowd = new Crowd(world, () => this.#redraw());
    this.input = new Input(this.canvas, (action, gesture) => this.act(action, gesture));
    this.#mayChooseXray = !location.hash;
    makeControls(this);
    new ResizeObserver(() => this.#redraw()).observe(this.canvas);
    this.canvas.addEventListener('webglcontextlost', (event) => event.preventDefault()); // or it stays lost
    this.canvas.addEventListener('webglcontextrestored', () => location.reload());
    addEventListener('hashchange', () => {
      settings.read();
      this.setColouring(settings.colouring);
      this.changed();
      refresh();
    });
  }

  /** @param {World} world */
  setWorld(world) {
    this.world = world;
    this.pilot.flySpeed = world.tileSize;
    this.stream.setWorld(world);
    this.input.bind(world.keys);
    showWorld(world);
    showKeys(world.keys);
    showLegend(world, this.settings.colouring);
    if (!this.settings.posed) this.frame();
    this.selection.update(world);
    this.path.update(world);
    this.crowd.setWorld(world);
    this.changed();
  }

  /** @param {string} agent */
  setAgent(agent) {
    this.settings.agent = agent;
    this.refresh();
  }

  /** @param {string} colouring */
  setColouring(colouring) {
    this.settings.colouring = colouring;
    this.stream.recolour();
    showLegend(this.world, colouring);
  }

  /**
   * @param {string} action
   * @param {Gesture} gesture
   */
  act(action, gesture) {
    if (gesture.repeat && !repeating.has(action)) return;
    this.#mayChooseXray = false;
    this.#sought = undefined;
    this.pilot.land();
    if (isMotion(action)) {
      this.pilot.step(action, gesture.at ? stepSeconds.pointer * (gesture.notches ?? 1) : stepSeconds.key);
    }
    commands[action]?.(this, gesture);
    this.changed();
  }

  /** Follows a change to the camera or the settings. */
  changed() {
    this.#redraw();
    clearTimeout(this.#addressTimer);
    this.#addressTimer = setTimeout(() => this.settings.write(), addressMilliseconds);
  }

  frame() {
    if (!this.world.tiles.length) return;
    frame(this.camera, this.world, this.#aspect(), this.stream.range);
    this.settings.posed = true;
  }

  /**
   * Flies to a place, and selects it.
   * @param {Vec} at In the level's frame.
   * @param {string} [agent] The one to show it for.
   */
  goTo(at, agent) {
    const { world, settings } = this;
    if (!world.agent) return;
    if (agent && agent !== world.agent) this.setAgent(agent);
    const target = toView(world, at);
    this.#sought = target;
    if (target[1] > settings.slice) settings.slice = Infinity;
    this.pilot.flyTo(target, 1.5 * world.tileSize);
    this.selection.update(world, [target]);
    this.changed();
  }

  /**
   * Returns the point of the level or the navmesh that is shown at a place in the view.
   * @param {number[]} place
   */
  pointAt(place) {
    return pick(this.#scene(), place);
  }

  #aspect() {
    return this.canvas.clientWidth / this.canvas.clientHeight || 1;
  }

  /** @returns {Scene} */
  #scene() {
    const { camera, world, settings, stream } = this;
    const { min, max } = stream.extent;
    const depth = distance(camera.target, min) + distance(min, max) + 1;
    const view = new View(camera, this.#aspect(), depth, world.voxelSize || 1);
    return { view, world, settings, tiles: stream.near, footprint: stream.footprint };
  }

  #onArrival() {
    if (!this.stream.pending) {
      this.#redraw();
      return;
    }
    if (this.#arrivalTimer) return;
    this.#arrivalTimer = setTimeout(() => {
      this.#arrivalTimer = 0;
      this.#redraw();
    }, loadingMilliseconds);
  }

  #redraw() {
    this.canvas.ariaBusy = 'true';
    if (!this.#frameRequest) this.#frameRequest = requestAnimationFrame(() => this.#draw());
  }

  #draw() {
    const { camera, settings, stream, world, selection, path, crowd } = this;
    this.#frameRequest = 0;
    const moving = this.pilot.advance(this.input.held);
    stream.follow(camera.focus(), camera.mode === 'top');
    const scene = this.#scene();
    if (this.#mayChooseXray && settings.posed && !stream.pending) this.#chooseXray(scene);
    if (this.#sought && !moving && !stream.pending) this.#uncover(scene, this.#sought);

    const results = [selection.result, crowd.result, path.result];
    const strokes = [...markupStrokes(world, settings), ...results.flatMap((result) => result.strokes)];
    const counts = this.renderer.draw(scene, strokes);
    const names = [...markerLabels(world, settings, scene.view.eye), ...linkLabels(scene)];
    showLabels([...results.flatMap((result) => result.labels ?? []), ...names], scene.view);
    showCounts(counts, stream.range < Infinity ? world.tiles.length : undefined);
    showSettings(this);
    showNotice(noticeOf(world, stream, settings));
    this.canvas.dataset.flashing = String(counts.flashing);
    this.canvas.ariaBusy = String(stream.pending > 0 || selection.busy || path.busy);
    if (moving) this.changed();
    else if (counts.flashing) this.#redraw();
  }

  /**
   * Lowers the slice until no roof or wall hides a place.
   * @param {Scene} scene
   * @param {Vec} place
   */
  #uncover(scene, place) {
    const { settings, world } = this;
    this.#sought = undefined;
    if (settings.layers.has('xray')) return;
    for (const voxels of headrooms) {
      if (!isHidden(scene, place)) return;
      settings.slice = Math.min(settings.slice, place[1] + voxels * world.voxelSize);
      this.changed();
    }
  }

  /**
   * A sealed level, as Quake's are, would open as a grey box.
   * @param {Scene} scene
   */
  #chooseXray(scene) {
    this.#mayChooseXray = false;
    if (!isMostlyHidden(scene)) return;
    this.settings.layers.add('xray');
    this.changed();
  }
}
