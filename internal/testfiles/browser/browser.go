// Package browser opens pages in headless Chromium for tests.
package browser

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

const patience = 40 * time.Second

// Tab is one browser tab. Its methods fail the test on an error.
type Tab struct {
	t   testing.TB
	ctx context.Context
}

// watcher gathers what the pages did wrong.
type watcher struct {
	mutex  sync.Mutex
	faults []string
}

// Open starts the browser that BEAMLOOM_CHROMIUM names, or else chromium. Without it the test is skipped, except in
// CI, where it fails. The test also fails if a page throws, breaks its security policy or asks for anything that is
// not on this machine.
func Open(t testing.TB, width, height int64) *Tab {
	t.Helper()
	program, err := exec.LookPath(cmp.Or(os.Getenv("BEAMLOOM_CHROMIUM"), "chromium"))
	if err != nil {
		stop := t.Skipf
		if os.Getenv("BEAMLOOM_NO_SKIP") != "" {
			stop = t.Fatalf
		}
		stop("needs chromium; BEAMLOOM_CHROMIUM names another build: %v", err)
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // Chromium refuses to start as root otherwise
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("enable-unsafe-swiftshader", true)) // WebGL without a GPU
	allocator, stopBrowser := chromedp.NewExecAllocator(context.Background(), options...)
	var w watcher
	ctx, closeTab := chromedp.NewContext(allocator, chromedp.WithListener(w.notice))
	tab := &Tab{t, ctx}
	t.Cleanup(func() {
		closeTab()
		stopBrowser()
		w.mutex.Lock()
		defer w.mutex.Unlock()
		for _, fault := range w.faults {
			t.Error(fault)
		}
	})
	tab.Do(chromedp.EmulateViewport(width, height))
	return tab
}

// For returns the same tab for a subtest.
func (b *Tab) For(t testing.TB) *Tab { return &Tab{t, b.ctx} }

func (w *watcher) notice(event any) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		w.faults = append(w.faults, fmt.Sprintf("the page threw %+v", e.ExceptionDetails.Exception))
	case *log.EventEntryAdded:
		if e.Entry.Source != "network" && (e.Entry.Level == "error" || strings.Contains(e.Entry.Text, "INVALID_")) {
			w.faults = append(w.faults, "the browser logged: "+e.Entry.Text)
		}
	case *network.EventRequestWillBeSent:
		if u, err := url.Parse(e.Request.URL); err == nil && u.Host != "" && u.Hostname() != "127.0.0.1" {
			w.faults = append(w.faults, "the page asked for "+e.Request.URL)
		}
	}
}

// Do runs actions in turn.
func (b *Tab) Do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, actions...); err != nil {
		b.t.Fatal(err)
	}
}

// Visit loads an address afresh, even if only its fragment differs from the present one.
func (b *Tab) Visit(address string) {
	b.t.Helper()
	b.Do(chromedp.Navigate("about:blank"), chromedp.Navigate(address))
	// Navigate may take the blank page's late load event for this one's.
	b.Await(`location.protocol !== "about:" && document.readyState === "complete"`)
}

// Eval returns the value of a script, or what it promises.
func Eval[T any](b *Tab, script string) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	value, err := chromedp.Run(ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	if err != nil {
		b.t.Fatalf("%s: %v", script, err)
	}
	return value
}

// Await waits until a script is true.
func (b *Tab) Await(condition string) {
	b.t.Helper()
	for start := time.Now(); !Eval[bool](b, "Boolean("+condition+")"); time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > patience {
			b.t.Fatalf("%s never held. The page reads:\n%s", condition, Eval[string](b, "document.body.innerText"))
		}
	}
}

// Screenshot returns the window as a PNG file. It also saves it as name.png in the folder BEAMLOOM_SCREENSHOTS.
func (b *Tab) Screenshot(name string) []byte {
	b.t.Helper()
	file, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
	if dir := os.Getenv("BEAMLOOM_SCREENSHOTS"); err == nil && dir != "" {
		err = os.WriteFile(filepath.Join(dir, name+".png"), file, 0o666)
	}
	if err != nil {
		b.t.Fatal(err)
	}
	return file
}
