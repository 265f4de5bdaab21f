package kernel

import "testing"

// BothWays returns what a function gives with assembly and without. It skips the test if there is none to run.
func BothWays[T any](t testing.TB, work func() T) (assembly, portable T) {
	if !useAVX2 {
		t.Skip("this build or processor has only the portable code")
	}
	assembly = work()
	useAVX2 = false
	defer func() { useAVX2 = true }()
	return assembly, work()
}
