// The controls. All are native ones, so that they work from the keyboard.
import { cameraModes } from './camera.js';
import { byId, dialog, element, field, setText } from './dom.js';
import { counted, number } from './format.js';
import { colourings, legendOf } from './palette.js';
import { greatestRange, layerNames, toolNames } from './settings.js';
/** @import {App} from './app.js' */
/** @import {World} from './types.js' */

const sliceSteps = 200;
const layersOfSources = ['level', 'markers', 'volumes', 'voxels', 'xray'];

/**
 * Adds a radio button or a check box for each choice, with the id GROUP-NAME.
 * @param {string} group The id of their container.
 * @param {'radio' | 'checkbox'} type
 * @param {Record<string, string>} choices
 * @param {(name: string) => void} onChoice
 */
function addChoices(group, type, choices, onChoice) {
  for (const [name, text] of Object.entries(choices)) {
    const input = Object.assign(document.createElement('input'), {
      type,
      name: group,
      id: `${group}-${name}`,
    });
    input.onchange = () => onChoice(name);
    const label = element('label', '', input, text);
    if (type === 'checkbox') label.append(Object.assign(element('kbd', ''), { id: `key-${name}` }));
    byId(group).append(label);
  }
}

/** @param {App} app */
export function makeControls(app) {
  const { settings, camera } = app;
  addChoices('camera', 'radio', cameraModes, (name) => (camera.mode = name));
  addChoices('tool', 'radio', toolNames, (name) => (settings.tool = name));
  addChoices('layer', 'checkbox', layerNames, (name) => app.act(`toggle_${name}`, {}));
  byId('colouring').append(...Object.entries(colourings).map(([name, text]) => new Option(text, name)));
  byId('colouring').onchange = () => app.setColouring(field('colouring').value);
  byId('agent').onchange = () => app.setAgent(field('agent').value);
  byId('crowd-size').onchange = () => app.crowd.update(app.world);
  byId('show-help').onclick = () => dialog('help').showModal();

  field('range').max = String(greatestRange);
  field('range').oninput = () => {
    settings.range = field('range').valueAsNumber;
    app.changed();
  };
  field('slice').max = String(sliceSteps);
  field('slice').oninput = () => {
    const share = field('slice').valueAsNumber / sliceSteps;
    const [low, high] = app.world.heights;
    settings.slice = share < 1 ? low + share * (high - low) : Infinity;
    app.changed();
  };
  addEventListener('change', () => app.changed());
  returnFocusTo(app.canvas);
}

/**
 * A control that was worked by the pointer gives up the focus, or the arrows would go on changing it.
 * @param {HTMLElement} canvas
 */
function returnFocusTo(canvas) {
  let byPointer = false;
  addEventListener('pointerdown', () => (byPointer = true));
  addEventListener('keydown', () => (byPointer = false));
  for (const [type, controls] of Object.entries({ click: 'input, button.problem', change: 'select' })) {
    addEventListener(type, ({ target }) => {
      if (byPointer && target instanceof Element && target.closest(controls)) canvas.focus();
    });
  }
}

/**
 * Shows what changes only with a build.
 * @param {World} world
 */
export function showWorld(world) {
  document.title = [world.name, 'navwatch'].filter(Boolean).join(' · ');
  setText('name', world.name);
  byId('agent').replaceChildren(...world.agents.map((name) => new Option(name, name)));
  field('agent').value = world.agent;
  for (const name of layersOfSources) field(`layer-${name}`).disabled = !world.sources;
}

/** @type {(world: World, colouring: string) => void} */
export function showLegend(world, colouring) {
  const rows = legendOf(colouring, world).map(([name, colour]) => {
    const swatch = element('i', '');
    swatch.style.background = `rgb(${colour.map((share) => 255 * share)})`;
    return element('li', '', swatch, name);
  });
  byId('legend').replaceChildren(...rows);
}

/** @param {App} app */
export function showSettings({ settings, camera, world, stream }) {
  field(`camera-${camera.mode}`).checked = true;
  field(`tool-${settings.tool}`).checked = true;
  for (const name of Object.keys(layerNames)) {
    const box = field(`layer-${name}`);
    box.checked = settings.layers.has(name) && !box.disabled;
  }
  if (field('colouring').value !== settings.colouring) field('colouring').value = settings.colouring;

  const [low, high] = world.heights;
  const sliced = settings.slice < Infinity;
  field('slice').value = String(sliceSteps * (sliced ? (settings.slice - low) / (high - low) : 1));
  setText('slice-value', sliced ? number(settings.slice) : 'off');
  field('range').value = String(Math.min(stream.range, greatestRange));
  setText('range-value', stream.range < Infinity ? counted(stream.range, 'tile') : 'all');
}
