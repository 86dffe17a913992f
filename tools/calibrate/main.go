// Calibrate measures osdelta beside its peers, and prints the tables of
// docs/accuracy.md. It is a benchmark, not a test: run it with `make calibrate`
// on an idle machine that has perf, hyperfine, benchstat, hackbench, fio and Redis.
package main

import (
	"context"
	"flag"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A calibration is one run of the tool. Its methods panic with a failure.
type calibration struct {
	ctx     context.Context
	osdelta string
	// dir holds scratch files, and driftDir the saved runs, which may outlast it.
	dir, driftDir string
	// recordings is how many saved runs to add.
	recordings int
	// effort scales every count of runs.
	effort float64
	// match picks benchmarks.
	match *regexp.Regexp
	// quietRuns serve both the false alarms and decisiveness.
	quietRuns []equalRun
}

type figure struct {
	name    string
	measure func(*calibration)
}

var figures = []figure{
	{"simulations", (*calibration).simulations},
	{"agreement", (*calibration).agreement},
	{"turns", (*calibration).turns},
	{"reference", (*calibration).reference},
	{"guests", (*calibration).guests},
	{"neighbours", (*calibration).neighbours},
	{"boots", (*calibration).boots},
	{"quota", (*calibration).quota},
	{"answer", (*calibration).timeToAnswer},
	{"alarms", (*calibration).falseAlarms},
	{"sensitivity", (*calibration).sensitivity},
	{"decisiveness", (*calibration).decisiveness},
	{"overhead", (*calibration).overhead},
	{"drift", (*calibration).drift},
}

type failure struct{ error }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func main() {
	log.SetFlags(0)
	if len(os.Args) == 3 && os.Args[1] == spinArg {
		spinMain(os.Args[2])
		return
	}
	if err := calibrate(); err != nil {
		log.Fatal("calibrate: ", err)
	}
}

func calibrate() (err error) {
	c := &calibration{}
	var names []string
	for _, f := range figures {
		names = append(names, f.name)
	}
	only := flag.String("only", "", "comma-separated figures: "+strings.Join(names, ", "))
	flag.StringVar(&c.osdelta, "osdelta", "./osdelta", "the binary to calibrate")
	flag.StringVar(&c.driftDir, "drift-dir", "",
		"keep the saved runs for drift here, and count those of earlier calibrations")
	flag.IntVar(&c.recordings, "recordings", 14, "how many saved runs of about five minutes to make for drift")
	flag.Float64Var(&c.effort, "effort", 1, "scale every count of runs, for a quick look while tuning")
	match := flag.String("match", "",
		"limit agreement, turns, reference and answer to the benchmarks that match this regular expression")
	flag.Parse()

	defer func() {
		if p := recover(); p != nil {
			f, ok := p.(failure)
			if !ok {
				panic(p)
			}
			err = f.error
		}
	}()
	c.match = must(regexp.Compile(*match))
	var stop context.CancelFunc
	c.ctx, stop = signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	c.osdelta, c.dir = must(filepath.Abs(c.osdelta)), must(os.MkdirTemp("", "calibrate"))
	defer os.RemoveAll(c.dir)
	if c.driftDir == "" {
		c.driftDir = c.dir
	}
	c.driftDir = must(filepath.Abs(c.driftDir))
	check(os.MkdirAll(c.driftDir, 0o755))

	wanted := func(name string) bool { return *only == "" || slices.Contains(strings.Split(*only, ","), name) }
	for _, f := range figures {
		if !wanted(f.name) {
			continue
		}
		began := time.Now()
		f.measure(c)
		log.Printf("%s took %v", f.name, time.Since(began).Round(time.Second))
	}
	return nil
}

func (c *calibration) times(n int) int { return max(int(float64(n)*c.effort), 3) }
