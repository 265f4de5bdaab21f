//go:build unix

package build

import (
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// childOrders names the variable through which a test tells a copy of itself what to do.
const childOrders = "NAVWATCH_TEST_CHILD"

// isChild reports whether runChild started this process, and if so reads its orders.
func isChild(t *testing.T, orders any) bool {
	text := os.Getenv(childOrders)
	if text != "" {
		must(t, json.Unmarshal([]byte(text), orders))
	}
	return text != ""
}

// runChild runs the present top-level test in a new process, and returns what it printed and how it ended.
func runChild(t *testing.T, orders any) (string, *os.ProcessState) {
	t.Helper()
	text, err := json.Marshal(orders)
	must(t, err)
	program, err := os.Executable()
	must(t, err)
	name, _, _ := strings.Cut(t.Name(), "/")
	child := exec.CommandContext(t.Context(), program, "-test.run=^"+name+"$")
	child.Env = append(os.Environ(), childOrders+"="+string(text), "GORACE=atexit_sleep_ms=0")
	output, err := child.CombinedOutput()
	if child.ProcessState == nil {
		t.Fatal(err)
	}
	return string(output), child.ProcessState
}
