package sampler

import (
	"encoding/binary"
	"errors"
	"maps"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/osdelta/osdelta/internal/agent/measure"
	"github.com/osdelta/osdelta/internal/record"
)

const kallsyms = `0000000000001000 T _stext
0000000000001000 T do_syscall_64
0000000000001ff0 t __pfx_vfs_read
0000000000002000 t vfs_read.isra.0
0000000000002800 D some_data
0000000000003000 t xfs_read	[xfs]
`

func event(kind uint32, words ...uint64) []byte {
	data := binary.LittleEndian.AppendUint64(nil, uint64(kind)|uint64(8+8*len(words))<<48)
	data, _ = binary.Append(data, binary.LittleEndian, words)
	return data
}

func sampleEvent(pid, time uint64, chain ...uint64) []byte {
	return event(unix.PERF_RECORD_SAMPLE, append([]uint64{pid, time, uint64(len(chain))}, chain...)...)
}

func forkEvent(parent, child, time uint64) []byte {
	return event(unix.PERF_RECORD_FORK, child|parent<<32, 0, time)
}

func TestKeepsOnlyTheTimedWorkOfDescendants(t *testing.T) {
	const worker, child, stranger = 10, 11, 12
	symbols, err := parseSymbols(strings.NewReader(kallsyms))
	if err != nil {
		t.Fatal(err)
	}
	log := newEventLog()
	for _, e := range [][]byte{
		sampleEvent(child, 110, firstMarker+1, 0x3004, 0x3000, 0x1010), // 0x3000 returns from the end of vfs_read
		forkEvent(worker, child, 1),                                    // from another CPU's ring, so out of order
		sampleEvent(child, 120),
		sampleEvent(child, 130, 0x900000),
		sampleEvent(child, 99), sampleEvent(child, 200), sampleEvent(worker, 150), sampleEvent(stranger, 150),
		forkEvent(stranger, child, 160), sampleEvent(child, 170),
		event(unix.PERF_RECORD_LOST, 0, 7),
	} {
		log.read(e)
	}
	got, samples := log.stacksOf(worker, measure.During(measure.Span{Start: 100, End: 200}), symbols)
	want := record.Stacks{"do_syscall_64;vfs_read;xfs_read": 1, record.UserFrame: 1, record.UnknownFrame: 1}
	if !maps.Equal(got, want) || samples != 3 || log.dropped != 7 {
		t.Errorf("got %v from %d samples, with %d dropped", got, samples, log.dropped)
	}
}

func TestRingWraps(t *testing.T) {
	r := ring{control: &unix.PerfEventMmapPage{Data_tail: 14, Data_head: 19}, data: []byte("cde...ab")}
	if got := string(r.take()); got != "abcde" || len(r.take()) > 0 {
		t.Errorf("got %q", got)
	}
}

func TestRefusalsSayWhatToDo(t *testing.T) {
	_, hidden := parseSymbols(strings.NewReader("0000000000000000 T vfs_read\n"))
	for want, err := range map[string]error{
		"kptr_restrict=1":       hidden,
		"perf_event_paranoid=0": refusal(unix.EACCES, "3", false),
		"CAP_PERFMON":           refusal(unix.EPERM, "2", true),
		"CONFIG_PERF_EVENTS":    refusal(unix.ENOSYS, "", true),
	} {
		if _, denied := errors.AsType[DeniedError](err); !denied || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzEvents(f *testing.F) {
	f.Add(append(forkEvent(1, 2, 1), sampleEvent(2, 5, 0x2004, 0x1004)...), kallsyms)
	f.Fuzz(func(t *testing.T, events []byte, names string) {
		symbols, _ := parseSymbols(strings.NewReader(names))
		log := newEventLog()
		log.read(events)
		stacks, _ := log.stacksOf(1, measure.During(measure.Span{End: 100}), symbols)
		if again, err := stacks.Pack().Unpack(); err != nil || !maps.Equal(stacks, again) {
			t.Errorf("%v reads back as %v, %v", stacks, again, err)
		}
	})
}
