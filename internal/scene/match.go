package scene

// Matcher returns a function that gives the places in a list of the patterns that match a name, in no order. Patterns
// are as in a manifest's rule. The function is not safe for concurrent use.
func Matcher(patterns []string) func(name string) []int { return newPatternList(patterns).matching }
