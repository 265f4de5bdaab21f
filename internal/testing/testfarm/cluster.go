package testfarm

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Cluster is three servers that share their streams.
type Cluster []*Server

// StartCluster runs a cluster until the test ends, and returns once it has a leader.
func StartCluster(t testing.TB) (c Cluster) {
	t.Helper()
	// JetStream demands the routes before any server listens, so the ports cannot be left to the servers.
	var reserved []net.Listener
	var routes []string
	for range 3 {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		reserved, routes = append(reserved, listener), append(routes, "nats://"+listener.Addr().String())
	}
	for i, listener := range reserved {
		must(t, listener.Close())
		c = append(c, Start(t, func(o *server.Options) {
			o.ServerName, o.Routes = fmt.Sprint("server", i), server.RoutesFromStr(strings.Join(routes, ","))
			o.Cluster = server.ClusterOpts{Name: "farm", Host: "127.0.0.1", Port: listener.Addr().(*net.TCPAddr).Port}
		}))
	}
	await(t, "the cluster has no leader", func() bool {
		return slices.ContainsFunc(c, func(s *Server) bool { return len(s.running.JetStreamClusterPeers()) == len(c) })
	})
	return c
}

// Replicate does what an administrator would: it gives each stream a replica on every server.
func (c Cluster) Replicate() {
	t := c[0].t
	t.Helper()
	connection, err := nats.Connect(c[0].URL)
	must(t, err)
	defer connection.Close()
	js, err := jetstream.New(connection)
	must(t, err)
	streams := js.ListStreams(t.Context())
	var names []string
	for info := range streams.Info() {
		info.Config.Replicas, names = len(c), append(names, info.Config.Name)
		_, err := js.UpdateStream(t.Context(), info.Config)
		must(t, err)
	}
	must(t, streams.Err())
	for _, name := range names {
		await(t, name+" lacks replicas", func() bool {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			stream, err := js.Stream(ctx, name)
			if err != nil {
				return false
			}
			followers := stream.CachedInfo().Cluster.Replicas
			return len(followers) == len(c)-1 && !slices.ContainsFunc(followers, func(p *jetstream.PeerInfo) bool { return !p.Current })
		})
	}
}

func await(t testing.TB, failure string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal(failure)
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
