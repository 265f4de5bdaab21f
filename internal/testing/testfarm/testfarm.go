// Package testfarm embeds a real NATS server on loopback. Only tests may import it.
package testfarm

import (
	"net"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// Server keeps its port and its storage across restarts.
type Server struct {
	// URL has no credentials.
	URL     string
	t       testing.TB
	options *server.Options
	running *server.Server
}

// Start runs a server with JetStream until the test ends.
func Start(t testing.TB, changes ...func(*server.Options)) *Server {
	t.Helper()
	s := &Server{t: t, options: &server.Options{
		Host: "127.0.0.1", Port: server.RANDOM_PORT, JetStream: true, StoreDir: t.TempDir(), NoSigs: true, NoLog: true,
	}}
	for _, change := range changes {
		change(s.options)
	}
	s.Resume()
	s.URL, s.options.Port = s.running.ClientURL(), s.running.Addr().(*net.TCPAddr).Port
	t.Cleanup(s.Stop)
	return s
}

// Stop does nothing to a server that is stopped.
func (s *Server) Stop() {
	s.running.Shutdown()
	s.running.WaitForShutdown()
}

// Bytes returns how much a stream holds.
func (s *Server) Bytes(stream string) uint64 {
	s.t.Helper()
	info, err := s.running.Jsz(&server.JSzOptions{Accounts: true, Streams: true})
	if err != nil {
		s.t.Fatal(err)
	}
	for _, account := range info.AccountDetails {
		for _, details := range account.Streams {
			if details.Name == stream {
				return details.State.Bytes
			}
		}
	}
	return 0
}

// Wipe gives a stopped server an empty disk.
func (s *Server) Wipe() {
	s.options.StoreDir = s.t.TempDir()
	s.t.Cleanup(s.Stop) // before that folder is removed
}

// Resume starts a server that is stopped.
func (s *Server) Resume() {
	s.t.Helper()
	var err error
	if s.running, err = server.NewServer(s.options.Clone()); err != nil {
		s.t.Fatal(err)
	}
	s.running.Start()
	if !s.running.ReadyForConnections(30 * time.Second) {
		s.t.Fatal("the NATS server has not started")
	}
}
