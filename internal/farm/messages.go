package farm

import (
	"encoding/json"
	"regexp"
	"sync"
)

// Messages are JSON, so that any version can read enough of another's to refuse it.

// jobMessage asks for the tiles of an input.
type jobMessage struct {
	Version string `json:"version"`
	Input   string `json:"input"`
	// Build is a random name for the build that waits for the reply.
	Build string `json:"build"`
}

var buildPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[0-9A-Za-z]+$`) })

func decodeJobMessage(data []byte) (m jobMessage, ok bool) {
	ok = json.Unmarshal(data, &m) == nil && isName(m.Input) && len(m.Build) <= 64 && buildPattern().MatchString(m.Build)
	return m, ok
}

// reply has a result or an error.
type reply struct {
	Input  string `json:"input"`
	Worker string `json:"worker"`
	Result string `json:"result,omitempty"`
	Error  string `json:"error,omitempty"`
	// Tile is the place in the input of the tile that the builder fails on.
	Tile *int `json:"tile,omitempty"`
}

// heartbeat is a worker's sign of life.
type heartbeat struct {
	Version string `json:"version"`
	// Busy is set if the worker has had a job, of any build, since its last heartbeat.
	Busy bool `json:"busy"`
}

func marshal(message any) []byte {
	data, _ := json.Marshal(message) // plain data
	return data
}
