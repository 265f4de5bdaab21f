package process

import (
	"os/exec"
	"regexp"
	"slices"
	"sync"
)

// farmCredential matches a NATS_* variable, and any other that holds a farm's URL with a token or a password in it.
var farmCredential = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^NATS_|\b(nats|tls|wss?)://\S*@`)
})

// Command is [exec.Command] for a program that runs in dir, and inherits none of the farm's credentials. navwatch
// starts every program through it.
func Command(dir, program string, arguments ...string) *exec.Cmd {
	cmd := exec.Command(program, arguments...)
	cmd.Dir = dir
	cmd.Env = slices.DeleteFunc(cmd.Environ(), farmCredential().MatchString)
	quoteForBatchFile(cmd)
	return cmd
}
