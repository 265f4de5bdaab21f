package main

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

// table holds rows of cells, the header first.
type table [][]string

func row[T any](label string, columns []T, show func(T) string) []string {
	cells := []string{label}
	for _, column := range columns {
		cells = append(cells, show(column))
	}
	return cells
}

func (t table) String() string {
	var text strings.Builder
	rule := slices.Repeat([]string{"---"}, len(t[0]))
	for _, cells := range slices.Concat(t[:1], table{rule}, t[1:]) {
		text.WriteString("| " + strings.Join(cells, " | ") + " |\n")
	}
	return text.String()
}

func (b *bench) print(title, note string, rows table) error {
	_, err := fmt.Fprintf(b.out, "\n## %s\n\n%s\n\n%v", title, note, rows)
	return err
}

func (b *bench) printMachine(ctx context.Context) error {
	version, _, err := execute(ctx, "", b.navwatch, "version")
	if err != nil {
		return err
	}
	recastVersion, _, err := execute(ctx, "", "dpkg-query", "-W", "-f", "${Version}", "librecast-dev")
	if err != nil {
		recastVersion = []byte(unknown)
	}
	memory := unknown
	if kibibytes, err := strconv.ParseFloat(systemFact("/proc/meminfo", `MemTotal:\s*(\d+)`), 64); err == nil {
		memory = fmt.Sprintf("%.1f GB", kibibytes*1024/1e9)
	}
	_, err = fmt.Fprint(b.out, "# Benchmark\n\n", table{
		{"", ""},
		{"processor", fmt.Sprintf("%s, %d threads", systemFact("/proc/cpuinfo", `model name\s*: (.*)`), runtime.NumCPU())},
		{"memory", memory},
		{"system", systemFact("/etc/os-release", `PRETTY_NAME="(.*)"`)},
		{"load at the start", systemFact("/proc/loadavg", `(\S+)`)},
		{"navwatch", strings.TrimSpace(strings.TrimPrefix(string(version), "navwatch"))},
		{"Recast", string(recastVersion)},
		{"settings", asKeys(b.list(), ", ")},
	})
	return err
}

const unknown = "unknown"

// systemFact returns the first group of a pattern in a file.
func systemFact(path, pattern string) string {
	text, _ := os.ReadFile(path) // nothing matches then
	if match := regexp.MustCompile(pattern).FindSubmatch(text); match != nil {
		return string(match[1])
	}
	return unknown
}

func duration(d time.Duration) string {
	switch {
	case d < time.Millisecond:
		return fmt.Sprintf("%.0f µs", 1e6*d.Seconds())
	case d < 100*time.Millisecond:
		return fmt.Sprintf("%.1f ms", 1e3*d.Seconds())
	case d < time.Second:
		return fmt.Sprintf("%.0f ms", 1e3*d.Seconds())
	}
	return fmt.Sprintf("%.2f s", d.Seconds())
}

func ratio(a, b time.Duration) string { return fmt.Sprintf("%.2f", a.Seconds()/b.Seconds()) }

// grouped puts commas into a count.
func grouped(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", grouped(n/1000), n%1000)
}
