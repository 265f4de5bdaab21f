package manifest

import (
	"math"
	"strings"
	"time"
	"unicode"

	"navwatch/internal/base/english"
)

const defaultHookSeconds = 30

func readHooks(t *table) Hooks {
	return Hooks{
		OnBuild: Hook{Command: t.command("on_build"), Line: t.line("on_build")},
		OnError: Hook{Command: t.command("on_error"), Line: t.line("on_error")},
		Timeout: t.seconds("timeout", defaultHookSeconds),
	}
}

// seconds reads a time limit. After a mistake its value means nothing.
func (t *table) seconds(key string, fallback float64) time.Duration {
	seconds := t.number(key, fallback, interval{0.001, 24 * 60 * 60, "seconds, from 0.001 to 86400"})
	return time.Duration(math.Round(seconds * float64(time.Second)))
}

// command reads a program and its arguments. An empty list is no command.
func (t *table) command(key string) []string {
	value, given := t.get(key)
	list, ok := value.([]any)
	if given && !ok {
		line, _ := value.(string)
		t.wrongType(key, value, "a list of the program and its arguments, which run without a shell, as in "+asList(line))
	}
	var words []string
	for i, item := range list {
		word, ok := item.(string)
		switch {
		case !ok:
			t.doc.fail(t.place(key), codeWrongType, "%s holds %s; put each argument in quotes", key, describe(item))
		case i == 0 && strings.TrimSpace(word) == "":
			t.reject(key, "%s names no program; put it first, as in %s", key, asList(""))
		case i == 0 && strings.ContainsFunc(word, unicode.IsControl):
			t.reject(key, "the program %q holds a control character, which is what a backslash makes inside double quotes; %s",
				word, slashRemedy)
		case strings.ContainsRune(word, 0):
			t.reject(key, "%s holds a NUL character, which no program can be given; remove it", key)
		}
		words = append(words, word)
	}
	return words
}

// asList suggests the list that does what a command line would.
func asList(line string) string {
	words := strings.Fields(line)
	if len(words) == 0 {
		words = []string{"./reload.sh"}
	} else if strings.ContainsAny(line, "|&;<>$*'\"`") {
		words = []string{"sh", "-c", line}
	}
	return "[" + english.Quoted(words) + "]"
}
