package main

import (
	"errors"
	"strconv"

	"github.com/spf13/cobra"

	"navwatch/internal/serve/api"
)

func formatNumber(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

// formatPoint writes a point as the flags take it.
func formatPoint(p [3]float64) string {
	return formatNumber(p[0]) + "," + formatNumber(p[1]) + "," + formatNumber(p[2])
}

// pointFlag is a flag that hands its point to a function, which may refuse it.
type pointFlag func([3]float64) error

func (pointFlag) Type() string { return "x,y,z" }

func (pointFlag) String() string { return "" }

func (f pointFlag) Set(text string) error {
	p, ok := api.ParsePoint(text)
	if !ok {
		return errors.New("write three numbers with commas between, such as -3,0,4.5")
	}
	return f(p)
}

func requirePoint(cmd *cobra.Command, name, usage string, target *[3]float64) {
	cmd.Flags().Var(pointFlag(func(p [3]float64) error {
		*target = p
		return nil
	}), name, usage)
	_ = cmd.MarkFlagRequired(name) // fails only if there is no such flag
}
