package export

import (
	"encoding/json"
	"io"
	"os"

	"navwatch/internal/base/atomicfile"
	"navwatch/internal/export/detour"
	"navwatch/internal/source"
)

// doorTable is the file beside a Detour set that lists its doors' polygons. An export with a file for each tile has the
// same list in its index.
type doorTable struct {
	Generator string        `json:"generator"`
	Doors     []detour.Door `json:"doors"`
}

func doorTablePath(set string) string { return set + ".json" }

// guardDoorTable is asked before the set is replaced, so that a refusal leaves both files as they were.
func (x *Exporter) guardDoorTable(set string, doors []detour.Door) error {
	if len(doors) == 0 {
		return nil
	}
	return x.Guard(doorTablePath(set))
}

// writeDoorTable removes navwatch's own table if the set has no doors any more.
func (x *Exporter) writeDoorTable(set string, doors []detour.Door) error {
	path := doorTablePath(set)
	if len(doors) > 0 {
		return unwritable(path, atomicfile.Write(path, func(w io.Writer) error {
			return json.NewEncoder(w).Encode(doorTable{source.ExportMark, doors})
		}))
	}
	if isMarked(path) && x.Guard(path) == nil {
		return unwritable(path, os.Remove(path))
	}
	return nil
}
