package bench

import (
	"strings"

	"github.com/osdelta/osdelta/internal/record"
)

// Covers reports whether a glob names a benchmark, with or without its parameters, or the command that it is a part of.
func Covers(glob string, s record.Spec) bool {
	return Match(glob, s.Name) || Match(glob, Label(s)) || s.IsCommand() && strings.HasPrefix(s.Name, glob+"/")
}

// MarginOf returns the margin of the longest glob that covers a benchmark, or else the usual one.
func MarginOf(s record.Spec, margins []record.Margin, usual float64) float64 {
	longest := record.Margin{Margin: usual}
	for _, m := range margins {
		if len(m.Match) > len(longest.Match) && m.Margin > 0 && Covers(m.Match, s) {
			longest = m
		}
	}
	return longest.Margin
}
