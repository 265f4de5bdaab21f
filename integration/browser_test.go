//go:build integration

package integration

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"image"
	"image/png"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// patience is how long a condition may take on a machine that is slow and busy. No test waits for it to pass.
const patience = 3 * time.Minute

// serve runs a command that listens on an address of loopback, until the test ends or stop is called.
func serve(t *testing.T, address string, args ...string) (url string, stop func()) {
	t.Helper()
	cmd := exec.Command(navwatch, append(args, "--listen", address)...)
	stderr, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	stop = sync.OnceFunc(func() {
		_ = cmd.Process.Signal(os.Interrupt) // it may have failed already
		if err := cmd.Wait(); err != nil {
			t.Errorf("navwatch %v: %v", args, err)
		}
	})
	t.Cleanup(stop)
	messages := bufio.NewReader(stderr)
	line, _ := messages.ReadString('\n')
	url, listening := strings.CutPrefix(strings.TrimSpace(line), "listening on ")
	if !listening {
		t.Fatalf("navwatch %v printed %q", args, line)
	}
	go func() { _, _ = io.Copy(io.Discard, messages) }()
	return url, stop
}

// page is a tab of a headless Chromium. Its test fails if the console has an error, or a request leaves the server.
type page struct {
	t      testing.TB
	ctx    context.Context
	server string

	mutex    sync.Mutex
	requests []string
	errors   []string
	// excused is part of the console errors that the test provokes.
	excused string
}

func newPage(t testing.TB, server string) *page {
	t.Helper()
	p := &page{t: t, server: server}
	// The test's own context ends before its clean-ups, which would kill the browser before it is asked to close.
	browser, closeBrowser := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath("chromium"), chromedp.NoSandbox, chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("use-angle", "swiftshader"), chromedp.Flag("enable-unsafe-swiftshader", true),
		chromedp.Flag("disable-gpu-watchdog", true), chromedp.Flag("disable-component-update", true),
	)...)
	tab, closeTab := chromedp.NewContext(browser, chromedp.WithListener(p.note))
	p.ctx = tab
	t.Cleanup(func() {
		closeTab()
		closeBrowser()
		p.checkRecord()
	})
	if err := chromedp.Do(tab, chromedp.EmulateViewport(1080, 600)); err != nil {
		t.Fatalf("starting chromium: %v", err)
	}
	return p
}

func (p *page) note(event any) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		p.requests = append(p.requests, e.Request.URL)
	case *runtime.EventExceptionThrown:
		p.errors = append(p.errors, fmt.Sprint(&chromedp.ExceptionError{ExceptionDetails: e.ExceptionDetails}))
	case *runtime.EventConsoleAPICalled:
		p.errors = append(p.errors, fmt.Sprint("a call of console.", e.Type))
	case *log.EventEntryAdded:
		// WebGL reports misuse as a warning.
		if e.Entry.Level == "error" || strings.Contains(e.Entry.Text, "INVALID_") {
			p.errors = append(p.errors, e.Entry.Text+" "+e.Entry.URL)
		}
	}
}

func (p *page) checkRecord() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, text := range p.errors {
		if p.excused == "" || !strings.Contains(text, p.excused) {
			p.t.Errorf("the console has: %s", text)
		}
	}
	for _, url := range p.requests {
		if !strings.HasPrefix(url, p.server+"/") {
			p.t.Errorf("a request left the server: %s", url)
		}
	}
}

// tilesFetched returns the tiles of a layer that have been asked for, in order, as "I/J".
func (p *page) tilesFetched(layer string) (tiles []string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, url := range p.requests {
		if rest, ok := strings.CutPrefix(url, p.server+"/viewer/"+layer+"/"); ok {
			tile, _, _ := strings.Cut(rest, "?")
			tiles = append(tiles, tile)
		}
	}
	return tiles
}

func result[T any](p *page, action chromedp.Action[T]) T {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	value, err := chromedp.Run(ctx, action)
	if err != nil {
		p.t.Fatal(err)
	}
	return value
}

func evaluate[T any](p *page, format string, args ...any) T {
	p.t.Helper()
	return result(p, chromedp.Evaluate[T](fmt.Sprintf(format, args...)))
}

// waitFor polls until an expression is true.
func (p *page) waitFor(format string, args ...any) {
	p.t.Helper()
	condition, deadline := fmt.Sprintf(format, args...), time.Now().Add(patience)
	for poll := time.Tick(50 * time.Millisecond); !evaluate[bool](p, "Boolean(%s)", condition); <-poll {
		if time.Now().After(deadline) {
			p.t.Fatalf("%s never held; the page says:\n%s", condition, p.text("body"))
		}
	}
}

// settle waits until all that was asked for has arrived and been drawn.
func (p *page) settle() {
	p.t.Helper()
	p.waitFor(`document.querySelector('#view')?.ariaBusy === 'false'`)
}

func (p *page) do(action chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	result(p, action)
	p.settle()
}

func (p *page) open(path string) {
	p.t.Helper()
	p.do(chromedp.Navigate(p.server + path))
}

func (p *page) press(keys string) {
	p.t.Helper()
	p.do(chromedp.KeyEvent(keys))
}

func (p *page) text(selector string) string {
	p.t.Helper()
	return evaluate[string](p, `document.querySelector(%q).innerText`, selector)
}

func (p *page) waitForText(selector, want string) {
	p.t.Helper()
	p.waitFor(`document.querySelector(%q).innerText.includes(%q)`, selector, want)
	p.settle()
}

func (p *page) wantText(selector string, parts ...string) {
	p.t.Helper()
	got := p.text(selector)
	if slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(got, part) }) {
		p.t.Errorf("%s says %q, want %q", selector, got, parts)
	}
}

func (p *page) screenshot() image.Image {
	p.t.Helper()
	picture, err := png.Decode(bytes.NewReader(result(p, chromedp.CaptureScreenshot())))
	if err != nil {
		p.t.Fatal(err)
	}
	return picture
}

// canvas returns the view's pixels as text, without what lies over them.
func (p *page) canvas() string {
	p.t.Helper()
	return evaluate[string](p, `document.querySelector('#view').toDataURL()`)
}
