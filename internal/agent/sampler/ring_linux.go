package sampler

import (
	"errors"
	"os"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A ring is one CPU's clock, and the buffer that the kernel writes its events to.
type ring struct {
	fd      int
	mapping []byte
	control *unix.PerfEventMmapPage
	data    []byte
	// taken is reused by each call of take.
	taken []byte
}

// ringSize is what the kernel lets any user lock for each CPU, unless told otherwise.
const ringSize = 512 << 10

func openRing(cpu int, period time.Duration) (*ring, error) {
	attr := unix.PerfEventAttr{
		Type:   unix.PERF_TYPE_SOFTWARE,
		Config: unix.PERF_COUNT_SW_CPU_CLOCK,
		Sample: uint64(period),
		Sample_type: unix.PERF_SAMPLE_TID | unix.PERF_SAMPLE_TIME | unix.PERF_SAMPLE_CALLCHAIN |
			unix.PERF_SAMPLE_REGS_USER,
		Sample_regs_user: userRegisters,
		Bits: unix.PerfBitTask | unix.PerfBitExcludeIdle | unix.PerfBitExcludeCallchainUser |
			unix.PerfBitUseClockID,
		Clockid: unix.CLOCK_MONOTONIC,
	}
	attr.Size = uint32(unsafe.Sizeof(attr))
	const everyProcess, noGroup = -1, -1
	fd, err := unix.PerfEventOpen(&attr, everyProcess, cpu, noGroup, unix.PERF_FLAG_FD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("perf_event_open", err)
	}
	// Sides that take turns on one system share the allowance of locked memory.
	page := os.Getpagesize()
	for size := ringSize; ; size /= 2 {
		mapping, err := unix.Mmap(fd, 0, page+size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
		if err == nil {
			control := (*unix.PerfEventMmapPage)(unsafe.Pointer(&mapping[0]))
			return &ring{fd: fd, mapping: mapping, control: control, data: mapping[page:]}, nil
		}
		if size <= ringSize/8 {
			return nil, errors.Join(errNoBuffer, unix.Close(fd))
		}
	}
}

// take returns the whole events that have come since the last call. They last until the next.
func (r *ring) take() []byte {
	head, tail := atomic.LoadUint64(&r.control.Data_head), r.control.Data_tail
	start, length := int(tail%uint64(len(r.data))), int(head-tail)
	beforeWrap := min(length, len(r.data)-start)
	r.taken = append(append(r.taken[:0], r.data[start:start+beforeWrap]...), r.data[:length-beforeWrap]...)
	atomic.StoreUint64(&r.control.Data_tail, head)
	return r.taken
}

func (r *ring) setPeriod(period time.Duration) {
	// It can fail only for a period of zero.
	_, _, _ = unix.Syscall(unix.SYS_IOCTL, uintptr(r.fd), unix.PERF_EVENT_IOC_PERIOD, uintptr(unsafe.Pointer(&period)))
}

func (r *ring) close() {
	_ = unix.Munmap(r.mapping)
	_ = unix.Close(r.fd)
}
