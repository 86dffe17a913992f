package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/osdelta/osdelta/internal/input"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/report/analysis"
)

// driftBenches has each class of drift several times.
const driftBenches = "core,sched/futex,proc/fork,proc/exec,ipc/unix,ipc/unix-stream,net/tcp," +
	"mem/latency,mem/fault,mem/mmap,fs/stat,fs/create,fs/read,fs/write,fs/fsync,apps"

// scalable are the commands that each recording also holds with more work, as cmd/NAME.10.
var scalable = []string{"cmd/gzip", "cmd/spawn"}

// A savedRun is one `osdelta run` of this machine.
type savedRun struct {
	*record.Recording
	loaded bool
}

// savedRuns makes the recordings that are asked for, every third beside a load, and returns all that are kept.
func (c *calibration) savedRuns() (runs []savedRun) {
	for i := range c.recordings {
		name, more, stop := "quiet", []int{0, 5, 10}, func() {}
		if i%3 == 2 {
			name, more, stop = "loaded", []int{0}, c.startLoad()
		}
		path := filepath.Join(c.driftDir, time.Now().Format("20060102-150405-")+name+".jsonl")
		run := []string{c.osdelta, "run", "--bench", driftBenches, "-o", path}
		c.output(append(run, c.driftCommands(more)...)...)
		stop()
	}
	for _, path := range must(filepath.Glob(filepath.Join(c.driftDir, "*.jsonl"))) {
		runs = append(runs, savedRun{must(input.Read(path))[0], strings.HasSuffix(path, "loaded.jsonl")})
	}
	return runs
}

// driftCommands returns three unlike commands of about 0.1 s, and one that sleeps.
// The scalable ones come once for each percentage of more work.
func (c *calibration) driftCommands(morePercent []int) (args []string) {
	add := func(name, shell string) { args = append(args, "--cmd", name+"="+shell) }
	// A piece is longer than gzip looks back, so each costs the same.
	piece := sampleText(60 << 10)
	for _, more := range morePercent {
		suffix, percent := suffixFor(more), 100+more
		check(os.WriteFile(filepath.Join(c.dir, "text"+suffix), bytes.Repeat(piece, percent/5), 0o644))
		add("gzip"+suffix, "gzip -c text"+suffix)
		add("spawn"+suffix, fmt.Sprintf("for i in $(seq %d); do /bin/true; done", percent))
	}
	goRoot := strings.TrimSpace(string(c.output("go", "env", "GOROOT")))
	add("gofmt", shellquote.Join("gofmt", "-l", filepath.Join(goRoot, "src/go/types")))
	add("sleep", "sleep 0.03")
	return args
}

func suffixFor(morePercent int) string {
	if morePercent == 0 {
		return ""
	}
	return fmt.Sprint(".", morePercent)
}

// sampleText is words drawn as unevenly as those of a language.
func sampleText(size int) (text []byte) {
	words := rand.NewZipf(rand.New(rand.NewPCG(1, 1)), 1.1, 2, 5000)
	for len(text) < size {
		text = fmt.Appendf(text, "%x ", words.Uint64()*2654435761%(1<<24))
	}
	return text
}

// as returns the run as one side of a comparison. Its scalable commands have
// that many percent more work: 0, 5 or 10.
func (r savedRun) as(side string, morePercent int) *record.Recording {
	suffix := suffixFor(morePercent)
	out := renamed(r.Recording, side)
	out.Benches = slices.DeleteFunc(out.Benches, func(b record.Bench) bool { return strings.Contains(b.ID, ".") })
	out.Samples = slices.DeleteFunc(out.Samples, func(s *record.Sample) bool {
		name, _, _ := strings.Cut(s.Bench, ".")
		unwanted := slices.Contains(scalable, name) && s.Bench != name+suffix
		s.Bench = name
		return unwanted
	})
	return out
}

// renamed returns a copy of a recording of one side, with a new name for that side.
func renamed(rec *record.Recording, side string) *record.Recording {
	out := *rec
	out.Sides, out.Benches = slices.Clone(rec.Sides), slices.Clone(rec.Benches)
	out.Samples, out.Visits, out.Faults = nil, nil, nil
	for _, s := range rec.Samples {
		out.Samples = append(out.Samples, new(*s))
	}
	out.RenameSides(func(string) string { return side })
	return &out
}

// primaryRows compares recordings, and returns the rows that have a verdict.
func primaryRows(recordings ...*record.Recording) []report.Row {
	rows := analysis.Analyze(recordings, analysis.Options{}).Rows
	return slices.DeleteFunc(rows, func(r report.Row) bool { return r.Sides[1].Verdict == "" })
}
