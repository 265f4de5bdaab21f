package tile

import (
	"encoding/hex"
	"time"
)

// Key is the hash of all that a tile, or the record of the links generated in one, is built from. It resists
// accidents, not forgery.
type Key [16]byte

// IsZero reports whether the key names nothing.
func (k Key) IsZero() bool { return k == Key{} }

// String returns the key in hexadecimal.
func (k Key) String() string { return hex.EncodeToString(k[:]) }

// Built is a stored tile. A tile with no polygons is stored too, so that it is not built again. A tile's generated
// links are stored and collected in the same way.
type Built struct {
	// Bytes are the tile's encoding.
	Bytes []byte
	Took  time.Duration
}

// Finished is a tile that is ready to be stored and stitched. For generated links, Decoded is nil.
type Finished struct {
	Built
	Decoded *Tile
}
