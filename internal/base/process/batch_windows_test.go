package process

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// batchHook is a batch file in a folder with an awkward name, which hands its arguments to the test hook.
func batchHook(t *testing.T, file string) Hook {
	h := newHook(t)
	h.Dir = filepath.Join(h.Dir, "R&D")
	if err := os.Mkdir(h.Dir, 0o777); err != nil {
		t.Fatal(err)
	}
	script := "@\"" + h.Command[0] + "\" " + h.Command[1] + " %*\r\n"
	if err := os.WriteFile(filepath.Join(h.Dir, file), []byte(script), 0o777); err != nil {
		t.Fatal(err)
	}
	return h
}

func TestABatchFileGetsItsArgumentsWhole(t *testing.T) {
	texts := []string{"plain", `C:\R&D\level.blend`, "a b", "a|b>c<d", "(old), new; x!y!", `C:\my levels\`}
	for program, file := range map[string]string{"./hook.cmd": "hook.cmd", "./hook.BAT": "hook.bat", "./hook": "hook.cmd"} {
		var output bytes.Buffer
		h := batchHook(t, file)
		h.Command, h.Output = []string{program}, &output
		for _, text := range texts {
			h.Command = append(h.Command, "say="+text)
		}
		if err := h.Run(t.Context(), nil); err != nil || output.String() != strings.Join(texts, "\n")+"\n" {
			t.Errorf("%s: %v, %q", program, err, &output)
		}
		h.Command = []string{program, "exit=3"}
		wantError(t, h.Run(t.Context(), nil), "hook_failed", "exit status 3")
	}
}

func TestWhatCannotBeQuotedForABatchFileIsRefused(t *testing.T) {
	h := batchHook(t, "hook.cmd")
	for _, text := range []string{"%PATH%", `a"b`, "a\nb"} {
		h.Command = []string{"./hook.cmd", "say=" + text}
		wantError(t, h.Run(t.Context(), nil), "hook_failed", "a batch file cannot be given the")
	}
}
