package store

import (
	"bytes"

	"navwatch/internal/base/wire"
	"navwatch/internal/tile"
)

func directoryKey(agent string) []byte {
	var key wire.Writer
	key.Text(agent)
	return append(key, 'd')
}

// Directory returns a mesh's encoded [tile.Directory]. It is empty in a generation of format 4.
func (r *Reader) Directory(m *Mesh) ([]byte, error) {
	if m.DirectoryHash == 0 {
		return nil, nil
	}
	record := r.get(indexBucket, directoryKey(m.Agent.Name)).Rest()
	if hashRecord(record) != m.DirectoryHash {
		return nil, r.damagedIndex(m)
	}
	return record, nil
}

// DecodedDirectory is [Reader.Directory] for a caller that uses it. It returns nil if there is none.
func (r *Reader) DecodedDirectory(m *Mesh) (*tile.Directory, error) {
	record, err := r.Directory(m)
	if len(record) == 0 {
		return nil, err
	}
	d, err := tile.DecodeDirectory(record)
	if err != nil {
		return nil, r.damagedIndex(m)
	}
	return d, nil
}

// changeDirectory gives a writer's mesh another directory, or none.
func (m *Mesh) changeDirectory(b *batch, record []byte) {
	switch {
	case bytes.Equal(record, m.Directory):
		return
	case len(record) == 0:
		b.delete(indexBucket, directoryKey(m.Agent.Name))
	default:
		b.put(indexBucket, directoryKey(m.Agent.Name), record)
	}
	m.Directory, m.DirectoryHash = record, hashRecord(record)
}
