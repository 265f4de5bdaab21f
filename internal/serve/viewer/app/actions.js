// What each named action does, apart from the motions of pilot.js.
import { cameraModes } from './camera.js';
import { dialog, field } from './dom.js';
import { colourings } from './palette.js';
import { layerNames, toolNames } from './settings.js';
/** @import {App} from './app.js' */
/** @import {Gesture} from './input.js' */

/** These go on while their key is held. The others would flicker. */
export const repeating = new Set(['zoom_in', 'zoom_out', 'slice_down', 'slice_up']);

const viewCentre = [0, 0];
const radiansPerViewHeight = 3;
const sliceSteps = 40;

/** @type {(choices: string[], current: string) => string} */
const after = (choices, current) => choices[(choices.indexOf(current) + 1) % choices.length];

/** @type {Record<string, (app: App, gesture: Gesture) => void>} What a click does with each tool. */
const tools = {
  inspect: select,
  path: (app, gesture) => setEnd(app, app.path, gesture),
  crowd: (app, gesture) => setEnd(app, app.crowd, gesture),
};

/** @type {Record<string, (app: App, gesture: Gesture) => unknown>} */
export const commands = {
  turn({ camera }, { by: [right, down] = [0, 0] }) {
    if (camera.mode === 'top') camera.pan(right, down);
    else camera.turn(radiansPerViewHeight * right, radiansPerViewHeight * down);
  },
  pan: ({ camera }, { by: [right, down] = [0, 0] }) => camera.pan(right, down),
  zoom_in: (app, { at, notches = 1 }) => zoom(app, notches, at),
  // Backing away from the pointer could carry the target far off the ground.
  zoom_out: (app, { notches = 1 }) => zoom(app, -notches),
  next_camera: ({ camera }) => (camera.mode = after(Object.keys(cameraModes), camera.mode)),
  frame: (app) => app.frame(),
  center(app, { at }) {
    const point = at ? app.pointAt(at) : (app.selection.points[0] ?? app.pointAt(viewCentre));
    if (point) app.pilot.flyTo(point, app.camera.distance);
  },
  select: (app, gesture) => tools[app.settings.tool](app, gesture),
  path_point: tools.path,
  next_tool: ({ settings }) => (settings.tool = after(Object.keys(toolNames), settings.tool)),
  clear({ selection, path, crowd, world }) {
    selection.update(world, []);
    path.update(world, []);
    crowd.update(world, []);
  },
  next_colouring: (app) => app.setColouring(after(Object.keys(colourings), app.settings.colouring)),
  next_agent: (app) => app.setAgent(after(app.world.agents, app.world.agent) ?? ''),
  slice_down: (app) => moveSlice(app, -1),
  slice_up: (app) => moveSlice(app, 1),
  toggle_culling: ({ settings }) => (settings.culling = !settings.culling),
  toggle_panels: () => document.body.classList.toggle('bare'),
  help: () => (dialog('help').open ? dialog('help').close() : dialog('help').showModal()),
};
for (const layer of Object.keys(layerNames)) {
  commands[`toggle_${layer}`] = ({ settings }) => field(`layer-${layer}`).disabled || settings.toggle(layer);
}

/** @type {(app: App, steps: number, at?: number[]) => void} */
function zoom(app, steps, at) {
  app.camera.zoom(steps, 4 * app.world.voxelSize, at && app.pointAt(at));
}

/** @type {(app: App, gesture: Gesture) => void} */
function select(app, { at = viewCentre }) {
  const point = app.pointAt(at);
  app.selection.update(app.world, point ? [point] : []);
}

/** @type {(app: App, trip: App['path' | 'crowd'], gesture: Gesture) => void} */
function setEnd(app, trip, { at = viewCentre }) {
  const point = app.pointAt(at);
  const ends = trip.points;
  if (point) trip.update(app.world, ends.length === 1 ? [ends[0], point] : [point]);
}

/** @type {(app: App, steps: number) => void} */
function moveSlice({ world, settings }, steps) {
  const [low, high] = world.heights;
  const height =
    Math.min(settings.slice, high) + steps * Math.max(world.voxelSize, (high - low) / sliceSteps);
  settings.slice = height < high ? Math.max(low, height) : Infinity;
}
