package workload

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/osdelta/osdelta/internal/agent/measure"
	"github.com/osdelta/osdelta/internal/agent/raw"
	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/record"
)

// A containerConfig says how containers are started.
type containerConfig struct {
	// root is where a container's filesystem is mounted, in its own namespace only.
	root string
	// rootless gives it a user namespace, and privateNetwork a network namespace.
	rootless, privateNetwork bool
}

// chooseContainerConfig starts one container to see what the kernel allows. Even
// root prefers a user namespace, so that all sides do the same work.
func chooseContainerConfig(job measure.Job) (containerConfig, error) {
	c := containerConfig{root: job.Temp, rootless: true, privateNetwork: job.Spec.Params["network"] == "private"}
	_, rootlessErr := c.timeStarts(1, 1)
	if !isRefusal(rootlessErr) {
		return c, rootlessErr
	}
	c.rootless = false
	if _, err := c.timeStarts(1, 1); !isRefusal(err) {
		return c, err
	}
	const advice = "run as root, or allow user namespaces " +
		"(the sysctls user.max_user_namespaces and, on Ubuntu, kernel.apparmor_restrict_unprivileged_userns); " +
		"Docker needs --privileged"
	return c, measure.Skipf("may not create containers (%v): %s", rootlessErr, advice)
}

// isRefusal reports whether err says that the kernel forbids a step, or was built without it.
func isRefusal(err error) bool {
	errno, _ := errors.AsType[syscall.Errno](err)
	switch errno {
	case unix.EPERM, unix.EACCES, unix.EROFS: // forbidden
		return true
	case unix.ENOSPC, unix.EUSERS: // over a limit on namespaces
		return true
	case unix.EINVAL, unix.ENOSYS, unix.ENODEV, unix.ENOENT: // not built in
		return true
	}
	return false
}

func sampleContainer(job measure.Job) (measure.Result, error) {
	c, err := chooseContainerConfig(job)
	if err != nil {
		return measure.Result{}, err
	}
	parallel := job.Spec.Count("parallel")
	starts := job.Spec.Count("starts")
	var t timing
	job.Around(func() { t, err = c.timeStarts(parallel, starts) })
	if err != nil {
		return measure.Result{}, err
	}
	t.counters.Ops = float64(parallel * starts)
	seconds := t.wall.Seconds()
	r := measure.Result{
		Values:   record.Values{bench.Wall.Is(seconds), bench.Rate.Is(t.counters.Ops / seconds)},
		Counters: t.counters,
		Timed:    measure.During(t.span),
		Tool:     "privileged containers",
	}
	if c.rootless {
		r.Tool = "rootless containers"
	}
	return r, nil
}

// timeStarts times parallel processes that each start containers, one after another.
func (c containerConfig) timeStarts(parallel, starts int) (t timing, err error) {
	g, err := raw.NewGroup()
	if err != nil {
		return t, err
	}
	defer g.Close()
	gate := g.Cell(0) // turns 1 to start all processes at once
	var usages []shared[syscall.Rusage]
	for range parallel {
		g.Process(func(p *raw.Program) {
			p.Report()
			p.SleepWhile(gate, raw.Int(0), raw.AllProcesses)
			p.Repeat(raw.Int(starts), func() {
				p.Fork(func() { c.supervise(p) })
				p.Reap(0)
			})
			for _, who := range []raw.Int{unix.RUSAGE_SELF, unix.RUSAGE_CHILDREN} {
				usage := newShared[syscall.Rusage](g)
				usages = append(usages, usage)
				p.Call("getrusage", unix.SYS_GETRUSAGE, who, usage.addr)
			}
			p.Report()
			p.SleepWhile(gate, raw.Int(1), raw.AllProcesses) // until it is killed
		})
	}
	t.span, err = timeFromGate(g, gate, parallel)
	t.wall = time.Duration(t.span.End - t.span.Start)
	if errors.Is(err, unix.EAGAIN) {
		return t, errProcessLimit
	}
	for _, usage := range usages {
		t.counters.Add(measure.Usage(usage.value))
	}
	return t, err
}

