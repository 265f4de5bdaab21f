package convert

import (
	"strings"
)

// tail keeps the end of a program's output.
type tail struct{ text []byte }

func (t *tail) Write(p []byte) (int, error) {
	const mostBytes = 1500
	t.text = append(t.text, p...)
	t.text = t.text[max(0, len(t.text)-mostBytes):]
	return len(p), nil
}

// quote returns the last lines as the end of a message, without characters that a terminal would act on.
func (t *tail) quote() string {
	const mostLines = 8
	lines := strings.FieldsFunc(strings.ToValidUTF8(string(t.text), "?"), func(c rune) bool { return c == '\n' || c == '\r' })
	if len(lines) == 0 {
		return " (it printed nothing)"
	}
	return ":\n  | " + strings.Map(func(c rune) rune {
		if c != '\n' && (c < ' ' || c >= 0x7f && c < 0xa0) {
			return ' '
		}
		return c
	}, strings.Join(lines[max(0, len(lines)-mostLines):], "\n  | "))
}
