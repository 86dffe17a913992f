package native

import (
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/osdelta/osdelta/internal/agent/measure"
	"github.com/osdelta/osdelta/internal/agent/raw"
	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/record"
)

// The shape of perf bench sched messaging.
const (
	sendersPerGroup = 20 // and as many receivers
	messageSize     = 100
)

// taskMemory is a generous figure for one task's kernel state and queued messages.
const taskMemory = 384 << 10

func checkMessaging(job measure.Job) error {
	tasks := int64(2 * sendersPerGroup * job.Spec.Count("groups"))
	n := needs{memory: tasks * taskMemory, tasks: tasks, files: 2 * sendersPerGroup}
	if job.Spec.Params["mode"] == "thread" {
		n.files = tasks
	}
	return n.check()
}

func sampleMessaging(g *taskGroup) (measure.Result, error) {
	reserveThreads()
	spec := g.job.Spec
	groups := spec.Count("groups")
	libraries, err := g.Private(spec.Count("mappings")*os.Getpagesize(), os.Getpagesize())
	if err != nil {
		return measure.Result{}, err
	}
	m := messaging{
		loops:      raw.Int(spec.Count("loops")),
		useThreads: spec.Params["mode"] == "thread",
		usePipes:   spec.Params["transport"] == "pipe",
		libraries:  libraries,
	}
	g.addUnpinnedProcess(func(p *raw.Program) task {
		m.Program = p
		return task{
			setup: func() {
				m.mapLibraries()
				m.createTasks(groups)
			},
			work: func(raw.Cell) { m.runTasks() },
		}
	})
	if err := g.startTasks(); err != nil {
		return measure.Result{}, err
	}
	g.job.ReadMachine(time.Second) // its one pass has no earlier one to do that
	p, err := g.runPass(1, 1)
	if err != nil {
		return measure.Result{}, err
	}
	var arrived int64
	for _, count := range m.received {
		arrived += count.Get()
	}
	sent := int64(groups) * sendersPerGroup * sendersPerGroup * int64(m.loops)
	if arrived != sent {
		return measure.Result{}, selfCheckErrorf("%d of %d messages arrived", arrived, sent)
	}
	p.counters.Ops = float64(arrived)
	values := record.Values{bench.Wall.Is(p.batches[0].Seconds())}
	return measure.Result{Values: values, Counters: p.counters, Timed: measure.During(p.span)}, nil
}

// messaging writes the program of the main process, which does what perf's own
// does: it makes the tasks, starts them all at once, and waits for their end.
// If one of them fails, so does it, and the rest die with it.
type messaging struct {
	*raw.Program
	loops                raw.Int
	useThreads, usePipes bool
	// libraries has a page for each mapping that stands for a shared library's.
	libraries raw.Buffer

	mainPID raw.Cell
	// Each task writes a byte to ready, and then waits for one on wake.
	ready, wake channel
	// wakePoll is the address of a pollfd for wake.
	wakePoll raw.Int
	tasks    int
	// joins has an entry for each thread.
	joins []func()
	// received counts each receiver's messages.
	received []raw.Cell
}

// A channel is the descriptors of a pipe or a socket pair, used one way.
type channel struct{ in, out raw.Cell }

func (m *messaging) openChannel() channel {
	fds := m.Shared(8).Addr() // two C ints
	ch := channel{in: m.Cell(0), out: m.Cell(0)}
	if m.usePipes {
		m.Call("pipe", unix.SYS_PIPE2, fds)
	} else {
		m.Call("socketpair", unix.SYS_SOCKETPAIR, raw.Int(unix.AF_UNIX), raw.Int(unix.SOCK_STREAM), raw.Int(0), fds)
	}
	m.Load32(ch.in, fds)
	m.Load32(ch.out, fds+4)
	return ch
}

// closeCopy closes a process's copy of a descriptor. Threads have only the one.
func (m *messaging) closeCopy(fd raw.Cell) {
	if !m.useThreads {
		m.Close(fd)
	}
}

