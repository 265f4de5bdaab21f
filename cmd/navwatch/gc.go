package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"navwatch/build"
	"navwatch/internal/base/english"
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
			path, _, err := a.findStore(store)
			if err != nil {
				return err
			}
			collected, err := build.GC(cmd.Context(), path, build.Options{Progress: a.newProgress().show})
			if err != nil {
				return err
			}
			return a.printResult(collected, fmt.Sprintf("dropped %s and freed %s; the store is now %s", english.Count(collected.Dropped, "cached tile"),
				bytesize.Format(max(0, collected.BytesBefore-collected.BytesAfter)), bytesize.Format(collected.BytesAfter)))
		},
	}
	cmd.Flags().StringVar(&store, "store", "", "shrink this store `FILE`, with no need for a manifest")
	return cmd
}
