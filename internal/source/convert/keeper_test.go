package convert

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/parallel"
	"navwatch/internal/format/scan"
)

const asBlender = "-as-blender"

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == asBlender {
		standInForBlender(os.Args[len(os.Args)-1])
		return
	}
	m.Run()
}

// standInForBlender does what each file's path says, and gives its process ID for a GLB.
func standInForBlender(folder string) {
	time.AfterFunc(time.Minute, func() { os.Exit(1) })
	used := false
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); used = true {
		var request struct{ Path []byte }
		_ = json.Unmarshal(lines.Bytes(), &request)
		fmt.Print("Read blend\nnavwatch: taken\r\n")
		var report blenderReport
		switch step := string(request.Path); {
		case step == "crash", step == "crash if used" && used:
			fmt.Print("Segmentation fault")
			os.Exit(3)
		case step == "hang":
			time.Sleep(time.Minute)
		case step == "grow":
			report.Growth = mostGrowth + 1
		case step == "unreadable":
			report.Unreadable = "not a blend file"
		}
		text, _ := json.Marshal(report)
		_ = os.WriteFile(filepath.Join(folder, "report.json"), text, 0o666)
		_ = os.WriteFile(filepath.Join(folder, "out.glb"), fmt.Append(nil, os.Getpid()), 0o666)
		fmt.Print("\nnavwatch: ")
		fmt.Println("done")
		if string(request.Path) == "hang afterwards" {
			time.Sleep(time.Minute)
		}
	}
}

func TestKeeperReplacesOnlyABlenderThatIsUnfit(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	defer func(old time.Duration) { answerWithin = old }(answerWithin)
	keeper, last := NewKeeper(t.Context()), ""
	for _, step := range []struct {
		path string
		// want is "same" or "new", for the Blender that answers, or a part of the error.
		want string
	}{
		{"a", "new"}, {"b", "same"}, {"unreadable", "cut short"}, {"c", "same"},
		{"grow", "same"}, {"d", "new"},
		{"crash if used", "new"}, {"crash", "(exit status 3); see its output:\n  | Read blend\n  | Segmentation fault"}, {"e", "new"},
		{"hang", "was stopped after"}, {"f", "new"},
		{"hang afterwards", "same"}, {"after a hang", "new"},
	} {
		c := &Converter{Program: self, command: []string{self, asBlender}, convert: (*Converter).runBlender, timeout: time.Minute}
		answerWithin = time.Minute
		switch step.path {
		case "hang":
			c.timeout = time.Millisecond
		case "after a hang":
			answerWithin = time.Millisecond
		}
		glb, _, err := c.Run(Job{Path: step.path, File: scan.InMemory(parallel.NewPool(keeper.In(Permit(t.Context())), 1), nil)})
		got := "new"
		if problem, ok := errors.AsType[*diag.Diagnostic](err); ok {
			got = problem.Message
		} else if string(glb) == last {
			got = "same"
		} else {
			last = string(glb)
		}
		if !strings.Contains(got, step.want) {
			t.Errorf("%s: got %q, want %q", step.path, got, step.want)
		}
	}
	keeper.Close()
	if left, _ := os.ReadDir(temporary); len(left) > 0 {
		t.Errorf("%v is left behind", left)
	}
}

func TestCancellingStopsABlenderThatIsBusy(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(Permit(t.Context()))
	ctx = Announcing(ctx, func(string) func() { cancel(); return func() {} })
	keeper := NewKeeper(t.Context())
	defer keeper.Close()
	c := &Converter{Program: self, command: []string{self, asBlender}, convert: (*Converter).runBlender, timeout: time.Hour}
	_, _, err = c.Run(Job{Path: "hang", File: scan.InMemory(parallel.NewPool(keeper.In(ctx), 1), nil)})
	if !errors.Is(err, context.Canceled) || keeper.take(c) != nil {
		t.Errorf("got %v, or the busy Blender waits for another file", err)
	}
}
