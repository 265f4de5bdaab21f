// Package farm spreads tile builds over machines through NATS JetStream, which also holds a team's cache of tiles.
//
// A build encodes a batch of tiles' jobs as one input, puts it in an object store under its SHA-256, and queues a
// message that names it. A worker ([Farm.Work]) builds the tiles, stores them as one result in the same way, and replies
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
	"navwatch/internal/farm/payload"
	"navwatch/internal/tile"
	"navwatch/voxelize"
)

// Version is equal for programs that can build tiles for each other. It is one token of a NATS subject.
var Version = fmt.Sprintf("%d-%d-%d", payload.Format, voxelize.Version, bsp.Version)

// Timeouts are the times after which a farm gives up on something.
type Timeouts struct {
	// Connect is for the first connection to each server.
	Connect time.Duration
	// Request is for one attempt at anything, with more for a large object.
	Request time.Duration
	// CleanupTimeout is for a request that a failing build makes once, and can do without.
	CleanupTimeout time.Duration
	// RetryFor is how long a request is repeated. The first attempt has its whole time even so.
	RetryFor time.Duration
	// NoWorkerTimeout is how long jobs wait with no sign of a worker at work.
	NoWorkerTimeout time.Duration
	// Redeliver is how long a silent worker keeps its job. The first worker of a version sets it for the rest.
	Redeliver time.Duration
	// Tile is how long a worker may spend on one.
	Tile time.Duration
}

// DefaultTimeouts are those in the manual.
var DefaultTimeouts = Timeouts{
	Connect: 5 * time.Second, Request: 10 * time.Second, CleanupTimeout: 2 * time.Second, RetryFor: 30 * time.Second,
	NoWorkerTimeout: 30 * time.Second, Redeliver: 10 * time.Second, Tile: 10 * time.Minute,
}

// beat is the time between a worker's signs of life. A few in a row may be late.
func (l Timeouts) beat() time.Duration { return l.Redeliver / 5 }

// pause is the time between attempts.
func (l Timeouts) pause() time.Duration { return l.Redeliver / 40 }

// attempts is how often a job is tried. Stopping a worker or the server uses one up too.
const attempts = 5

// Task is a tile that is wanted.
type Task struct {
	Key tile.Key
	// Side is the tile's, in grid units.
	Side int32
	// Triangles is how many its job has.
	Triangles int64
}

// Tile is a finished one that has passed its checks.
type Tile = payload.Tile

// TileError reports that the builder itself fails on a task, as it would on any machine.
type TileError struct {
	Task   int
	Reason string
}

func (e *TileError) Error() string { return e.Reason }
