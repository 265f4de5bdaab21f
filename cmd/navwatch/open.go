package main

import (
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"navwatch/internal/export"
	"navwatch/manifest"
	"navwatch/store"
)

// findManifest returns the path that --manifest gives, or else the nearest manifest's path.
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

// findStore returns the path that --store gives, or else the manifest's store. The manifest is nil in the first case.
func (a *app) findStore(flag string) (string, *manifest.Manifest, error) {
	if flag != "" {
		return flag, nil, nil
	}
	m, err := a.loadManifest()
	if err != nil {
		return "", nil, err
	}
	return m.Store, m, nil
}

func (a *app) openStore(f navmeshFlags) (*store.Store, *manifest.Manifest, error) {
	path, m, err := a.findStore(f.store)
	if err != nil {
		return nil, nil, err
	}
	s, err := store.Open(path)
	return s, m, err
}

// manifestAtHand returns a command's manifest, or any other that can be read, or nil. A command with --store needs
// no manifest, but the files of a project that is at hand are still worth keeping.
func (a *app) manifestAtHand(m *manifest.Manifest) *manifest.Manifest {
	if m == nil {
		m, _ = a.loadManifest()
	}
	return m
}

// isInput reports whether a path is one of some stores, or an input of the project at hand.
func (a *app) isInput(path string, stores ...string) bool {
	return export.InputGuard(a.manifestAtHand(nil), stores...)(path) != nil
}

// mayWrite reports whether a path has an extension and is no input.
func (a *app) mayWrite(path, extension string, stores ...string) bool {
	return strings.EqualFold(filepath.Ext(path), extension) && !a.isInput(path, stores...)
}
