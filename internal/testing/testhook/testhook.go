// Package testhook lets a test binary stand in for a user's hook, so that tests need no shell. Importing it is enough.
package testhook

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const marker = "-as-hook"

// Command returns a hook that takes these steps in order:
//
//	say=TEXT      prints to standard output
//	warn=TEXT     prints to standard error
//	cat=FILE      prints a file
//	copy=FILE     copies a file to the one that the last argument names, and ends; so it stands in for a converter
//	mark=FILE     adds a byte to a file
//	echo          prints its input
//	call=ADDRESS  connects, and waits until the other end closes; so the other end can tell when the hook dies
//	deaf          ignores requests to stop
//	exit=CODE     exits
//	need=FILE     exits with code 1 unless the file exists
//	child         leaves the remaining steps to a child that shares its output, and waits
//	orphan        does the same, but exits at once
//	daemon        is like orphan, but the child has no output
func Command(steps ...string) []string {
	self, err := os.Executable()
	check(err)
	return append([]string{self, marker}, steps...)
}

func init() {
	if len(os.Args) < 2 || os.Args[1] != marker {
		return
	}
	time.AfterFunc(time.Minute, func() { os.Exit(1) }) // a failed test leaves nothing running for long
	for i, step := range os.Args[2:] {
		take(step, os.Args[3+i:])
	}
	syscall.Exit(0) // os.Exit would sleep for a second under the race detector
}

func take(step string, rest []string) {
	switch verb, argument, _ := strings.Cut(step, "="); verb {
	case "say":
		fmt.Println(argument)
	case "warn":
		fmt.Fprintln(os.Stderr, argument)
	case "cat":
		data, err := os.ReadFile(argument)
		check(err)
		fmt.Print(string(data))
	case "copy":
		data, err := os.ReadFile(argument)
		check(err)
		check(os.WriteFile(rest[len(rest)-1], data, 0o666))
		syscall.Exit(0)
	case "mark":
		file, err := os.OpenFile(argument, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666)
		check(err)
		_, err = file.WriteString(".")
		check(err)
	case "echo":
		_, err := io.Copy(os.Stdout, os.Stdin)
		check(err)
	case "call":
		connection, err := net.Dial("tcp", argument)
		check(err)
		_, _ = io.Copy(io.Discard, connection)
	case "deaf":
		signal.Ignore(syscall.SIGTERM)
	case "exit":
		code, _ := strconv.Atoi(argument)
		os.Exit(code)
	case "need":
		if _, err := os.Stat(argument); err != nil {
			os.Exit(1)
		}
	case "child", "orphan", "daemon":
		handOver(verb, Command(rest...))
	default:
		panic("unknown step " + step)
	}
}

func handOver(verb string, command []string) {
	child := exec.Command(command[0], command[1:]...)
	if verb != "daemon" {
		child.Stdout = os.Stdout
	}
	check(child.Start())
	if verb == "child" {
		check(child.Wait())
	}
	syscall.Exit(0)
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
