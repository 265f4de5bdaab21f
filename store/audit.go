package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/cespare/xxhash/v2"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
	"navwatch/store/internal/boltfile"
)

// Audit is the outcome of reading every record of a store. Unlike other readers it goes on after damage.
type Audit struct {
	// Generation is nil if it cannot be read. Its meshes have the tile records of all blocks that can.
	Generation *Generation
	// Records counts the records whose checksums were checked.
	Records int
	// Damaged lists the tiles of the generation that cannot be read, and Problems all other damage.
	Damaged  []Place
	Problems []diag.Diagnostic
	// Hashes holds the hash of each sound tile's bytes, and of each sound record of links.
	Hashes map[tile.Key]uint64
	// Compact is set if the store, like an [Extract], has nothing that only a build needs.
	Compact bool
	// unreadBlocks are the parts of the index that are damaged.
	unreadBlocks map[Place]bool
}

// Place is a position in an agent's mesh.
type Place struct {
	Agent string
	Coord geom.Coord
}

// ReadAudit checks the pages and every checksum in one transaction, changing nothing. Damage is no error.
func ReadAudit(ctx context.Context, path string) (*Audit, error) {
	a := &Audit{Hashes: map[tile.Key]uint64{}, Compact: true, unreadBlocks: map[Place]bool{}}
	err := view(ctx, path, true, a.read)
	if errors.Is(err, ErrDamaged) {
		return &Audit{Problems: []diag.Diagnostic{*diag.All(err)[0]}}, nil
	}
	return a, err
}

// Unlisted reports whether the part of the index that would list a tile is damaged.
func (a *Audit) Unlisted(p Place) bool { return a.unreadBlocks[Place{p.Agent, BlockOf(p.Coord)}] }

func (a *Audit) read(r *Reader) (err error) {
	if a.Generation, err = r.Generation(); err != nil {
		return err
	}
	a.Records = 2 // the format and the head
	if !r.tx.MetaPagesSound() {
		a.report(r, "one of its two meta pages fails its checksum, so the last transaction may be lost", `run "navwatch build", and then "navwatch gc"`)
	}
	a.checkTiles(r)
	for key, sealed := range r.each(summaryBucket) {
		a.Records++
		if !isSealed(key, sealed) {
			a.report(r, fmt.Sprintf("the summary %.80q fails its checksum", key), `run "navwatch build --full"`)
		} else if isBuildSummary(string(key)) {
			a.Compact = false
		}
	}
	return nil
}

func (a *Audit) report(r *Reader, damage, remedy string) {
	if boltfile.MayBeShipped(r.tx.Path) {
		remedy = boltfile.ShipAgain
	}
	a.Problems = append(a.Problems, *diag.New("store_damaged", "the store is damaged (%s); %s", damage, remedy).In(r.tx.Path, 0))
}

// checkTiles checks all tiles, then the meshes that use them, then the ages of unused tiles.
func (a *Audit) checkTiles(r *Reader) {
	unsound := map[string]bool{}
	for key, sealed := range r.each(tileBucket) {
		a.Records++
		if built, err := decodeBuilt(unseal(key, sealed)); err == nil && len(key) == len(tile.Key{}) {
			a.Hashes[tile.Key(key)] = xxhash.Sum64(built.Bytes)
		} else {
			unsound[string(key)] = true
		}
	}
	for i := range a.Generation.Meshes {
		a.readMesh(r, &a.Generation.Meshes[i], unsound)
	}
	inCache := len(unsound)
	for key, sealed := range r.each(ageBucket) {
		a.Records++
		if !isSealed(key, sealed) {
			inCache++
		}
	}
	if inCache > 0 {
		a.report(r, fmt.Sprintf("wrong checksums in the cache of earlier tiles: %d", inCache), `run "navwatch gc" to drop it`)
	}
}

// readMesh fills in a mesh's tile records, and takes the tiles that they use out of unsound.
func (a *Audit) readMesh(r *Reader, m *Mesh, unsound map[string]bool) {
	m.Records = map[geom.Coord]TileRecord{}
	if m.DirectoryHash != 0 {
		a.Records++
	}
	if _, err := r.DecodedDirectory(m); err != nil {
		a.Problems = append(a.Problems, *diag.All(err)[0])
	}
	for _, block := range m.Blocks {
		entries, err := r.Entries(m, block)
		a.Records += 1 + len(entries)
		if err != nil {
			a.Problems = append(a.Problems, *diag.All(err)[0])
			a.unreadBlocks[Place{m.Agent.Name, block.Coord}] = true
		}
		if block.Shortcuts != 0 {
			a.Records++
		}
		if _, shortcutsErr := r.Shortcuts(m, block); shortcutsErr != nil && err == nil {
			a.Problems = append(a.Problems, *diag.All(shortcutsErr)[0])
		}
		for _, e := range entries {
			record, recordErr := r.tileRecord(m, e)
			m.Records[e.Coord] = record
			for _, key := range record.keys() {
				delete(unsound, string(key[:]))
			}
			_, tileErr := r.built(&record)
			_, hasLinks := a.Hashes[record.LinkKey]
			if recordErr != nil || tileErr != nil || !hasLinks && !record.LinkKey.IsZero() {
				a.Damaged = append(a.Damaged, Place{m.Agent.Name, e.Coord})
			}
		}
	}
}
