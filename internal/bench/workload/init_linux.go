package workload

import (
	"encoding/binary"
	"runtime"
)

// containerInit returns a static ELF executable whose exit status is its
// process ID. It needs no library, and is the same on every side.
func containerInit() []byte {
	const base, headerSize, segmentSize = 0x400000, 64, 56
	// mov eax, SYS_getpid; syscall; mov edi, eax; mov eax, SYS_exit; syscall
	machine, code := uint16(62), any([]byte{0xb8, 39, 0, 0, 0, 0x0f, 0x05, 0x89, 0xc7, 0xb8, 60, 0, 0, 0, 0x0f, 0x05})
	if runtime.GOARCH == "arm64" {
		// mov x8, SYS_getpid; svc 0; mov x8, SYS_exit; svc 0
		machine, code = 183, []uint32{0xd2800008 | 172<<5, 0xd4000001, 0xd2800008 | 93<<5, 0xd4000001}
	}
	size := uint64(headerSize + segmentSize + binary.Size(code))
	var elf []byte
	for _, fields := range []any{
		[]byte("\x7fELF\x02\x01\x01\x00"), uint64(0),
		[]uint16{2, machine}, uint32(1), // an executable, version 1
		[]uint64{base + headerSize + segmentSize, headerSize, 0}, uint32(0), // entry, segments, no sections or flags
		[]uint16{headerSize, segmentSize, 1, 0, 0, 0},
		[]uint32{1, 5}, []uint64{0, base, base, size, size, 0x10000}, // load the whole file, to read and execute
		code,
	} {
		elf, _ = binary.Append(elf, binary.LittleEndian, fields) // all have a fixed size
	}
	return elf
}
