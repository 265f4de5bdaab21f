// Turns keys and buttons into named actions, through the one table that the server sends.
/** @import {Action} from './types.js' */

/**
 * @typedef {object} Gesture
 * @property {number[]} [at] The pointer, from -1 to 1 rightwards and upwards. A key has none.
 * @property {number[]} [by] A drag rightwards and downwards, in heights of the view.
 * @property {number} [notches] How far a wheel has turned.
 * @property {boolean} [repeat] Set if a held key has sent it again.
 */

const buttons = ['left', 'middle', 'right'];
/** A press that moves fewer pixels is a click. */
const clickSlack = 4;

export class Input {
  /** @type {Map<string, string>} */
  #actions = new Map();
  /** @type {Map<string, string>} By physical key, since Shift may change a key's name before it comes up. */
  #held = new Map();

  /**
   * @param {HTMLElement} canvas
   * @param {(action: string, gesture: Gesture) => void} act
   */
  constructor(canvas, act) {
    this.canvas = canvas;
    this.act = act;
    addEventListener('keydown', (event) => this.#onKey(event));
    addEventListener('keyup', (event) => this.#held.delete(event.code));
    addEventListener('blur', () => this.#held.clear());
    canvas.addEventListener('contextmenu', (event) => event.preventDefault());
    canvas.addEventListener('wheel', (event) => this.#onWheel(event), { passive: false });
    canvas.addEventListener('pointerdown', (event) => this.#onPress(event));
  }

  /** The actions whose keys are down. */
  get held() {
    return [...this.#held.values()];
  }

  /** @param {Action[]} table */
  bind(table) {
    this.#actions = new Map(table.flatMap(({ name, keys }) => keys.map((key) => [key, name])));
  }

  /**
   * @param {string} name
   * @param {{shiftKey: boolean}} event
   */
  #actionOf(name, event) {
    return (event.shiftKey && this.#actions.get(`shift+${name}`)) || this.#actions.get(name);
  }

  /** @param {MouseEvent} event */
  #placeOf(event) {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    return [(2 * (event.x - left)) / width - 1, 1 - (2 * (event.y - top)) / height];
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if (belongsToBrowser(event)) return;
    const name = event.key === ' ' ? 'space' : event.key.toLowerCase().replace(/^arrow/, '');
    const action = this.#actionOf(name, event);
    if (!action || (action !== 'help' && document.querySelector('dialog[open]'))) return;
    event.preventDefault();
    if (event.target === document.body) this.canvas.focus(); // which shows where Enter clicks
    this.#held.set(event.code, action);
    this.act(action, { repeat: event.repeat });
  }

  /** @param {WheelEvent} event */
  #onWheel(event) {
    event.preventDefault();
    const turned = event.deltaY || event.deltaX; // Shift turns a wheel sideways
    const action = this.#actionOf(turned < 0 ? 'wheel_up' : 'wheel_down', event);
    const notch = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 100 : 3;
    if (action)
      this.act(action, { at: this.#placeOf(event), notches: Math.min(3, Math.abs(turned) / notch) });
  }

  /** @param {PointerEvent} press */
  #onPress(press) {
    const { canvas } = this;
    const drag = this.#actionOf(`${buttons[press.button]}_drag`, press);
    const click = this.#actionOf(`${buttons[press.button]}_click`, press);
    let last = press;
    canvas.setPointerCapture(press.pointerId);
    canvas.onpointermove = (move) => {
      if (move.pointerId !== press.pointerId) return;
      if (last === press && Math.hypot(move.x - press.x, move.y - press.y) < clickSlack) return;
      const by = [move.x - last.x, move.y - last.y].map((pixels) => pixels / canvas.clientHeight);
      last = move;
      if (drag) this.act(drag, { by });
    };
    canvas.onpointerup = canvas.onpointercancel = (end) => {
      canvas.onpointermove = canvas.onpointerup = canvas.onpointercancel = null;
      if (click && last === press && end.type === 'pointerup') this.act(click, { at: this.#placeOf(press) });
    };
  }
}

/**
 * Shortcuts, and the keys that work the control that has the focus, are left alone.
 * @param {KeyboardEvent} event
 */
function belongsToBrowser(event) {
  if ((event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState('AltGraph')) return true;
  const control = event.target instanceof Element ? event.target : document.body;
  if (control.matches('[type=password]')) return true;
  if (control.matches('button, [type=checkbox]')) return /^( |Enter)$/.test(event.key);
  return control.matches('input, select') && /^( |Enter|Arrow.*|Home|End|Page.*)$/.test(event.key);
}
