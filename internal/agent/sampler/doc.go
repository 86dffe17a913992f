// Package sampler finds where a tree of processes spends its CPU time, with the
// kernel's software clock and without perf.
//
// It samples whole CPUs, and keeps what belongs to the tree. A clock that followed
// the tasks would need fewer rights, but it starts afresh in each child, and so never
// sees one that lives for less than a period. It also adds to every fork and switch.
package sampler
