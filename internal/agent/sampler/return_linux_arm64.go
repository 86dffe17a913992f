package sampler

import (
	"encoding/binary"

	"golang.org/x/sys/unix"
)

// userRegisters selects PC.
const userRegisters = 1 << 32

// A returnFinder tells the instruction after a system call from other user code.
type returnFinder struct {
	// known remembers each address, since its process may have ended when it is next seen.
	known map[uint64]bool
}

// isReturn reads the instruction before PC. One that cannot be read counts as user code.
func (f *returnFinder) isReturn(pid uint32, registers []uint64) bool {
	const svc = 0xd4000001
	if len(registers) != 1 {
		return false
	}
	pc := registers[0]
	if is, ok := f.known[pc]; ok {
		return is
	}
	var word [4]byte
	local := []unix.Iovec{{Base: &word[0], Len: 4}}
	remote := []unix.RemoteIovec{{Base: uintptr(pc - 4), Len: 4}}
	if _, err := unix.ProcessVMReadv(int(pid), local, remote, 0); err != nil {
		return false
	}
	if f.known == nil {
		f.known = map[uint64]bool{}
	}
	f.known[pc] = binary.LittleEndian.Uint32(word[:]) == svc
	return f.known[pc]
}
