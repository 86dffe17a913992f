package figure

import (
	"math"
	"strconv"
	"strings"
)

// durationParts has a group each for hours, minutes, seconds and milliseconds.
// Only a unit that is a word may have a comma or "and" after it, since 5m, 30s could be a list.
var durationParts = lazyRegexp(`\b(?:(\d+) ?(?:(?i:hours?|hrs?),? ?(?:and )?|h ?))?` +
	`(?:(\d+) ?(?:(?i:minutes?|mins?),? ?(?:and )?|m ?))?` +
	`(?:(\d+(?:[.,]\d+)?) ?(?:(?i:seconds?|secs?)|s))?(?: ?(\d+)ms)?\b`)

// durationAt reads the time of several parts, such as 1m23.4s, that a digit of
// the line belongs to. It returns seconds, and where the time stands.
func durationAt(line string, digit int) (total Figure, at span, ok bool) {
	const reach = 48
	offset := max(digit-reach, 0)
	near := line[offset:min(digit+reach, len(line))]
	if !strings.ContainsAny(near, "hmHM") { // this spares most matches the search
		return Figure{}, span{}, false
	}
	for _, bounds := range durationParts().FindAllStringSubmatchIndex(near, -1) {
		at = span{offset + bounds[0], offset + bounds[1]}
		if !at.has(digit) || strings.HasSuffix(line[:at.start], ".") {
			continue
		}
		parts := 0
		for i, seconds := range []float64{3600, 60, 1, 0.001} {
			part := span{bounds[2+2*i], bounds[3+2*i]}
			if part.start < 0 {
				continue
			}
			text := strings.Replace(near[part.start:part.end], ",", ".", 1)
			value, _ := strconv.ParseFloat(text, 64)
			_, fraction, _ := strings.Cut(text, ".")
			total.Value += value * seconds
			total.Step = math.Pow10(-len(fraction)) * seconds
			parts++
		}
		return total, at, parts > 1
	}
	return Figure{}, span{}, false
}
