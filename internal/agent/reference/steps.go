//go:build linux || (windows && amd64)

package reference

// These must never change: records compare the routines' times across releases.
const (
	// Each routine takes some tens of microseconds.
	clockSteps  = 20_000
	coreSteps   = 50_000
	branchSteps = 12_000

	// The chain of links is small, so that it takes little of the caches from the work,
	// and depends on neither huge pages nor the TLB. Eviction sends each load to memory.
	linkCount = 512
	// linkSize keeps links out of the pairs of lines that processors fetch together.
	linkSize = 128
)

// nextLink is a generator of full period, since 1 is odd and 4 divides 205-1.
func nextLink(i int) int { return (205*i + 1) % linkCount }
