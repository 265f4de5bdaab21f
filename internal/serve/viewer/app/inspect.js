// Says what is at a point: its polygon, tile and sources, or why it has no navmesh.
import { explain, getJSON, query } from './api.js';
import { element, facts } from './dom.js';
import { counted, duration, place, point, sentence } from './format.js';
import { raised, toLevel, toView } from './math.js';
import { colours } from './palette.js';
import { polygonAt, rimOf } from './polygon.js';
import { polyline, spot } from './strokes.js';
/** @import {Finding, NavmeshTile, Vec, World} from './types.js' */
/** @import {Result} from './probe.js' */

/** @typedef {{tile?: number[], sources?: string[], seconds: number}} TileAnswer */

const hint = 'Click a surface to see what it is, or why it is not walkable.';

/** @type {(world: World, points: Vec[]) => Promise<Result>} */
export async function inspect(world, [at]) {
  if (!at) return { content: [element('p', 'quiet', hint)], strokes: [] };
  const { agent, voxelSize, tileSize } = world;
  /** @type {[TileAnswer, NavmeshTile, Finding | undefined]} */
  const [tile, navmesh, finding] = await Promise.all([
    query({ op: 'tile', at: toLevel(world, at), agent }),
    getJSON(`navmesh/${Math.floor(at[0] / tileSize)}/${Math.floor(at[2] / tileSize)}`, { agent }),
    explain(world, toLevel(world, raised(at, voxelSize / 8))), // rounding must not put it under the surface
  ]);
  const vertices = navmesh.vertices.map((v) => toView(world, v));
  const number = polygonAt(navmesh.polygons, vertices, at, voxelSize);
  const polygon = number < 0 ? undefined : navmesh.polygons[number];
  const walkable = polygon || finding?.walkable;

  const content = [element('p', 'headline', walkable ? 'Walkable' : 'No navmesh here')];
  const strokes = [spot(at, walkable ? colours.white : colours.problem)];
  for (const { from, to } of polygon ? rimOf(polygon) : []) {
    strokes.push(...polyline([vertices[from], vertices[to]], colours.white, 2));
  }
  if (finding && !walkable) {
    content.push(element('p', '', sentence(finding.message)));
    if (finding.where) strokes.push(...polyline([at, toView(world, finding.where)], colours.problem, 2));
  }
  content.push(
    facts({
      Point: point(toLevel(world, at)),
      Polygon: polygon && `${number}, with ${counted(polygon.corners.length, 'corner')}`,
      Area: polygon?.area,
      Volume: finding?.volume,
      Island: polygon?.island,
      Object: finding?.object,
      File: finding && place(finding),
      Tile: tile.tile && `${tile.tile.join(', ')}, built in ${duration(tile.seconds)}`,
      Sources: tile.sources?.join(', '),
    }),
  );
  return { content, strokes };
}
