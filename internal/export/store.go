package export

import (
	"context"
	"io"

	"navwatch/internal/base/diag"
	"navwatch/store"
)

// StoreSummary describes a compact store. Its counts are summed over the agents.
type StoreSummary struct {
	*Summary
	Generation uint64   `json:"generation"`
	Agents     []string `json:"agents"`
	Tiles      int      `json:"tiles"`
	Polygons   int      `json:"polygons"`
}

// StoreFile writes a store that has only the current generation of another: one agent's part, or all if that is "".
func StoreFile(ctx context.Context, path, source, agent string) (*StoreSummary, error) {
	if lock := store.LockFile(path); lock != "" {
		return nil, diag.New("output_is_input", "this is a store that builds write to, and the export would overwrite it; "+
			"choose another file, or delete %s if no manifest has this as its store", lock).In(path, 0)
	}
	extract, err := store.ReadExtract(ctx, source, agent)
	if err != nil {
		return nil, err
	}
	s := &StoreSummary{Summary: &Summary{Warnings: []diag.Diagnostic{}}, Generation: extract.Current().Number}
	for _, mesh := range extract.Current().Meshes {
		s.Agents = append(s.Agents, mesh.Agent.Name)
		for _, row := range mesh.Records {
			s.Tiles, s.Polygons = s.Tiles+min(1, row.Polygons), s.Polygons+row.Polygons
		}
	}
	if s.Polygons == 0 {
		s.Warnings = append(s.Warnings, emptyNavmesh())
	}
	_, err = write(ctx, path, s.Summary, func(w io.Writer, _ Format) ([]diag.Diagnostic, error) {
		_, err := extract.WriteTo(w)
		return nil, err
	})
	return s, err
}
