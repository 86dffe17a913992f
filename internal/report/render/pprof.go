package render

import (
	"compress/gzip"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/text/term"
)

// Pprof is the one format that is not text, and so not among the Formats.
const Pprof = "pprof"

// The numbers of the fields of pprof's profile.proto that are used.
const (
	profileSampleType, profileSample, profileMapping   = 1, 2, 3
	profileLocation, profileFunction, profileString    = 4, 5, 6
	valueTypeName, valueTypeUnit                       = 1, 2
	sampleLocation, sampleValue                        = 1, 2
	anyID, locationMapping, locationLine, lineFunction = 1, 2, 4, 1
	functionName, mappingFile, mappingHasFunctions     = 2, 5, 7
)

// A message is an encoded protocol buffer. pprof's own package is not used, since
// its initialisation would cost every worker 0.6 ms.
type message []byte

func (m message) number(field, value uint64) message {
	return binary.AppendUvarint(binary.AppendUvarint(m, field<<3), value)
}

func (m message) nested(field uint64, body []byte) message {
	const lengthDelimited = 2
	m = binary.AppendUvarint(m, field<<3|lengthDelimited)
	return append(binary.AppendUvarint(m, uint64(len(body))), body...)
}

// A pprofFile numbers strings and functions as they come.
type pprofFile struct {
	message
	strings, functions map[string]uint64
}

func (f *pprofFile) text(s string) uint64 {
	if _, ok := f.strings[s]; !ok {
		f.strings[s] = uint64(len(f.strings))
		f.message = f.nested(profileString, []byte(term.OneLine(s)))
	}
	return f.strings[s]
}

// location returns the ID of a function, which is also that of its one location.
func (f *pprofFile) location(function string) uint64 {
	if f.functions[function] == 0 {
		id, name := uint64(len(f.functions)+1), f.text(function)
		f.functions[function] = id
		f.message = f.nested(profileFunction, message{}.number(anyID, id).number(functionName, name))
		location := message{}.number(anyID, id).number(locationMapping, 1)
		f.message = f.nested(profileLocation, location.nested(locationLine, message{}.number(lineFunction, id)))
	}
	return f.functions[function]
}

// writePprof writes every stack under its benchmark and its part. There is a sample type for
// each side, and then one for each side's change, so the last side's change opens first.
func writePprof(w io.Writer, r *report.Report) error {
	if len(r.Profiles) == 0 {
		return errors.New("there is no profile to write: measure every side with --profile")
	}
	f := &pprofFile{strings: map[string]uint64{}, functions: map[string]uint64{}}
	f.text("")
	sides := sideNames(r)
	types := slices.Clone(sides)
	for _, side := range sides[1:] {
		types = append(types, side+"-minus-"+sides[0])
	}
	for _, name := range types {
		valueType := message{}.number(valueTypeName, f.text(name)).number(valueTypeUnit, f.text("ps"))
		f.message = f.nested(profileSampleType, valueType)
	}
	mapping := message{}.number(anyID, 1).number(mappingFile, f.text("[kernel]")).number(mappingHasFunctions, 1)
	f.message = f.nested(profileMapping, mapping)

	for i, p := range r.Profiles {
		side := slices.Index(sides, p.Side)
		// Each of a benchmark's profiles has the baseline, which must count once.
		hasBase := i == 0 || r.Profiles[i-1].Bench != p.Bench
		for _, stack := range p.Stacks {
			seconds := make([]float64, len(types))
			if hasBase {
				seconds[0] = stack.Base
			}
			seconds[side] = stack.New
			if side > 0 {
				seconds[len(sides)+side-1] = stack.New - stack.Base
			}
			f.addSample(append([]string{p.Bench, stack.Part}, stack.Frames...), seconds)
		}
	}
	packed := gzip.NewWriter(w)
	_, err := packed.Write(f.message)
	return errors.Join(err, packed.Close())
}

func (f *pprofFile) addSample(frames []string, seconds []float64) {
	var sample message
	for _, frame := range slices.Backward(frames) {
		sample = sample.number(sampleLocation, f.location(frame))
	}
	for _, s := range seconds {
		sample = sample.number(sampleValue, uint64(int64(math.Round(s*1e12))))
	}
	f.message = f.nested(profileSample, sample)
}
