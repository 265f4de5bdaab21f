package convert

import "context"

type announceKey struct{}

// Announcing returns a context under which started is called, on any goroutine, with the name of each file whose
// conversion starts. The function that it returns is called when that has ended.
func Announcing(ctx context.Context, started func(name string) (ended func())) context.Context {
	return context.WithValue(ctx, announceKey{}, started)
}

func announce(ctx context.Context, name string) (ended func()) {
	if started, ok := ctx.Value(announceKey{}).(func(string) func()); ok {
		return started(name)
	}
	return func() {}
}
