package postbuild

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/cespare/xxhash/v2"

	"navwatch/internal/base/atomicfile"
	"navwatch/internal/base/diag"
	"navwatch/internal/base/filestamp"
	"navwatch/internal/export"
)

// exportState records what the exports hold, and what on_build has heard of.
type exportState struct {
	// Announced is the announcement for which on_build last succeeded, or "" if it is owed a run.
	Announced string `json:"announced"`
	// Exports are listed by their paths from the manifest's folder, so that a project can be moved.
	Exports map[string]entry `json:"exports"`

	path  string
	saved []byte
}

// entry describes an export as it was written.
type entry struct {
	// Content is a fingerprint of what it was made from, or "" if that is not known.
	Content  string            `json:"content"`
	Warnings []diag.Diagnostic `json:"warnings,omitempty"`
	Hash     uint64            `json:"hash"`
	// Stamp is zero until the file has been seen with a settled stamp.
	Stamp filestamp.Stamp `json:"stamp"`
	// Seen is for an export with a file for each tile.
	Seen export.Verified `json:"seen,omitempty"`
}

// readState takes a file that is missing or damaged for an empty one.
func readState(path string) *exportState {
	data, _ := os.ReadFile(path)
	s := &exportState{}
	if json.Unmarshal(data, s) != nil || s.Exports == nil {
		s = &exportState{Exports: map[string]entry{}}
	}
	s.path, s.saved = path, data
	return s
}

// retract must come before anything that an engine can notice. Otherwise a kill and then an undo would leave the
// engine with the undone navmesh, and the state saying that it has the right one.
func (s *exportState) retract() error {
	if s.Announced == "" {
		return nil
	}
	s.Announced = ""
	return s.save()
}

// save writes the state if it has changed.
func (s *exportState) save() error {
	data, err := json.Marshal(s)
	if err != nil || bytes.Equal(data, s.saved) {
		return err
	}
	err = atomicfile.Write(s.path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
	if err != nil {
		return unwritable(s.path, err)
	}
	s.saved = data
	return nil
}

func unwritable(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return diag.New("write_failed", "cannot keep track of exports and hooks (%v); check the folder's permissions and the free space", err).
		In(path, 0)
}

// intact reports whether the file is as it was written. It reads the file only if its stamp cannot tell.
func (e *entry) intact(path string) bool {
	before := time.Now()
	version, kind, err := filestamp.Stat(path)
	if err != nil || !kind.IsRegular() {
		return false
	}
	if version == e.Stamp {
		return true
	}
	if hash, err := hashFile(path); err != nil || hash != e.Hash {
		return false
	}
	if version.SettledBy(before) {
		e.Stamp = version
	}
	return true
}

func hashFile(path string) (uint64, error) {
	file, err := filestamp.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	hash := xxhash.New()
	_, err = io.Copy(hash, file)
	return hash.Sum64(), err
}
