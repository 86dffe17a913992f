package native

import (
	"os"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/bench/raw"
)

func sampleSyscall(c *crew) (bench.Result, error) {
	err := c.team(func(p *raw.Program, _ int) task {
		return task{work: func(n raw.Cell) { p.Run("getppid", raw.Getppid, n).Want(raw.Int(os.Getpid())) }}
	})
	if err != nil {
		return bench.Result{}, err
	}
	t, err := c.measure(trimmed)
	if err != nil {
		return bench.Result{}, err
	}
	return t.perOp(), neverSlept(t.counters)
}
