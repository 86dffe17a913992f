// Package cli is the command line: the only place for flags and exit codes.
package cli

// Main runs the command line and returns the exit status.
func Main() int { return 2 }
