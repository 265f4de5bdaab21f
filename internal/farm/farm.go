// Package farm spreads tile builds over machines through NATS JetStream, which also holds a team's cache of tiles.
//
// A build encodes a batch of tiles' inputs as one object, puts it in an object store under its SHA-256, and queues a
// job that names it. A worker ([Farm.Work]) builds the tiles, stores them as one result in the same way, and replies
// with its name. The build ([Farm.Build]) checks the result and only then enters its tiles in the index, where
// [Farm.Fetch] finds them by key. Queueing, redelivery and expiry are JetStream's.
//
// Whatever comes from the server is checked against accidents, not forgery: whoever may write there can supply a
// well-formed tile that is wrong. No error of this package holds a credential.
package farm

import (
	"fmt"
	"time"

	"navwatch/internal/bake/bsp"
	"navwatch/internal/tile"
	"navwatch/voxelize"
)

// Version is equal for programs that can build tiles for each other. It is one token of a NATS subject.
var Version = fmt.Sprintf("%d-%d-%d", format, voxelize.Version, bsp.Version)

// Timeouts are the times after which a farm gives up on something.
type Timeouts struct {
	// Connect is for the first connection to each server.
	Connect time.Duration
	// Request is for one attempt at anything, with more for a large object.
	Request time.Duration
	// Cleanup is for a request that a failing build makes once, and can do without.
	Cleanup time.Duration
	// RetryFor is how long a request is repeated. The first attempt has its whole time even so.
	RetryFor time.Duration
	// CatchUp is how long a replica may lack an object that is known to have been stored.
	CatchUp time.Duration
	// NoWorker is how long jobs wait with no sign of a worker at work.
	NoWorker time.Duration
	// Redeliver is how long a silent worker keeps its job. The first worker of a version sets it for the rest.
	Redeliver time.Duration
	// Tile is how long a worker may spend on one tile.
	Tile time.Duration
}

// DefaultTimeouts are the timeouts in the manual.
var DefaultTimeouts = Timeouts{
	Connect: 5 * time.Second, Request: 10 * time.Second, Cleanup: 2 * time.Second, RetryFor: 30 * time.Second,
	CatchUp: 10 * time.Second, NoWorker: 30 * time.Second, Redeliver: 10 * time.Second, Tile: 10 * time.Minute,
}

// heartbeat is the time between a worker's signs of life. A few in a row may be late.
func (t Timeouts) heartbeat() time.Duration { return t.Redeliver / 5 }

// pause is the time between attempts.
func (t Timeouts) pause() time.Duration { return t.Redeliver / 40 }

// attempts is how often a job is tried. Stopping a worker or the server uses one up too.
const attempts = 5

// Task is a tile that is wanted.
type Task struct {
	Key tile.Key
	// Side is the tile's side, in grid units.
	Side int32
	// Triangles counts the triangles of the tile's input.
	Triangles int64
}

// TileError reports that the builder itself fails on a task, as it would on any machine.
type TileError struct {
	Task   int
	Reason string
}

func (e *TileError) Error() string { return e.Reason }
