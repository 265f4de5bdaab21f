package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// cost is what a whole process takes, from its start to its exit.
type cost struct {
	wall, cpu time.Duration
	// resident is its peak resident memory, in bytes.
	resident int64
}

// execute returns a program's standard output.
func execute(ctx context.Context, input, program string, args ...string) ([]byte, cost, error) {
	cmd := exec.CommandContext(ctx, program, args...)
	var stdout, stderr bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &stdout, &stderr
	start := time.Now()
	err := cmd.Run()
	wall := time.Since(start)
	if err != nil {
		return nil, cost{}, fmt.Errorf("%s %s: %w\n%s", program, strings.Join(args, " "), err, bytes.TrimSpace(stderr.Bytes()))
	}
	state := cmd.ProcessState
	return stdout.Bytes(), cost{wall, state.UserTime() + state.SystemTime(), state.SysUsage().(*syscall.Rusage).Maxrss << 10}, nil
}

// executeJSON decodes a program's standard output into result.
func executeJSON(ctx context.Context, result any, program string, args ...string) (cost, error) {
	out, spent, err := execute(ctx, "", program, args...)
	if err != nil {
		return spent, err
	}
	if err := json.Unmarshal(out, result); err != nil {
		return spent, fmt.Errorf("the output of %s: %w", program, err)
	}
	return spent, nil
}

func (b *bench) tool(name string) string { return filepath.Join(b.tools, name) }

// warm reads a file, or whoever goes first would wait for the disk.
func warm(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(io.Discard, file)
	return err
}

func median(times []time.Duration) time.Duration {
	sorted := slices.Sorted(slices.Values(times))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// pause returns early if the context ends, which the next process will report.
func pause(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
