// What the selection and the path share: points that the server is asked about, again after each build.
import { byId, element } from './dom.js';
import { messageOf } from './format.js';
/** @import {Vec, World} from './types.js' */
/** @import {Label} from './labels.js' */
/** @import {Stroke} from './strokes.js' */

/** @typedef {{content: HTMLElement[], strokes: Stroke[], labels?: Label[]}} Result */

export class Probe {
  /** @type {Vec[]} */
  points = [];
  /** @type {Result} */
  result = { content: [], strokes: [] };
  busy = false;
  #questions = 0;

  /**
   * @param {string} id That of its panel.
   * @param {(world: World, points: Vec[]) => Promise<Result>} ask
   * @param {() => void} onAnswer
   */
  constructor(id, ask, onAnswer) {
    this.panel = byId(id);
    this.ask = ask;
    this.onAnswer = onAnswer;
  }

  /**
   * An answer that a later question has overtaken is dropped.
   * @param {World} world
   * @param {Vec[]} points
   */
  async update(world, points = this.points) {
    const question = ++this.#questions;
    this.points = points;
    this.busy = true;
    let result;
    try {
      result = await this.ask(world, points);
    } catch (error) {
      result = { content: [element('p', '', messageOf(error))], strokes: [] };
    }
    if (question !== this.#questions) return;
    this.result = result;
    this.busy = false;
    this.panel.replaceChildren(...result.content);
    this.onAnswer();
  }
}
