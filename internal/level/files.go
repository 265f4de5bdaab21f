package level

import (
	"errors"
	"time"

	"navwatch/internal/diag"
	"navwatch/internal/scene"
	"navwatch/internal/scene/work"
)

// survey returns what is now true of each listed file, with the content of those that are new, have changed or are
// needed anyway. It gives the very same value for a file that is as it was.
func (l *Level) survey(pool *work.Pool, listed []scene.File, needed []bool, settled func(scene.File) bool) ([]*file, error) {
	files := make([]*file, len(listed))
	var doubtful []int
	for i := range listed {
		f := l.files[listed[i].Name]
		if f != nil && f.path == "" { // it comes from a summary
			f.path = listed[i].Path
		}
		files[i] = f
		if f == nil || !f.settled || f.stamp != listed[i].Stamp || f.path != listed[i].Path || needed[i] && f.content == nil {
			doubtful = append(doubtful, i)
		}
	}
	faults := make([]error, len(doubtful))
	if err := pool.Each(len(doubtful), func(k int) error {
		i := doubtful[k]
		files[i], faults[k] = examine(pool, listed[i], files[i], needed[i], settled)
		return pool.Err()
	}); err != nil {
		return nil, err
	}
	return files, errors.Join(faults...)
}

// examine hashes a file before it parses it. A save in between then leaves a hash that the next look finds wrong,
// where the other order would leave a right hash on stale geometry.
func examine(pool *work.Pool, listed scene.File, known *file, needed bool, settled func(scene.File) bool) (*file, error) {
	f := &file{name: listed.Name, path: listed.Path, stamp: listed.Stamp, settled: listed.Stamp.SettledBy(time.Now())}
	var err error
	if f.hash, err = scene.Hash(pool, listed); err != nil {
		return nil, err
	}
	if known != nil && known.hash == f.hash {
		if f.hasFaces, f.content = known.hasFaces, known.content; f.content != nil || !needed {
			return f, nil
		}
	}
	if f.content, err = scene.Read(pool, listed); err != nil {
		return nil, err
	}
	f.hasFaces = f.content.HasFaces()
	if !f.hasFaces && known != nil && known.hasFaces && settled != nil && !settled(listed) {
		return nil, diag.New("source_unsettled", "the file has lost all its faces; it may still be being written").In(f.name, 0)
	}
	return f, nil
}

// adopt makes files the level's own.
func (l *Level) adopt(files []*file) {
	for _, f := range files {
		if l.files[f.name] != f {
			l.files[f.name], l.unsaved[fileKey(f.name)] = f, true
		}
	}
	if len(l.files) == len(files) {
		return
	}
	listed := make(map[string]bool, len(files))
	for _, f := range files {
		listed[f.name] = true
	}
	for name := range l.files {
		if !listed[name] {
			delete(l.files, name)
			l.unsaved[fileKey(name)] = true
		}
	}
}
