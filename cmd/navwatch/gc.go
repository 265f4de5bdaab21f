package main

import (
	"github.com/spf13/cobra"

	"navwatch/build"
	"navwatch/internal/config/bytesize"
)

func (a *app) gcCommand() *cobra.Command {
	var store string
	cmd := &cobra.Command{
		Use:   "gc",
		Short: "Drop the cached tiles that are not in use, and shrink the store",
		Long: `Gc drops the earlier versions of tiles that the store keeps for an undo or a switch of branch, and shrinks its file.
The navmesh stays as it is.

Builds keep that cache within the manifest's cache_size by themselves, but never shrink the file.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if store == "" {
				m, err := a.loadManifest()
				if err != nil {
					return err
				}
				store = m.Store
			}
			collected, err := build.GC(cmd.Context(), store, build.Options{Progress: a.newProgress().show})
			if err != nil {
				return err
			}
			if a.json {
				return a.printJSON(collected)
			}
			return a.printf("dropped %s and freed %s; the store is now %s\n", counted(collected.Dropped, "cached tile"),
				bytesize.Format(max(0, collected.BytesBefore-collected.BytesAfter)), bytesize.Format(collected.BytesAfter))
		},
	}
	cmd.Flags().StringVar(&store, "store", "", "shrink this store `FILE`, with no need for a manifest")
	return cmd
}