// timeFromGate starts the group and waits for each process's first report. It
// then times how long they take from the opening of the gate to their second.
func timeFromGate(g *raw.Group, gate raw.Cell, processes int) (measure.Span, error) {
	if err := g.Start(); err != nil {
		return measure.Span{}, err
	}
	if err := g.Await(processes); err != nil {
		return measure.Span{}, err
	}
	start := time.Now()
	gate.Set(1)
	if err := gate.WakeAll(); err != nil {
		return measure.Span{}, err
	}
	err := g.Await(processes)
	return measure.SpanSince(start), err
}

// supervise adds the steps of the process that makes the namespaces, starts
// their first process and waits for it, as a container runtime does.
func (c containerConfig) supervise(p *raw.Program) {
	flags := raw.Int(unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWUTS | unix.CLONE_NEWIPC)
	if c.privateNetwork {
		flags |= unix.CLONE_NEWNET
	}
	if c.rootless {
		flags |= unix.CLONE_NEWUSER
	}
	p.Call("unshare", unix.SYS_UNSHARE, flags)
	if c.rootless {
		writeFile(p, "/proc/self/setgroups", []byte("deny"))
		writeFile(p, "/proc/self/uid_map", fmt.Appendf(nil, "0 %d 1", os.Geteuid()))
		writeFile(p, "/proc/self/gid_map", fmt.Appendf(nil, "0 %d 1", os.Getegid()))
	}
	// Without this, mounts would propagate back to the host.
	mount(p, "", "/", unix.MS_REC|unix.MS_PRIVATE)
	p.Fork(func() { c.enter(p) })
	p.Reap(1) // its exit status is its process ID, which must be 1
}

// enter adds the steps of a container's first process.
func (c containerConfig) enter(p *raw.Program) {
	const (
		hostname = "container"
		program  = "init"
	)
	p.Call("sethostname", unix.SYS_SETHOSTNAME, p.Text(hostname), raw.Int(len(hostname)))
	mount(p, "tmpfs", c.root, unix.MS_NOSUID|unix.MS_NODEV)
	p.Call("chdir", unix.SYS_CHDIR, p.Text(c.root))
	for _, dir := range []string{"proc", "tmp"} {
		p.Call("mkdir", unix.SYS_MKDIRAT, raw.Int(unix.AT_FDCWD), p.Text(dir), raw.Int(0o755))
	}
	mount(p, "proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC|procTimeFlags())
	mount(p, "tmpfs", "tmp", unix.MS_NOSUID|unix.MS_NODEV)
	writeFile(p, program, containerInit())
	// pivot_root would fail where the root is an initramfs.
	p.Call("chroot", unix.SYS_CHROOT, p.Text("."))
	execve(p, []string{program}, nil)
}

// procTimeFlags returns how /proc treats access times. A user namespace may
// mount another only in the same way.
func procTimeFlags() (flags raw.Int) {
	var procfs unix.Statfs_t
	if unix.Statfs("/proc", &procfs) != nil {
		return 0
	}
	if procfs.Flags&unix.ST_NODIRATIME != 0 {
		flags = unix.MS_NODIRATIME
	}
	switch {
	case procfs.Flags&unix.ST_NOATIME != 0:
		flags |= unix.MS_NOATIME
	case procfs.Flags&unix.ST_RELATIME == 0:
		flags |= unix.MS_STRICTATIME
	}
	return flags
}

func mount(p *raw.Program, fsType, target string, flags raw.Int) {
	name := "mount " + cmp.Or(fsType, target)
	p.Call(name, unix.SYS_MOUNT, p.Text(fsType), p.Text(target), p.Text(fsType), flags, raw.Int(0))
}

func writeFile(p *raw.Program, path string, data []byte) {
	const flags = raw.Int(unix.O_WRONLY | unix.O_CREAT)
	fd := p.Cell(0)
	contents := p.Shared(len(data))
	copy(contents, data)
	p.Call("open "+path, unix.SYS_OPENAT, raw.Int(unix.AT_FDCWD), p.Text(path), flags, raw.Int(0o755)).Into(fd)
	p.Call("write "+path, unix.SYS_WRITE, fd, contents.Addr(), contents.Len()).Want(contents.Len())
	p.Close(fd)
}
