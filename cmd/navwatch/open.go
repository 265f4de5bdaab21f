package main

import (
	"github.com/spf13/cobra"

	"navwatch/manifest"
	"navwatch/store"
)

// findManifest returns the path that --manifest gives, or else that of the nearest manifest.
func (a *app) findManifest() (string, error) {
	if a.manifestPath != "" {
		return a.manifestPath, nil
	}
	return manifest.Find(".")
}

func (a *app) loadManifest() (*manifest.Manifest, error) {
	path, err := a.findManifest()
	if err != nil {
		return nil, err
	}
	return manifest.Load(path)
}

// navmeshFlags choose the navmesh that a command reads.
type navmeshFlags struct {
	agent, store string
}

// register adds the flags to a command and its subcommands.
func (f *navmeshFlags) register(cmd *cobra.Command) {
	flags := cmd.PersistentFlags()
	flags.StringVar(&f.agent, "agent", "", "use the navmesh of the agent with this `NAME` (default: the first)")
	flags.StringVar(&f.store, "store", "", "read this store `FILE`, with no need for a manifest")
}

// openStore opens the store that --store names, or else the manifest's. The manifest is nil in the first case.
func (a *app) openStore(f navmeshFlags) (*store.Store, *manifest.Manifest, error) {
	if f.store != "" {
		s, err := store.Open(f.store)
		return s, nil, err
	}
	m, err := a.loadManifest()
	if err != nil {
		return nil, nil, err
	}
	s, err := store.Open(m.Store)
	return s, m, err
}
