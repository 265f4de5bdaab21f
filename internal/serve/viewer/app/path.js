// Finds the path between two points, or says what keeps them apart.
import { explain, query } from './api.js';
import { element, facts } from './dom.js';
import { number, place, point, sentence } from './format.js';
import { toLevel, toView } from './math.js';
import { colours } from './palette.js';
import { polyline, spot } from './strokes.js';
/** @import {Vec, World} from './types.js' */
/** @import {Result} from './probe.js' */

/** @typedef {{kind: string, name?: string}} PathLink */
/** @typedef {{status: string, length: number, cost: number, points?: Vec[], links?: PathLink[]}} Path */

/** By how many ends are set. */
const hints = ['With the Path tool, click a start and a goal.', 'Now click the goal.'];
/** @type {Record<string, string>} */
const failures = {
  partial: 'No way through',
  no_start: 'No navmesh at the start',
  no_end: 'No navmesh at the goal',
};

/** @type {(world: World, points: Vec[]) => Promise<Result>} */
export async function findPath(world, ends) {
  const spots = ends.map((end) => spot(end, colours.path));
  if (ends.length < 2) return { content: [element('p', 'quiet', hints[ends.length])], strokes: spots };

  const [from, to] = ends.map((end) => toLevel(world, end));
  /** @type {Path} */
  const path = await query({ op: 'path', from, to, agent: world.agent, follow_ground: true });
  const failure = failures[path.status];
  const finding = failure ? await explain(world, from, to) : undefined;

  const points = (path.points ?? []).map((p) => toView(world, p));
  const gap = (finding?.closest ?? []).map((p) => spot(toView(world, p), colours.problem));
  const content = [element('p', 'headline', failure ?? `Length ${number(path.length)}`)];
  if (finding) content.push(element('p', '', sentence(finding.message)));
  content.push(
    facts({
      From: point(from),
      To: point(to),
      Cost: failure ? undefined : number(path.cost),
      Links: path.links?.map(({ kind, name }) => (name ? `${name} (${kind})` : kind)).join(', '),
      File: finding && place(finding),
    }),
  );
  return {
    content,
    strokes: [...polyline(points, failure ? colours.problem : colours.path, 4), ...spots, ...gap],
    labels: [{ text: failure ?? number(path.length), at: ends[1] }],
  };
}
