//go:build !linux

package agent

// Main does nothing: agents run only on Linux.
func Main() {}
