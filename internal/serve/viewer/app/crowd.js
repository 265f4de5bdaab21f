// Sends a crowd from one point to another, and shows where it jams. The server walks it for as long as the page listens.
import { getLines } from './api.js';
import { byId, element, facts, field } from './dom.js';
import { messageOf, point, sentence } from './format.js';
import { Jams } from './jams.js';
import { toLevel } from './math.js';
import { colours } from './palette.js';
import { spot } from './strokes.js';
/** @import {Vec, World} from './types.js' */
/** @import {Result} from './probe.js' */

/** @typedef {{seconds: number, radius: number, agents: {at: Vec, state: string}[], error?: string}} Frame */

/** By how many ends are set. */
const hints = ['With the Crowd tool, click a start and a goal.', 'Now click the goal.', 'Setting off…'];
/** @type {Record<string, Vec>} */
const stateColours = {
  walking: colours.white,
  on_link: colours.link,
  held_up: colours.problem,
  blocked: colours.wall,
  arrived: colours.arrived,
};

export class Crowd {
  /** @type {Vec[]} */
  points = [];
  /** @type {Result} */
  result = { content: [], strokes: [] };
  /** @type {AbortController | undefined} Set while the crowd walks. */
  #walk;

  /**
   * @param {World} world
   * @param {() => void} onChange
   */
  constructor(world, onChange) {
    this.world = world;
    this.onChange = onChange;
    // A hidden tab hangs up, as it does on events. It fetches the world when it is shown again, which sends the crowd anew.
    document.addEventListener('visibilitychange', () => document.hidden && this.#stop());
  }

  /**
   * A crowd on its way walks on over the new navmesh. Any other sets off again.
   * @param {World} world
   */
  setWorld(world) {
    if (this.#walk && world.agent === this.world.agent) this.world = world;
    else this.update(world);
  }

  /**
   * @param {World} world
   * @param {Vec[]} points
   */
  async update(world, points = this.points) {
    this.#stop();
    this.world = world;
    this.points = points;
    this.#show({ content: [element('p', 'quiet', hints[points.length])], strokes: [] });
    if (points.length < 2 || document.hidden) return;
    const walk = new AbortController();
    this.#walk = walk;
    try {
      await this.#watch(walk.signal);
    } catch (error) {
      const content = [element('p', '', sentence(messageOf(error)))];
      if (!walk.signal.aborted) this.#show({ content, strokes: [] });
    }
    if (this.#walk === walk) this.#stop();
  }

  #stop() {
    this.#walk?.abort();
    this.#walk = undefined;
  }

  /** @param {AbortSignal} signal */
  async #watch(signal) {
    const [from, to] = this.points.map((end) => String(toLevel(this.world, end)));
    const parameters = { from, to, agent: this.world.agent, count: field('crowd-size').value };
    const jams = new Jams();
    let before = 0;
    /** @type {AsyncGenerator<Frame>} */
    const frames = getLines('crowd', parameters, signal);
    for await (const frame of frames) {
      if (signal.aborted) return;
      if (frame.error) throw new Error(frame.error);
      for (const { at, state } of frame.agents) {
        if (state === 'held_up') jams.add(at, frame.seconds - before, 2 * frame.radius);
      }
      before = frame.seconds;
      this.#show(describe(this.world, frame, jams));
    }
  }

  /** @param {Result} result */
  #show(result) {
    const ends = this.points.map((end) => spot(end, colours.path));
    this.result = { ...result, strokes: [...ends, ...result.strokes] };
    byId('crowd').replaceChildren(...result.content);
    this.onChange();
  }
}

/** @type {(world: World, frame: Frame, jams: Jams) => Result} */
function describe(world, { seconds, agents }, jams) {
  /** @param {string} state */
  const count = (state) => agents.filter((agent) => agent.state === state).length;
  const worst = jams.worst();
  return {
    content: [
      element('p', 'headline', `${count('arrived')} of ${agents.length} arrived`),
      facts({
        Time: `${seconds.toFixed(1)} s`,
        'Held up': String(count('held_up')),
        Blocked: count('blocked') ? `${count('blocked')}, with no way through` : undefined,
        'Worst jam': worst && point(toLevel(world, worst.at)),
      }),
    ],
    strokes: [...jams.strokes(), ...agents.map(({ at, state }) => spot(at, stateColours[state], 7))],
    labels: worst && [{ text: 'Worst jam', at: worst.at }],
  };
}
