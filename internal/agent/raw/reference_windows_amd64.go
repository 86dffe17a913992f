package raw

// On Windows the reference routines are called directly. Counts must be at least 1.

// RunClock runs ReferenceClock.
func RunClock(count int)

// RunCore runs ReferenceCore.
func RunCore(count int)

// RunBranch runs ReferenceBranch.
func RunBranch(count int)

// RunEvict runs ReferenceEvict.
func RunEvict(count int, first *uintptr, stride int)

// RunMemory runs ReferenceMemory.
func RunMemory(count int, first *uintptr)
