package sampler

// userRegisters selects CX and IP, which a sample then holds in that order.
const userRegisters = 1<<2 | 1<<8

// A returnFinder tells the instruction after a system call from other user code.
type returnFinder struct{}

// isReturn needs no memory: SYSCALL leaves the address of the next instruction in CX.
func (returnFinder) isReturn(_ uint32, registers []uint64) bool {
	return len(registers) == 2 && registers[0] == registers[1]
}
