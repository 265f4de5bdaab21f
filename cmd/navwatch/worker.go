package main

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"navwatch/internal/base/english"
	"navwatch/internal/farm"
)

const farmHelp = `Credentials come from the URL, or from NATS_TOKEN, NATS_USER and NATS_PASSWORD, NATS_NKEY or NATS_CREDS; TLS files
from NATS_CA, NATS_CERT and NATS_KEY. Prefer the variables, since other users of the machine can see the URL.`

// parseFarm refuses only what an unset variable leaves, which would quietly mean no farm. Its error would quote any
// other value, and with it any secret.
func parseFarm(url string) (string, error) {
	if url == "" {
		return "", fmt.Errorf("give a URL such as %s", exampleFarm)
	}
	return url, nil
}

// parseExpiry reads a duration that may also be given in whole days.
func parseExpiry(text string) (time.Duration, error) {
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		if days, err := strconv.ParseUint(number, 10, 32); err == nil {
			text = fmt.Sprint(24*days, "h")
		}
	}
	expiry, err := time.ParseDuration(text)
	if err != nil {
		return 0, errors.New("give hours or whole days, such as 36h or 7d")
	}
	return expiry, nil
}

const exampleFarm = "nats://127.0.0.1:4222"

func (a *app) workerCommand() *cobra.Command {
	var url string
	var jobs int
	var expiry time.Duration
	cmd := &cobra.Command{
		Use:   "worker --farm URL",
		Short: "Build tiles for other machines",
		Long: `Worker builds the tiles that "navwatch build --farm" queues on a NATS server, until Ctrl-C. It needs no manifest and no
level, and runs no hook or converter.

` + farmHelp,
		Example: "  nats-server --jetstream --store_dir farm --addr 127.0.0.1\n  navwatch worker --farm " + exampleFarm,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("expiry") && expiry < time.Hour {
				return usageError(cmd, "--expiry is %v, but must be 1h or more", expiry)
			}
			f, err := farm.Dial(cmd.Context(), url, farm.DefaultTimeouts)
			if err != nil {
				return err
			}
			defer f.Close()
			if expiry > 0 {
				if err := f.SetExpiry(cmd.Context(), expiry); err != nil {
					return err
				}
			}
			cores := cmp.Or(jobs, runtime.GOMAXPROCS(0))
			return f.Work(cmd.Context(), cores, func(event farm.Event) { a.printWork(event, f.Name, cores) })
		},
	}
	cmd.Flags().Var(parsed(&url, "url", parseFarm), "farm", "take jobs from the NATS server at this `URL`")
	_ = cmd.MarkFlagRequired("farm") // it exists
	registerJobs(cmd, &jobs)
	cmd.Flags().Var(parsed(&expiry, "duration", parseExpiry), "expiry", "have the server keep tiles for this `TIME`, such as 36h or 7d (a new one keeps them for 14d)")
	a.registerProfile(cmd)
	return cmd
}

// printWork ignores failures to print: they must not stop the work.
func (a *app) printWork(event farm.Event, name string, cores int) {
	switch {
	case event.Kind == farm.Failed:
		a.printDiagnostic("error", red, event.Diagnostic())
	case event.Kind == farm.Ready:
		_, _ = fmt.Fprintf(a.stderr, "working for %s on %s, with algorithm version %s\n", name, english.Count(cores, "core"), farm.Version)
	case event.Kind == farm.Built && !a.json:
		_ = a.printf("job %s: %s, %.3fs\n", event.Job, english.Count(event.Tiles, "tile"), event.Seconds)
	}
	if a.json {
		_ = a.printJSON(event)
	}
}
