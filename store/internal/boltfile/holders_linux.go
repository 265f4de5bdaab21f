package boltfile

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// lockHolders describes the processes that have locked a file, as far as the kernel shows them to this one.
func lockHolders(path string) (holders []string) {
	var info unix.Stat_t
	if unix.Stat(path, &info) != nil {
		return nil
	}
	device := uint64(info.Dev) //nolint:unconvert // its type depends on the architecture
	file := fmt.Sprintf("%02x:%02x:%d", unix.Major(device), unix.Minor(device), info.Ino)
	locks, _ := os.ReadFile("/proc/locks") // only a message depends on it
	for line := range strings.Lines(string(locks)) {
		// A holder reads like "1: FLOCK ADVISORY READ 1234 08:01:5678 0 EOF". A waiter has one more field in front.
		if fields := strings.Fields(line); len(fields) > 5 && fields[5] == file {
			holders = append(holders, describeProcess(fields[4]))
		}
	}
	slices.Sort(holders)
	return slices.Compact(holders)
}

// describeProcess reads like "process 1234 (navwatch, stopped)".
func describeProcess(id string) string {
	stat, _ := os.ReadFile("/proc/" + id + "/stat") // it starts like "1234 (navwatch) T"
	_, rest, _ := strings.Cut(string(stat), "(")
	end := strings.LastIndex(rest, ") ")
	if end < 0 {
		return "process " + id
	}
	name, state := rest[:end], rest[end+len(") "):]
	if strings.HasPrefix(strings.ToUpper(state), "T") { // "t" is for a stop by a debugger
		name += ", stopped"
	}
	return fmt.Sprintf("process %s (%s)", id, name)
}
