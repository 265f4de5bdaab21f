package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"navwatch/manifest"
)

// methodFlag is the value of --method.
type methodFlag manifest.Method

func registerMethod(cmd *cobra.Command, method *manifest.Method) {
	cmd.Flags().Var((*methodFlag)(method), "method", "use this `METHOD`, voxels or bsp (default: the manifest's)")
}

func (f *methodFlag) String() string { return string(*f) }

func (f *methodFlag) Type() string { return "method" }

func (f *methodFlag) Set(text string) error {
	if manifest.Method(text).Check() != nil {
		return fmt.Errorf("use %s or %s", manifest.MethodVoxels, manifest.MethodBSP)
	}
	*f = methodFlag(text)
	return nil
}
