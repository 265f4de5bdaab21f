package atomicfile

import (
	"crypto/rand"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"sync"
	"time"
)

// abandonedAfter is how long a temporary must lie untouched when it cannot be shown that its writer has ended.
const abandonedAfter = time.Hour

// A temporary is named for the machine and the process that write it, in a way that no source glob matches.
var temporaryPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\.navwatch-([0-9a-f]{8})-(\d+)-[A-Z2-7]+\.tmp$`) })

func temporaryName(machine string, process int) string {
	return fmt.Sprintf(".navwatch-%s-%d-%s.tmp", machine, process, rand.Text())
}

var thisMachine = sync.OnceValue(func() string {
	name, _ := os.Hostname() // an empty name serves too
	return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(name)))
})

// newTemporary makes and sweeps a folder, and returns a path for a temporary in it.
func newTemporary(dir string) (string, error) {
	sweep(dir)
	return filepath.Join(dir, temporaryName(thisMachine(), os.Getpid())), os.MkdirAll(dir, 0o777)
}

// sweep removes the temporaries that killed writers have left in a folder. Whatever fails is left for the next sweep.
func sweep(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		parts := temporaryPattern().FindStringSubmatch(entry.Name())
		if parts == nil {
			continue
		}
		process, _ := strconv.Atoi(parts[2])
		info, err := entry.Info()
		if err == nil && (time.Since(info.ModTime()) > abandonedAfter || parts[1] == thisMachine() && ended(process)) {
			_ = os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
}
