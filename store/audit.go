package store

import (
	"context"
	"fmt"
	"hash/fnv"
	"slices"

	"github.com/cespare/xxhash/v2"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// Audit is the outcome of reading every record of a store. Unlike other readers it goes on after damage.
type Audit struct {
	// Generation is nil if it cannot be read. Its meshes have the rows of all blocks that can.
	Generation *Generation
	// Records counts those whose checksums were checked.
	Records int
	// Damaged lists the tiles of the generation that cannot be read, and Faults all other damage.
	Damaged []Place
	Faults  []diag.Diagnostic
	// Hashes has that of each sound tile's bytes, and of each sound record of links.
	Hashes map[tile.Key]uint64
	// Compact is set if the store has nothing that only a build needs, as an [Extract] has not.
	Compact bool
}

// Place is a position in an agent's mesh.
type Place struct {
	Agent string
	Coord geom.Coord
}

// ReadAudit checks the pages and every checksum in one transaction, changing nothing. Damage is no error.
func ReadAudit(ctx context.Context, path string) (*Audit, error) {
	a := &Audit{Hashes: map[tile.Key]uint64{}, Compact: true}
	err := view(ctx, path, a.read)
	if hasCode(err, codeDamaged) {
		return &Audit{Faults: []diag.Diagnostic{*diag.All(err)[0]}}, nil
	}
	return a, err
}

func (a *Audit) read(s *session) (err error) {
	if a.Generation, err = (&Reader{s, s.get(metaBucket, headKey)}).Generation(); err != nil {
		return err
	}
	if !s.metaPagesSound() {
		a.fault(s, "one of its two meta pages fails its checksum, so the last transaction may be lost", `run "navwatch build", and then "navwatch gc"`)
	}
	unsound := a.checkRecords(s)
	for i := range a.Generation.Meshes {
		a.readMesh(s, &a.Generation.Meshes[i], unsound.tiles)
	}
	if spares := len(unsound.tiles) + unsound.ages; spares > 0 {
		a.fault(s, fmt.Sprintf("wrong checksums in the cache of earlier tiles: %d", spares), `run "navwatch gc" to drop it`)
	}
	for _, name := range unsound.summaries {
		a.fault(s, fmt.Sprintf("the summary %.80q fails its checksum", name), `run "navwatch build --full"`)
	}
	return nil
}

func (a *Audit) fault(s *session, what, remedy string) {
	if mayBeShipped(s.path) {
		remedy = shipAgain
	}
	a.Faults = append(a.Faults, *diag.New(codeDamaged, "the store is damaged (%s); %s", what, remedy).In(s.path, 0))
}

// unsoundRecords are those with wrong checksums that the walk down from the head would not meet, or not all.
type unsoundRecords struct {
	tiles     map[string]bool
	ages      int
	summaries []string
}

func (a *Audit) checkRecords(s *session) unsoundRecords {
	unsound := unsoundRecords{tiles: map[string]bool{}}
	each := func(bucket []byte, check func(key, value []byte)) {
		cursor := s.tx.Bucket(bucket).Cursor()
		for key, value := cursor.First(); key != nil; key, value = cursor.Next() {
			a.Records++
			check(key, value)
		}
	}
	each(tileBucket, func(key, value []byte) {
		if built, err := decodeBuilt(unseal(key, value)); err == nil && len(key) == len(tile.Key{}) {
			a.Hashes[tile.Key(key)] = xxhash.Sum64(built.Bytes)
		} else {
			unsound.tiles[string(key)] = true
		}
	})
	each(ageBucket, func(key, value []byte) {
		if !isSealed(key, value) {
			unsound.ages++
		}
	})
	each(summaryBucket, func(key, value []byte) {
		if !isSealed(key, value) {
			unsound.summaries = append(unsound.summaries, string(key))
		} else if name := string(key); name != ReportSummary && name != ChecksSummary {
			a.Compact = false
		}
	})
	a.Records += 2 // the format and the head
	return unsound
}

func isSealed(key, value []byte) bool {
	r := unseal(key, value)
	r.Rest()
	return r.Close() == nil
}

// readMesh fills in the rows, and takes the tiles that they use out of unsound.
func (a *Audit) readMesh(s *session, m *Mesh, unsound map[string]bool) {
	m.Records = map[geom.Coord]TileRecord{}
	for _, block := range m.Blocks {
		entries, err := s.entries(m, block)
		a.Records += 1 + len(entries)
		if err != nil {
			a.Faults = append(a.Faults, *diag.All(err)[0])
		}
		for _, e := range entries {
			row, err := s.row(m, e)
			row.TileSummary = e.TileSummary
			m.Records[e.Coord] = row
			for _, key := range row.keys() {
				delete(unsound, string(key[:]))
			}
			if err != nil || !a.holds(s, row) {
				a.Damaged = append(a.Damaged, Place{m.Agent.Name, e.Coord})
			}
		}
	}
}

// holds reports whether a row's records are there, and are those that it was stitched from.
func (a *Audit) holds(s *session, row TileRecord) bool {
	if slices.ContainsFunc(row.keys(), func(key tile.Key) bool { _, sound := a.Hashes[key]; return !sound }) {
		return false
	}
	built, _ := decodeBuilt(unseal(row.Key[:], s.get(tileBucket, row.Key[:]))) // sound, or it would have no hash
	return len(row.Stitch) == 0 || row.Version == versionOfTile(built.Bytes, row.Stitch)
}

// metaPagesSound checks both, where bbolt is content with either.
func (s *session) metaPagesSound() bool {
	const checksumAt = headerSize + 56
	var page [checksumAt + 8]byte
	for id := range 2 {
		_, err := s.file.ReadAt(page[:], int64(id*s.tx.DB().Info().PageSize))
		hash := fnv.New64a()
		_, _ = hash.Write(page[headerSize:checksumAt]) // never fails
		if err != nil || hash.Sum64() != native.Uint64(page[checksumAt:]) {
			return false
		}
	}
	return true
}
