// The shapes of what the server sends. Positions are in the view's Y-up frame, unless said to be the level's.

/** @typedef {number[]} Vec */
/** @typedef {{min: Vec, max: Vec}} Box */
/** @typedef {{from: Vec, along: Vec}} Ray */
/** @typedef {{name: string, keys: string[], does: string}} Action */

/**
 * @typedef {object} World
 * @property {string} name
 * @property {Action[]} keys
 * @property {string} agent Empty until there is a navmesh.
 * @property {string[]} agents
 * @property {boolean} zUp
 * @property {number} tileSize
 * @property {number} voxelSize
 * @property {number[]} heights The least and the greatest.
 * @property {TileEntry[]} tiles
 * @property {boolean} sources Whether the level can be shown.
 * @property {Problem[]} problems
 * @property {Report | null} report
 * @property {string[]} areas
 * @property {{name: string, at: Vec}[]} markers
 * @property {{area: string, edges: Vec[][]}[]} volumes A brush has no area.
 */

/**
 * @typedef {object} TileEntry
 * @property {number} i
 * @property {number} j
 * @property {string} [navmesh] The version of its navmesh, if it has one.
 * @property {string} [level] The version of its geometry, if it has any.
 * @property {Box} [box] That of its navmesh.
 */

/**
 * @typedef {object} Problem
 * @property {'error' | 'check' | 'warning'} kind
 * @property {string} message
 * @property {string} [file]
 * @property {number} [line]
 * @property {string} [object]
 * @property {Vec} [at] In the level's frame.
 * @property {string} [agent] The one that it concerns.
 */

/** @typedef {{generation: number, built: number, cached: number, seconds: {total: number}}} Report */

/**
 * A tile as docs/reference/queries.md describes it, in the level's frame.
 * @typedef {object} NavmeshTile
 * @property {number[]} tile
 * @property {Vec[]} vertices
 * @property {Polygon[]} polygons
 * @property {{from: Vec, to: Vec, kind: string, name?: string}[]} links
 * @property {number} seconds
 */

/**
 * @typedef {object} Polygon
 * @property {number[]} corners
 * @property {boolean[]} walls
 * @property {number[][]} triangles
 * @property {string} area
 * @property {string} island
 */

/**
 * An answer as docs/guide/checks.md describes it, in the level's frame.
 * @typedef {object} Finding
 * @property {string} message
 * @property {boolean} [walkable]
 * @property {string} [volume]
 * @property {string} [object]
 * @property {string} [file]
 * @property {number} [line]
 * @property {Vec} [where]
 * @property {Vec[]} [closest]
 */

export {};
