package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/osdelta/osdelta/internal/text/term"
)

const (
	redrawEvery = 500 * time.Millisecond
	// drawTime lets the terminal finish drawing before the next sample is timed.
	drawTime = 15 * time.Millisecond
	// longRun is the length from which a run says how long it will take.
	longRun = time.Minute
)

// A progress is one status line on a terminal. It has no timer of its own, so
// it is drawn only when the experiment calls it, which is between samples.
type progress struct {
	out   io.Writer
	width int
	live  bool
	shown bool

	began     time.Time
	drawn     time.Time
	bench     string
	announced bool
}

func newProgress(out io.Writer) *progress {
	screen := term.ScreenOf(out)
	return &progress{out: out, width: cmp.Or(screen.Width, 80), live: screen.Escapes, began: time.Now()}
}

// Starting implements experiment.Observer.
func (p *progress) Starting(side, bench string, round int, left time.Duration) {
	if left > 0 && !p.announced {
		p.announced = true
		if left >= longRun {
			p.clear()
			fmt.Fprintf(p.out, "This will take up to about %s in all. Keep the machine otherwise idle.\n",
				roughly(time.Since(p.began)+left))
		}
	}
	// A new benchmark is always shown, as its first sample may take minutes.
	if !p.live || bench == p.bench && time.Since(p.drawn) < redrawEvery {
		return
	}
	stage, remaining := fmt.Sprintf("round %d", round), "estimating the time"
	if round == 0 {
		stage = "warm-up"
	}
	if left > 0 {
		remaining = "up to " + roughly(left) + " left"
	}
	status := fmt.Sprintf("%s | %s | %s on %s", remaining, stage, cmp.Or(bench, "starting"), side)
	line := []rune(strings.ReplaceAll(term.Plain(status), "\n", " "))
	// Turning wrapping off keeps wide characters from spilling onto a second line.
	fmt.Fprintf(p.out, "\r\x1b[?7l%s\x1b[K\x1b[?7h", string(line[:min(len(line), p.width-1)]))
	time.Sleep(drawTime)
	p.shown = true
	p.drawn = time.Now()
	p.bench = bench
}

// Retrying implements experiment.Observer.
func (p *progress) Retrying(err error) {
	p.clear()
	fmt.Fprintln(p.out, term.Plain(fmt.Sprintf("Retrying after a fault on %v", err)))
}

// Dropping implements experiment.Observer.
func (p *progress) Dropping(err error) {
	p.clear()
	fmt.Fprintln(p.out, term.Plain(fmt.Sprintf("Going on without %v", err)))
}

func (p *progress) clear() {
	if p.shown {
		fmt.Fprint(p.out, "\r\x1b[K")
		p.shown = false
		p.drawn = time.Time{}
	}
}

// roughly rounds by at most a twentieth, above ten seconds.
func roughly(d time.Duration) string {
	switch {
	case d < 100*time.Second:
		return fmt.Sprintf("%.0f s", max(d.Seconds(), 1))
	case d < 10*time.Minute:
		seconds := int(d.Round(10 * time.Second).Seconds())
		return strings.TrimSuffix(fmt.Sprintf("%d min %d s", seconds/60, seconds%60), " 0 s")
	case d < 100*time.Minute:
		return fmt.Sprintf("%.0f min", d.Minutes())
	}
	return fmt.Sprintf("%.1f h", d.Hours())
}
