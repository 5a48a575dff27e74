//go:build browser

// Package pagetest opens a page in Chromium.
package pagetest

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// The widths of a window, in CSS pixels.
const (
	Phone = 390
	Desk  = 1280
)

// View is what a person gets of a page.
type View struct {
	// Text is what is shown without a tap.
	Text string `json:"text"`
	// Active counts the elements that run, load or lead to something, and Width is that of the content.
	Active int `json:"active"`
	Width  int `json:"width"`
	// Loaded counts the other files that the page asked for.
	Loaded int `json:"loaded"`
}

const look = `({
	text: document.body.innerText, width: document.documentElement.scrollWidth,
	loaded: performance.getEntriesByType("resource").length,
	active: document.querySelectorAll("script, a, img, iframe, form, link, object, embed, svg, [onerror], [onload]").length,
})`

// Open shows a page, and fails the test if it loads anything, has anything active, or is wider than the window.
// If PROCEED_PICTURES names a folder, a picture of the page's top is saved there.
func Open(t *testing.T, name string, html []byte, width int) View {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(html) }))
	defer server.Close()
	ctx := start(t)
	const height = 1500
	if err := chromedp.Do(ctx, chromedp.EmulateViewport(int64(width), height), chromedp.Navigate(server.URL)); err != nil {
		t.Fatal(err)
	}
	view, err := chromedp.Run(ctx, chromedp.Evaluate[View](look))
	if err != nil {
		t.Fatal(err)
	}
	if view.Loaded > 0 || view.Active > 0 || view.Width > width {
		t.Errorf("the page loaded %d things, has %d active elements, and is %d wide in a window of %d",
			view.Loaded, view.Active, view.Width, width)
	}
	if folder := os.Getenv("PROCEED_PICTURES"); folder != "" {
		picture, err := chromedp.Run(ctx, chromedp.CaptureScreenshot())
		if err == nil {
			err = os.WriteFile(filepath.Join(folder, fmt.Sprintf("%s-%d.png", name, width)), picture, 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return view
}

// start runs the chromium on the path, kept off the network.
func start(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	t.Cleanup(cancel)
	ctx, stop := chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.WSURLReadTimeout(time.Minute))...)
	t.Cleanup(stop)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	return ctx
}
