package record

import (
	"slices"
	"strings"
)

// A Point is a place in a sweep, as "n=2" or "n=2,size=1GiB". Keys and values hold no commas.
type Point string

// A Coordinate is one key's value at a Point.
type Coordinate struct{ Key, Value string }

// Coordinates returns the point's keys and values, in order.
func (p Point) Coordinates() (all []Coordinate) {
	for pair := range strings.SplitSeq(string(p), ",") {
		if key, value, ok := strings.Cut(pair, "="); ok {
			all = append(all, Coordinate{key, value})
		}
	}
	return all
}

// PointAt is the inverse of Coordinates.
func PointAt(coordinates ...Coordinate) Point {
	pairs := make([]string, len(coordinates))
	for i, c := range coordinates {
		pairs[i] = c.Key + "=" + c.Value
	}
	return Point(strings.Join(pairs, ","))
}

// Get returns a key's value.
func (p Point) Get(key string) (value string, ok bool) {
	c, ok := find(p.Coordinates(), func(c Coordinate) bool { return c.Key == key })
	return c.Value, ok
}

// Agrees reports whether the points have equal values for the keys that both have.
func (p Point) Agrees(other Point) bool {
	return !slices.ContainsFunc(p.Coordinates(), func(c Coordinate) bool {
		value, shared := other.Get(c.Key)
		return shared && value != c.Value
	})
}

// Beyond returns the point without the keys that other has.
func (p Point) Beyond(other Point) Point {
	return PointAt(slices.DeleteFunc(p.Coordinates(), func(c Coordinate) bool {
		_, shared := other.Get(c.Key)
		return shared
	})...)
}

// And returns the point with the further keys of other.
func (p Point) And(other Point) Point {
	return PointAt(slices.Concat(p.Coordinates(), other.Beyond(p).Coordinates())...)
}
