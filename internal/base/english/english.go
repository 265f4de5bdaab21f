// Package english puts values into words for messages.
package english

import (
	"fmt"
	"strconv"
	"strings"
)

// Count returns a number with its noun, in the plural if need be.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Quoted lists names in quotes, with commas between.
func Quoted[Name ~string](names []Name) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = strconv.Quote(string(name))
	}
	return strings.Join(quoted, ", ")
}
