package manifest

import "navwatch/internal/config/bytesize"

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
	bytes, ok := bytesize.Parse(text)
	if !ok {
		t.wrongType(key, value, `a size with its unit, in quotes, such as "200MB", "1.5GB" or "64MiB", or else 0`)
		return fallback
	}
	if bytes > bytesize.Most {
		t.reject(key, "%s is %q, which is too large; use at most 1000TB", key, text)
		return fallback
	}
	return bytes
}
