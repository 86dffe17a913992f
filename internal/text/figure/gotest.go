package figure

import (
	"slices"
	"strings"
)

// GoTest is the Program of a line in Go's benchmark format. Its Part is the name
// after "Benchmark", with any -N for GOMAXPROCS, and its setting "pkg" is the package.
const GoTest = "go test"

const (
	goPrefix = "Benchmark"
	// maxGoUnits bounds the units that are declared, and those of one line.
	maxGoUnits = 100
)

// A goTestReader reads Go's benchmark format, which names its own units and so has no row in the table.
type goTestReader struct {
	pkg string
	// declared holds what Unit lines said.
	declared map[string]Better
	// pendingName is a benchmark whose own output came between its name and its figures.
	pendingName string
}

func (g *goTestReader) read(line string) (Printout, bool) {
	if _, failed, ok := strings.Cut(line, "--- FAIL: "+goPrefix); ok {
		name, _, _ := strings.Cut(failed, " ")
		g.pendingName = ""
		return Printout{Program: GoTest, Failure: "the Go benchmark " + excerpt(name, 0) + " failed"}, true
	}
	fields := strings.Fields(line)
	name, isNamed := strings.CutPrefix(fields[0], goPrefix)
	switch {
	case isNamed && name != "":
		g.pendingName = name
		return g.result(fields[1:])
	case fields[0] == "pkg:" && len(fields) == 2:
		g.pkg = fields[1]
	case fields[0] == "Unit" && len(fields) > 2:
		g.declare(fields[1], fields[2:])
	case g.pendingName != "" && len(fields) > 2 && fields[2] == "ns/op":
		return g.result(fields)
	}
	return Printout{}, false
}

func (g *goTestReader) declare(unit string, properties []string) {
	if g.declared == nil {
		g.declared = map[string]Better{}
	}
	switch {
	case len(g.declared) >= maxGoUnits:
	case slices.Contains(properties, "better=higher"):
		g.declared[unit] = Higher
	case slices.Contains(properties, "better=lower"):
		g.declared[unit] = Lower
	}
}

// result reads the fields after a benchmark's name: ITERATIONS FIGURE UNIT [FIGURE UNIT]...
func (g *goTestReader) result(fields []string) (Printout, bool) {
	if len(fields) < 3 || len(fields)%2 == 0 || len(fields) > 2*maxGoUnits || !allDigits(fields[0]) {
		return Printout{}, false
	}
	result := Result{Part: g.pendingName}
	for pair := range slices.Chunk(fields[1:], 2) {
		digits, isNegative := strings.CutPrefix(pair[0], "-")
		figure, err := parseNumber(digits, DecimalPoint)
		if err != nil || !startsWithDigit(digits) || strings.Contains(digits, ",") {
			continue // a benchmark's own metric can be NaN
		}
		if isNegative {
			figure.Value = -figure.Value
		}
		reading := g.reading(figure, pair[1])
		switch {
		case slices.ContainsFunc(result.Readings, func(r Reading) bool { return r.Name == reading.Name }):
		case reading.Name == "latency":
			result.Readings = slices.Insert(result.Readings, 0, reading)
		default:
			result.Readings = append(result.Readings, reading)
		}
	}
	if len(result.Readings) == 0 {
		return Printout{}, false
	}
	g.pendingName = ""
	return Printout{Program: GoTest, Settings: map[string]string{"pkg": g.pkg}, Results: []Result{result}}, true
}

// reading knows the units of go test, and the usual spellings of a rate. Any other is its own name.
func (g *goTestReader) reading(figure Figure, printed string) Reading {
	u := parseUnit(printed)
	switch base := BaseUnit(printed); base {
	case "s/op":
		return Reading{"latency", base, Lower, u.inBase().scale(figure)}
	case "B/s":
		return Reading{"bandwidth", base, Higher, u.inBase().scale(figure)}
	case "op/s":
		return Reading{"rate", base, Higher, u.inBase().scale(figure)}
	case "B/op":
		return Reading{"allocated", base, Lower, u.inBase().scale(figure)}
	case "allocs/op":
		return Reading{"allocs", base, Lower, figure}
	}
	return Reading{printed, printed, g.declared[printed], figure}
}
