// Package server answers queries about a store over HTTP, and tells clients of each build.
//
// One goroutine follows the store and publishes an immutable [api.Snapshot], from which a request is answered whole.
// No handler holds the store's file while it waits for a client, so none can hold up a build.
// docs/reference/queries.md lists the routes.
package server

import (
	"context"
	"errors"
	"net"
	"net/http"
	"runtime"
	"time"

	"golang.org/x/sync/semaphore"

	"navwatch/internal/base/diag"
	"navwatch/internal/serve/viewer"
	"navwatch/manifest"
)

// DefaultAddress is on loopback, so that only this machine can connect.
const DefaultAddress = "127.0.0.1:7373"

// The limits on a client.
const (
	readTimeout  = 10 * time.Second
	writeTimeout = 30 * time.Second
	idleTimeout  = 2 * time.Minute
	headerBytes  = 64 << 10
	// mostWork bounds a search to about a second, and gives the same partial path on any machine. searchTimeout is for what
	// that leaves out.
	mostWork      = 4_000_000
	searchTimeout = 10 * time.Second
	// shutdownGrace is how long requests under way may take once the server is told to stop.
	shutdownGrace = 5 * time.Second
)

// Options set up a server.
type Options struct {
	Address string
	// Token, if set, must come with each request.
	Token string
	// Agent answers requests that name none; "" is the manifest's first.
	Agent string
	// Watched means that builds are told through [Server.Announce]. Otherwise the store tells of them.
	Watched bool
	// Manifest is the path of the manifest whose level the viewer shows, or empty. Method, if set, replaces its own.
	Manifest string
	Method   manifest.Method
	// Warn is told when the store cannot be followed.
	Warn func(*diag.Diagnostic)
}

// Server is a listening socket with its routes.
type Server struct {
	*follower
	listener net.Listener
	sources  *viewer.Sources
	// cores has room for each query that may run at once. More would only cost memory.
	cores    *semaphore.Weighted
	mostWork int
	// crowds has room for each of the viewer's crowds, which take a step in each crowdPace.
	crowds    *semaphore.Weighted
	crowdPace time.Duration
	// stopping is closed when the server is told to stop, which ends the streams of events.
	stopping <-chan struct{}
}

// Listen opens the socket. The server has no navmesh until [Server.Open] or [Server.Announce] gives it one.
func Listen(options Options) (*Server, error) {
	address, err := checkAddress(options.Address, options.Token)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		if cause, ok := errors.AsType[*net.OpError](err); ok {
			err = cause.Err
		}
		return nil, diag.New("listen_failed", "cannot listen on %s (%v); stop what uses that port, or choose another with --listen", address, err)
	}
	return &Server{
		follower: newFollower(options), listener: listener,
		sources:  viewer.NewSources(options.Manifest, options.Method),
		mostWork: mostWork,
		cores:    semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0))),
		crowds:   semaphore.NewWeighted(mostCrowds), crowdPace: crowdStep,
	}, nil
}

// URL returns the server's address, with the port that the system chose if it was 0.
func (s *Server) URL() string { return "http://" + s.listener.Addr().String() }

// Close gives up a socket that will not be served.
func (s *Server) Close() { _ = s.listener.Close() } // nothing was written

// Serve answers requests until the context ends, and then lets those under way finish.
func (s *Server) Serve(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	web := &http.Server{
		Handler: guard(s.options.Token, s.routes()), MaxHeaderBytes: headerBytes,
		ReadTimeout: readTimeout, WriteTimeout: writeTimeout, IdleTimeout: idleTimeout,
	}
	s.stopping = ctx.Done()
	go s.follow(ctx)
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(s.listener) }()
	select {
	case err := <-failed:
		return diag.New("listen_failed", "cannot go on serving (%v); start again", err)
	case <-ctx.Done():
	}
	grace, done := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer done()
	if web.Shutdown(grace) != nil {
		_ = web.Close() // what is left are clients that have stalled
	}
	return nil
}