// mapLibraries adds mappings for every task to inherit, and to tear down at its
// exit. Like those of shared libraries, they alternate: one backed by a file,
// as shared memory is, and one with a written page.
func (m *messaging) mapLibraries() {
	page := os.Getpagesize()
	for offset := 0; offset < len(m.libraries); offset += page {
		flags := anonymous | unix.MAP_POPULATE
		if offset/page%2 == 0 {
			flags = unix.MAP_SHARED | unix.MAP_ANONYMOUS | unix.MAP_POPULATE
		}
		addr := m.libraries.Addr() + raw.Int(offset)
		m.Call("mmap", unix.SYS_MMAP, addr, raw.Int(page), readWrite, flags|unix.MAP_FIXED, noFile)
	}
}

// touchLibraries takes a fault in each mapping, as the destructors of perf's
// libraries do when one of its processes exits.
func (m *messaging) touchLibraries() {
	if len(m.libraries) > 0 {
		touch(m.Program, m.libraries)
	}
}

// createTasks makes every task, and waits until all are ready.
func (m *messaging) createTasks(groups int) {
	m.mainPID = m.Cell(0)
	m.Call("getpid", unix.SYS_GETPID).Into(m.mainPID)
	m.ready = m.openChannel()
	m.wake = m.openChannel()
	// A pollfd fits a cell: the descriptor in the low half, and the events above it.
	poll := m.Cell(unix.POLLIN << 32)
	m.Add(poll, m.wake.in)
	m.wakePoll = poll.Addr()
	for range groups {
		m.createGroup()
	}
	// Each process closes its copy too, so one that dies early ends this stream.
	m.closeCopy(m.ready.out)
	m.Read(m.ready.in, m.Shared(m.tasks))
}

// createGroup makes receivers, and senders that each write to all of them.
func (m *messaging) createGroup() {
	var inboxes [sendersPerGroup]channel
	for i := range inboxes {
		inbox := m.openChannel()
		message := m.Shared(messageSize)
		count := m.Cell(0)
		m.startTask(func() {
			m.closeCopy(inbox.out)
			m.awaitStart(message)
			m.DoWhileLess(count, sendersPerGroup*m.loops, func() {
				m.Read(inbox.in, message)
				m.Add(count, raw.Int(1))
			})
		})
		m.closeCopy(inbox.in)
		inboxes[i] = inbox
		m.received = append(m.received, count)
	}
	for range sendersPerGroup {
		m.startTask(func() {
			message := m.Shared(messageSize)
			m.awaitStart(message)
			m.Repeat(m.loops, func() {
				for _, inbox := range inboxes {
					// Senders share the stream, so a message must go in whole.
					m.Call("write", unix.SYS_WRITE, inbox.out, message.Addr(), message.Len()).Want(message.Len())
				}
			})
		})
	}
	for _, inbox := range inboxes {
		m.closeCopy(inbox.out)
	}
}

func (m *messaging) startTask(body func()) {
	m.tasks++
	if m.useThreads {
		m.joins = append(m.joins, m.Thread(body))
		return
	}
	m.Fork(func() {
		m.DieWith(m.mainPID)
		body()
		m.touchLibraries()
	})
}

// awaitStart reports the task ready and waits for the wake byte. Nobody reads
// that, so one byte wakes every task.
func (m *messaging) awaitStart(message raw.Buffer) {
	m.Run("fill", raw.Fill, message.Addr(), message.Len()) // takes its page fault now
	m.Write(m.ready.out, message[:1])
	m.closeCopy(m.ready.out)
	m.Call("poll", unix.SYS_PPOLL, m.wakePoll, raw.Int(1)).Want(1)
}

// runTasks is the timed part. It wakes the tasks and waits until all have ended.
func (m *messaging) runTasks() {
	m.Write(m.wake.out, m.Shared(1))
	for _, join := range m.joins {
		join()
	}
	if !m.useThreads {
		m.Repeat(raw.Int(m.tasks), func() { m.Reap(0) })
	}
}
