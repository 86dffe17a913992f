package qemu

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"math"
	"path"
	"strings"
)

// File types, as in st_mode.
const (
	typeFIFO    = 0o010000
	typeChar    = 0o020000
	typeDir     = 0o040000
	typeRegular = 0o100000
	typeSymlink = 0o120000
)

// An entry is one file of an archive. A symbolic link's body is its target.
type entry struct {
	name         string // absolute
	mode         int64
	uid, gid     int
	mtime        int64
	major, minor int
	size         int64
	body         io.Reader
}

func bytesEntry(name string, mode int64, data []byte) entry {
	return entry{name: name, mode: mode, size: int64(len(data)), body: bytes.NewReader(data)}
}

// An archive writes the "newc" format of the kernel's
// Documentation/driver-api/early-userspace/buffer-format.rst.
type archive struct {
	out *bufio.Writer
	// memory is about what the files take up in the guest, in whole pages.
	memory int64
	names  map[string]bool
}

func newArchive(w io.Writer) *archive {
	return &archive{out: bufio.NewWriterSize(w, 256<<10), names: map[string]bool{"/": true}}
}

// add also adds missing parents, without which the kernel drops a file in silence.
func (a *archive) add(e entry) error {
	if err := a.addParents(e.name); err != nil {
		return err
	}
	a.names[e.name] = true
	a.memory += (e.size + 4095) &^ 4095
	return a.write(e)
}

func (a *archive) addParents(name string) error {
	if parent := path.Dir(name); !a.names[parent] {
		return a.add(entry{name: parent, mode: typeDir | 0o755})
	}
	return nil
}

func (a *archive) write(e entry) error {
	if e.size > math.MaxUint32 {
		return fmt.Errorf("%s is too large for an initramfs", e.name)
	}
	name := strings.TrimPrefix(e.name, "/") + "\x00"
	header := []byte("070701")
	for _, field := range []int64{0, e.mode, int64(e.uid), int64(e.gid), 1, e.mtime, e.size, 0, 0, int64(e.major), int64(e.minor), int64(len(name)), 0} {
		header = fmt.Appendf(header, "%08x", uint32(field))
	}
	header = append(header, name...)
	if _, err := a.out.Write(append(header, padding(int64(len(header)))...)); err != nil {
		return err
	}
	if e.size > 0 {
		if _, err := io.CopyN(a.out, e.body, e.size); err != nil {
			return fmt.Errorf("%s: %w", e.name, err)
		}
	}
	_, err := a.out.Write(padding(e.size))
	return err
}

func padding(size int64) []byte { return make([]byte, -size&3) }

func (a *archive) finish() error {
	if err := a.write(entry{name: "TRAILER!!!"}); err != nil {
		return err
	}
	return a.out.Flush()
}
