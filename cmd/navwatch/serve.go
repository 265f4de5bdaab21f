package main

import (
	"cmp"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"navwatch/internal/serve/server"
)

const listenHelp = `It listens on loopback unless told otherwise. Any other address needs a token, which clients send as
"Authorization: Bearer TOKEN". Set it in NAVWATCH_TOKEN, since other users of the machine can see --token.`

func (a *app) serveCommand() *cobra.Command {
	var flags navmeshFlags
	var options server.Options
	var open bool
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Show the viewer and answer queries over HTTP, following the store as it is rebuilt",
		Long: `Serve answers queries over HTTP until Ctrl-C. It never builds, but follows the builds of other processes.

  GET  /                 the viewer, for a browser
  POST /v1/query         a request as "query batch" takes it
  GET  /v1/status        the last build
  GET  /v1/tiles         the list of tiles
  GET  /v1/tiles/I/J     one tile's polygons
  GET  /v1/events        each build, with the tiles that it changed

` + listenHelp,
		Example: "  navwatch serve\n  curl -d '{\"op\":\"nearest\",\"at\":[0,0,0]}' " + server.DefaultAddress + "/v1/query",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			s, m, err := a.openStore(flags)
			if err != nil {
				return err
			}
			options.Agent = flags.agent
			if m != nil {
				options.Manifest = m.Path
			}
			web, err := a.listen(options)
			if err != nil {
				return err
			}
			defer web.Close()
			if err := web.Open(s.Path()); err != nil {
				return err
			}
			a.printListening(web, open)
			if a.json {
				if err := a.printJSON(map[string]string{"event": "listening", "url": web.URL()}); err != nil {
					return err
				}
			}
			return web.Serve(cmd.Context())
		},
	}
	flags.register(cmd)
	cmd.Flags().BoolVar(&open, "open", false, "open the viewer in a browser")
	registerListen(cmd, &options, server.DefaultAddress, "listen on this `ADDRESS`; port 0 takes a free one")
	return cmd
}

func registerListen(cmd *cobra.Command, options *server.Options, address, usage string) {
	cmd.Flags().StringVar(&options.Address, "listen", address, usage)
	cmd.Flags().StringVar(&options.Token, "token", "", "demand this `SECRET` of every client (default: NAVWATCH_TOKEN)")
}

func (a *app) listen(options server.Options) (*server.Server, error) {
	options.Token = cmp.Or(options.Token, os.Getenv("NAVWATCH_TOKEN"))
	options.Warn = a.warn
	return server.Listen(options)
}

// printListening also opens the viewer, if that was asked for.
func (a *app) printListening(web *server.Server, open bool) {
	_, _ = fmt.Fprintln(a.stderr, "listening on", web.URL()) // there is nowhere left to report a failure
	if open {
		a.openBrowser(web.URL())
	}
}
