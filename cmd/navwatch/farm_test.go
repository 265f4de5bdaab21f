package main

import (
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/rogpeppe/go-internal/testscript"

	"navwatch/internal/testing/testfarm"
)

// TestFarmScripts runs the stories in testdata/farm, each with a server at $SERVER that demands the token "s3cret".
func TestFarmScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/farm",
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "remember": remember, "profiled": profiled},
		Setup: func(env *testscript.Env) error {
			s := testfarm.Start(t, func(o *server.Options) { o.Authorization = "s3cret" })
			env.Setenv("SERVER", s.URL[len("nats://"):])
			return nil
		},
	})
}
