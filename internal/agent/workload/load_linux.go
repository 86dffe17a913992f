package workload

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/osdelta/osdelta/internal/agent/measure"
	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/record"
)

// An exchange is a request and the only right reply to it.
type exchange struct{ request, reply []byte }

// A load is a set of clients, each of which sends its next request as soon as
// its last is answered. One thread serves them all.
type load struct {
	poller  *poller
	clients []client
	buffer  []byte
	// reregister makes the system calls that redis-benchmark does: it waits until
	// a socket is writable, at the price of five epoll_ctl calls a request.
	reregister bool
	// start is when the current run began.
	start time.Time
	// latencies and elapsed add up over runs.
	latencies []time.Duration
	elapsed   time.Duration
}

type client struct {
	socket int
	// sent is when its request went out, counted from the start of the run.
	sent time.Duration
	// The exchange's reply holds what has yet to arrive.
	exchange
}

const (
	// minRequests leaves enough beyond the 99th percentile on a slow machine.
	minRequests = 1000
	// maxPayload fits a socket's buffer, so that no write waits for the peer.
	maxPayload = 64 << 10
)

// newLoad takes connected sockets. Its descriptors end with the worker.
func newLoad(sockets []int) (*load, error) {
	p, err := newPoller(sockets)
	if err != nil {
		return nil, err
	}
	l := &load{poller: p, buffer: make([]byte, maxPayload), latencies: make([]time.Duration, 0, 1<<17)}
	for _, socket := range sockets {
		l.clients = append(l.clients, client{socket: socket})
	}
	clear(l.latencies[:cap(l.latencies)]) // takes the page faults now
	return l, nil
}

// run cycles through the script for a period, and for at least the given number of
// requests. Every reply is checked.
func (l *load) run(script []exchange, atLeast int, period time.Duration) error {
	l.start = time.Now()
	requests := 0
	for ; requests < len(l.clients); requests++ {
		if err := l.begin(requests, script[requests%len(script)]); err != nil {
			return err
		}
	}
	for busyClients := len(l.clients); busyClients > 0; {
		events, err := l.poller.wait()
		if err != nil {
			return err
		}
		for _, event := range events {
			i := int(event.Fd)
			c := &l.clients[i]
			if event.Events&unix.EPOLLOUT != 0 {
				err = l.send(i)
			} else {
				err = c.receive(l.buffer)
				if err == nil && len(c.reply) == 0 { // the whole reply has arrived
					now := time.Since(l.start)
					l.latencies = append(l.latencies, now-c.sent)
					if now < period || requests < atLeast {
						err = l.begin(i, script[requests%len(script)])
						requests++
					} else {
						busyClients--
					}
				}
			}
			if err != nil {
				return err
			}
		}
	}
	l.elapsed += time.Since(l.start)
	return nil
}

// begin gives the i'th client its next exchange.
func (l *load) begin(i int, next exchange) error {
	l.clients[i].exchange = next
	if l.reregister {
		return l.poller.control(i, unix.EPOLLOUT, unix.EPOLL_CTL_MOD, unix.EPOLL_CTL_DEL, unix.EPOLL_CTL_ADD)
	}
	return l.send(i)
}

func (l *load) send(i int) error {
	c := &l.clients[i]
	c.sent = time.Since(l.start)
	err := writeAll(c.socket, c.request)
	if err != nil || !l.reregister {
		return err
	}
	return l.poller.control(i, unix.EPOLLIN, unix.EPOLL_CTL_DEL, unix.EPOLL_CTL_ADD)
}

func (c *client) receive(buffer []byte) error {
	data, err := readSome(c.socket, buffer)
	if err != nil {
		return err
	}
	rest, ok := bytes.CutPrefix(c.reply, data)
	if !ok {
		return fmt.Errorf("self-check failed: the reply has %.80q in place of %.80q", data, c.reply)
	}
	c.reply = rest
	return nil
}

// measure runs each script once untimed, then times them in turn for equal
// shares of the period. The counters cover this process and the server.
func (l *load) measure(job measure.Job, serverPID int, scripts ...[]exchange) (r measure.Result, err error) {
	// Every 10 ms the runtime asks a busy goroutine to yield. That costs futex
	// calls, enough to show in the 99th percentile, if the goroutine is locked to a
	// thread or there is an idle P to wake. So a new goroutine runs on a single P.
	previous := runtime.GOMAXPROCS(1)
	defer runtime.GOMAXPROCS(previous)
	job.Around(func() {
		var client sync.WaitGroup
		client.Go(func() { r, err = l.measureScripts(serverPID, job.Slice/time.Duration(len(scripts)), scripts) })
		client.Wait()
	})
	return r, err
}

func (l *load) measureScripts(serverPID int, perScript time.Duration, scripts [][]exchange) (measure.Result, error) {
	for _, script := range scripts {
		if err := l.run(script, len(script), perScript/10); err != nil {
			return measure.Result{}, err
		}
	}
	l.latencies = l.latencies[:0]
	l.elapsed = 0
	before := liveCounters(os.Getpid(), serverPID)
	start := time.Now()
	for _, script := range scripts {
		if err := l.run(script, minRequests, perScript); err != nil {
			return measure.Result{}, err
		}
	}
	timed := measure.Timed{Spans: []measure.Span{measure.SpanSince(start)}, InWorker: true}
	after := liveCounters(os.Getpid(), serverPID)
	r := measure.Result{Counters: countersBetween(before, after), Timed: timed}
	r.Counters.Ops = float64(len(l.latencies))
	slices.Sort(l.latencies)
	r.Values = record.Values{
		bench.Rate.Is(r.Counters.Ops / l.elapsed.Seconds()),
		bench.P50.Is(percentile(l.latencies, 50).Seconds()),
		bench.P99.Is(percentile(l.latencies, 99).Seconds()),
	}
	return r, nil
}

// percentile is the least value that p percent of sorted do not exceed.
func percentile(sorted []time.Duration, p int) time.Duration {
	return sorted[(len(sorted)*p+99)/100-1]
}

// descriptorError turns a lack of descriptors into a skip.
func descriptorError(call string, err error) error {
	if errors.Is(err, unix.EMFILE) {
		return measure.Skipf("too many open files: raise `ulimit -n`, or ask for fewer clients")
	}
	return os.NewSyscallError(call, err)
}
