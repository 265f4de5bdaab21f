package process

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/windows"

	"navwatch/internal/base/realpath"
)

// quoteForBatchFile makes a command whose program is a .cmd or .bat file pass its arguments whole. Windows runs such a
// file through cmd.exe, which does not understand the quoting of package exec: an & in a path would end the command.
func quoteForBatchFile(cmd *exec.Cmd) {
	script, err := exec.LookPath(realpath.From(cmd.Dir, cmd.Path)) // which adds an extension that was left out
	extension := strings.ToLower(filepath.Ext(script))
	if cmd.Err != nil || err != nil || extension != ".cmd" && extension != ".bat" {
		return // Start reports the error
	}
	words := append([]string{script}, cmd.Args[1:]...)
	for i, word := range words {
		if at := strings.IndexAny(word, "\"%\r\n"); at >= 0 {
			cmd.Err = fmt.Errorf("%w the %q in %s", errBatchArgument, word[at], word)
			return
		}
		words[i] = batchWord(word)
	}
	system, err := windows.GetSystemDirectory()
	cmd.Path, cmd.Err = filepath.Join(system, "cmd.exe"), err
	// /d skips the registry's start-up commands, /v:off leaves ! alone, and /s strips just the outer quotes.
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /d /v:off /s /c "` + strings.Join(words, " ") + `"`}
}

// batchWord quotes only a word that needs it, since a batch file's %1 keeps the quotes.
func batchWord(word string) string {
	if word != "" && !strings.ContainsAny(word, " \t&|<>^()[]{}=;,!'+`~") {
		return word
	}
	// To a program that gets the word from the batch file, a single backslash would escape the closing quote.
	backslashes := word[len(strings.TrimRight(word, `\`)):]
	return `"` + word + backslashes + `"`
}
