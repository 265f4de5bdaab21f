package manifest

import (
	"math"
	"regexp"
	"strconv"
	"strings"
)

var (
	sizePattern = regexp.MustCompile(`^(\d+(?:\.\d+)?) ?([a-z]+)$`)
	sizeUnits   = map[string]float64{
		"b": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12, "kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30, "tib": 1 << 40,
	}
)

// size reads a count of bytes. Only 0 may go without a unit, since whoever writes 200 hardly means bytes.
func (t *table) size(key string, fallback int64) int64 {
	value, given := t.get(key)
	if !given {
		return fallback
	}
	if n, ok := asNumber(value); ok && n == 0 || value == "0" {
		return 0
	}
	text, _ := value.(string)
	parts := sizePattern.FindStringSubmatch(strings.ToLower(text))
	if parts == nil || sizeUnits[parts[2]] == 0 {
		t.wrongType(key, value, `a size with its unit, in quotes, such as "200MB", "1.5GB" or "64MiB", or else 0`)
		return fallback
	}
	count, _ := strconv.ParseFloat(parts[1], 64) // too many digits give infinity
	bytes := math.Round(count * sizeUnits[parts[2]])
	if bytes > 1e15 {
		t.reject(key, "%s is %q, which is too large; use at most 1000TB", key, text)
		return fallback
	}
	return int64(bytes)
}
