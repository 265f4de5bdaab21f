// Package bytesize reads and writes counts of bytes as people do.
package bytesize

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// Most is the largest size that settings accept: 1000 TB.
const Most = 1e15

var (
	pattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\d+(?:\.\d+)?) ?([a-z]+)$`) })
	units   = map[string]float64{
		"b": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12, "kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30, "tib": 1 << 40,
	}
)

// Parse reads a number with its unit, such as "1.5GB" or "64 MiB". Any size over [Most] comes out as just over it.
func Parse(text string) (bytes int64, ok bool) {
	parts := pattern().FindStringSubmatch(strings.ToLower(text))
	if parts == nil || units[parts[2]] == 0 {
		return 0, false
	}
	count, _ := strconv.ParseFloat(parts[1], 64) // too many digits give infinity
	return int64(min(math.Round(count*units[parts[2]]), Most+1)), true
}

// Format uses decimal units.
func Format(bytes int64) string {
	switch size := float64(bytes); {
	case size < 1e3:
		return fmt.Sprintf("%d B", bytes)
	case size < 1e6:
		return fmt.Sprintf("%.1f kB", size/1e3)
	case size < 1e9:
		return fmt.Sprintf("%.1f MB", size/1e6)
	default:
		return fmt.Sprintf("%.1f GB", size/1e9)
	}
}
