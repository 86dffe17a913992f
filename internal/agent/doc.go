// Package agent serves package wire inside the environment being measured. It
// stays idle while a sample runs: each one gets a fresh worker process, which
// is this binary again.
package agent
