// Package plan holds what to measure: sides, benchmarks and budget, from
// arguments or a TOML file, fully checked before anything runs.
package plan
