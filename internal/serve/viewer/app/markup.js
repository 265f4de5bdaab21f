// The strokes and labels of links, markers and volumes.
import { add, cross, distance, mix, raised, scale, sub, toView } from './math.js';
import { areaColour, colours } from './palette.js';
import { polyline, spot } from './strokes.js';
/** @import {NavmeshTile, Vec, World} from './types.js' */
/** @import {Label} from './labels.js' */
/** @import {Scene} from './renderer.js' */
/** @import {Settings} from './settings.js' */
/** @import {Stroke} from './strokes.js' */

const pinVoxels = 8;
const arrowHeadVoxels = 2;
const generatedKinds = new Set(['drop', 'jump', 'climb', 'vault']);
const arcShares = [0, 0.2, 0.4, 0.6, 0.8, 1];

/**
 * Draws each link as an arc with an arrow's head. A two-way link is listed at both ends, and so gets two.
 * @type {(world: World, tile: NavmeshTile) => Stroke[]}
 */
export function linkStrokes(world, tile) {
  return tile.links.flatMap((link) => {
    const from = toView(world, link.from);
    const to = toView(world, link.to);
    const bulge = 0.8 * distance(from, to);
    const arc = arcShares.map((share) => raised(mix(from, to, share), bulge * share * (1 - share)));
    const lastBend = arc[arc.length - 2];
    const back = scale(
      sub(lastBend, to),
      Math.min(1, (arrowHeadVoxels * world.voxelSize) / distance(lastBend, to)),
    );
    const aside = cross(back, [0, 0.7, 0]);
    const head = [add(add(to, back), aside), to, sub(add(to, back), aside)];
    const width = generatedKinds.has(link.kind) && !link.name ? 1.5 : 3; // generated links are many
    return [...polyline(arc, colours.link, width), ...polyline(head, colours.link, width)];
  });
}

/** @type {(world: World, settings: Settings) => World['markers']} */
function shownMarkers(world, { layers, slice }) {
  return layers.has('markers') ? world.markers.filter(({ at }) => at[1] <= slice) : [];
}

/** @type {(world: World, settings: Settings) => Stroke[]} */
export function markupStrokes(world, settings) {
  const volumes = settings.layers.has('volumes') ? world.volumes : [];
  const wires = volumes.flatMap(({ area, edges }) => {
    const colour = area ? areaColour(world, area) : colours.brush;
    const below = edges.filter((ends) => ends.some((end) => end[1] <= settings.slice));
    return below.flatMap((ends) => polyline(ends, colour, 1.5));
  });
  const pins = shownMarkers(world, settings).flatMap(({ at }) => [
    ...polyline([at, raised(at, pinVoxels * world.voxelSize)], colours.white, 2),
    spot(at, colours.white, 8),
  ]);
  return [...wires, ...pins];
}

/**
 * Returns them nearest first.
 * @type {(world: World, settings: Settings, eye: Vec) => Label[]}
 */
export function markerLabels(world, settings, eye) {
  return shownMarkers(world, settings)
    .map(({ name, at }) => ({ text: name, at: raised(at, pinVoxels * world.voxelSize) }))
    .sort((a, b) => distance(a.at, eye) - distance(b.at, eye));
}

/**
 * Returns the names of the links in the loaded tiles, nearest first.
 * @type {(scene: Scene) => Label[]}
 */
export function linkLabels({ world, settings, tiles, view }) {
  if (!settings.layers.has('links')) return [];
  return tiles
    .flatMap((tile) => tile.parts.navmesh?.navmesh?.links ?? [])
    .flatMap(({ name, from }) => (name ? [{ text: name, at: toView(world, from) }] : []))
    .filter(({ at }) => at[1] <= settings.slice)
    .map((label) => ({ label, away: distance(label.at, view.eye) }))
    .sort((a, b) => a.away - b.away)
    .map(({ label }) => label);
}
