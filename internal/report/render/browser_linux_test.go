package render

import (
	"context"
	"flag"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"github.com/osdelta/osdelta/internal/testrig"
	"github.com/osdelta/osdelta/internal/text/term"
)

var shots = flag.String("shots", "", "save screenshots and PDFs of the HTML reports in this `directory`")

// A browser is a Chromium tab that notes what it requests.
type browser struct {
	t   *testing.T
	ctx context.Context

	mu       sync.Mutex
	requests []string
}

func newBrowser(t *testing.T) *browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testrig.Program(t, "chromium")),
		chromedp.DisableGPU,
		chromedp.WSURLReadTimeout(time.Minute),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
	)
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, stop := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	t.Cleanup(stop)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	b := &browser{t: t, ctx: ctx}
	b.do(chromedp.Navigate("about:blank"))
	t.Cleanup(func() { _ = chromedp.Cancel(ctx) })
	events := chromedp.Events(ctx, network.RequestWillBeSent)
	go func() {
		for e, err := range events {
			if err == nil && !strings.HasPrefix(e.Request.URL, "data:") {
				b.mu.Lock()
				b.requests = append(b.requests, e.Request.URL)
				b.mu.Unlock()
			}
		}
	}()
	return b
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

// requested returns the URLs requested so far, other than data: ones.
func (b *browser) requested() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.requests)
}

// resultOf runs an action in the browser. It is not a method because it is generic.
func resultOf[T any](b *browser, action chromedp.Action[T]) T {
	b.t.Helper()
	v, err := chromedp.Run(b.ctx, action)
	if err != nil {
		b.t.Fatal(err)
	}
	return v
}

// evaluate returns the value of a JavaScript expression on the current page.
func evaluate[T any](b *browser, script string) T {
	b.t.Helper()
	return resultOf(b, chromedp.Evaluate[T](script))
}

// A pageView is a way in which a reader may look at a page.
type pageView struct {
	name   string
	media  string
	scheme string
	width  int64

	wantLight bool
	// cardsMayScroll lets a table be wider than its card.
	cardsMayScroll bool
}

var pageViews = []pageView{
	{name: "light", media: "screen", scheme: "light", width: 1200, wantLight: true},
	{name: "dark", media: "screen", scheme: "dark", width: 890, cardsMayScroll: true},
	{name: "phone", media: "screen", scheme: "light", width: 375, wantLight: true},
	{name: "print", media: "print", scheme: "dark", width: 700, wantLight: true},
}

func (b *browser) emulate(view pageView) {
	b.t.Helper()
	params := emulation.SetEmulatedMediaParams{
		Media:    view.media,
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: view.scheme}},
	}
	if _, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, params); err != nil {
		b.t.Fatal(err)
	}
	b.do(chromedp.EmulateViewport(view.width, 800))
}

// save writes what an action captures to a file, if -shots names a directory.
func (b *browser) save(name string, capture chromedp.Action[[]byte]) {
	if *shots == "" {
		return
	}
	if err := os.WriteFile(filepath.Join(*shots, name), resultOf(b, capture), 0o644); err != nil {
		b.t.Fatal(err)
	}
}

// JavaScript expressions that inspect a page.
const (
	jsExcessWidth = `document.documentElement.scrollWidth - document.documentElement.clientWidth`

	jsScrollingCards = `[...document.querySelectorAll(".card")]
		.filter(card => card.scrollWidth > card.clientWidth)
		.length`

	jsOverlappingLabels = `[...document.querySelectorAll(".changes")]
		.filter(table => table.checkVisibility())
		.flatMap(table => [...table.querySelectorAll(".plot text")]
			.map(label => label.getBoundingClientRect())
			.sort((a, b) => a.left - b.left)
			.filter((box, i, boxes) => i > 0 && box.left < boxes[i-1].right))
		.length`

	// jsActiveElements counts what could run or fetch something.
	jsActiveElements = `document
		.querySelectorAll("script, img, iframe, object, a, [src], [onerror], link:not([href^='data:'])")
		.length`

	jsBackgroundIsLight = `Number(getComputedStyle(document.documentElement).backgroundColor.match(/\d+/)[0]) > 128`
)

// checkView looks at the current page in one view, and reports what is laid out wrongly.
func (b *browser) checkView(page string, view pageView) {
	b.emulate(view)
	if n := evaluate[int](b, jsExcessWidth); n > 0 {
		b.t.Errorf("%s, %s: %d px too wide", page, view.name, n)
	}
	if n := evaluate[int](b, jsScrollingCards); n > 0 && !view.cardsMayScroll {
		b.t.Errorf("%s, %s: %d cards overflow", page, view.name, n)
	}
	if n := evaluate[int](b, jsOverlappingLabels); n > 0 {
		b.t.Errorf("%s, %s: %d axis labels overlap", page, view.name, n)
	}
	if evaluate[bool](b, jsBackgroundIsLight) != view.wantLight {
		b.t.Errorf("%s, %s: wrong colour scheme", page, view.name)
	}
	if view.media == "print" {
		b.save(page+".pdf", chromedp.PrintToPDF(chromedp.PDFPaper(chromedp.PaperA4)))
	} else {
		b.save(page+"-"+view.name+".png", chromedp.FullScreenshot(100))
	}
}

func TestHTMLInChromium(t *testing.T) {
	b := newBrowser(t)
	pages := map[string]string{}
	for _, s := range scenarios() {
		pages["/"+s.name] = rendered(t, "html", s.report(t), Options{})
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		_, _ = w.Write([]byte(pages[r.URL.Path]))
	}))
	defer server.Close()

	var visited []string
	for _, s := range scenarios() {
		url := server.URL + "/" + s.name
		visited = append(visited, url)
		b.do(chromedp.Navigate(url))
		if n := evaluate[int](b, jsActiveElements); n > 0 {
			t.Errorf("%s has %d active elements", s.name, n)
		}
		text := evaluate[string](b, `document.body.innerText`)
		for _, name := range sideNames(s.report(t)) {
			if !strings.Contains(text, term.OneLine(name)) {
				t.Errorf("%s does not show the name %q", s.name, name)
			}
		}
		for _, view := range pageViews {
			b.checkView(s.name, view)
		}
	}

	requested := b.requested()
	if len(requested) == 0 {
		t.Error("no request was seen, not even for the pages themselves")
	}
	for _, url := range requested {
		if !slices.Contains(visited, url) {
			t.Errorf("a page requested %s", url)
		}
	}
}
