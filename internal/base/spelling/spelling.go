// Package spelling finds the word that a user meant to type.
package spelling

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the known word that is most like a typed one, or "" and a great distance if none is a likely slip.
func Nearest(typed string, known []string) (meant string, distance int) {
	const far = 1 << 20
	typed, distance = Fold(typed), far
	for _, word := range known {
		// Two edits make a swapped pair of letters, but also any two-letter word from any other.
		allowed := min(len(word)/2, max(2, len(word)/3))
		if len(typed) > 2*len(word) {
			continue
		}
		if d := levenshtein.ComputeDistance(typed, Fold(word)); d <= allowed && d < distance {
			meant, distance = word, d
		}
	}
	return meant, distance
}

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

// Fold makes maxStep, MAX-STEP and max_step alike.
func Fold(word string) string { return separators.Replace(strings.ToLower(word)) }
