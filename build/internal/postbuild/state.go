package postbuild

import (
	"bytes"
	"encoding/json"
	"io"
	"os"

	"navwatch/internal/base/atomicfile"
	"navwatch/internal/base/diag"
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
	export.Record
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
		return diag.CannotWrite("record of exports and hooks", s.path, err)
	}
	s.saved = data
	return nil
}
