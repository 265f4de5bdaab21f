package testhook

import (
	"errors"
	"net"
	"os"
	"testing"
	"time"
)

// patience runs out only in a test that fails.
const patience = 30 * time.Second

// Line is where a test takes the calls of its hooks, which lets it hold one up without sleeping.
type Line struct {
	t        testing.TB
	listener *net.TCPListener
}

// Listen opens a line on loopback until the test ends.
func Listen(t testing.TB) *Line {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	return &Line{t, listener}
}

// Call returns the step that calls this line.
func (l *Line) Call() string { return "call=" + l.listener.Addr().String() }

// Answer waits for a call. Closing it lets the hook go on.
func (l *Line) Answer() net.Conn {
	l.t.Helper()
	_ = l.listener.SetDeadline(time.Now().Add(patience))
	call, err := l.listener.Accept()
	if err != nil {
		l.t.Fatal(err)
	}
	l.t.Cleanup(func() { call.Close() })
	return call
}

// Dies reports whether the caller is dead, or dies within the time given.
func Dies(call net.Conn, within time.Duration) bool {
	_ = call.SetDeadline(time.Now().Add(within))
	_, err := call.Read(make([]byte, 1))
	return !errors.Is(err, os.ErrDeadlineExceeded)
}
