// Package english puts values into words for messages.
package english

import "fmt"

// Count returns a number with its noun, in the plural if need be.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
