package figure

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// maxKnownLine is longer than any line of results.
const maxKnownLine = 4 << 10

// A Recogniser finds the runs of well-known programs in lines of output.
//
// A run starts at a line that only its program prints. It ends where another
// starts, be it of the same program, or at End. Each result line of a Go
// benchmark is a run of its own.
type Recogniser struct {
	found   func(Printout)
	current *openRun
	goTest  goTestReader
}

// NewRecogniser returns a Recogniser that calls found with each run once it has ended, from Line and End.
func NewRecogniser(found func(Printout)) *Recogniser { return &Recogniser{found: found} }

// Line takes the next line as a terminal shows it, and a number for it. It returns the
// program that printed the line, or "" if the line says nothing, as many within a run do.
func (r *Recogniser) Line(number int, text string) (program string) {
	text = strings.TrimSpace(text)
	if text == "" || len(text) > maxKnownLine {
		return ""
	}
	if printout, ok := r.goTest.read(text); ok {
		r.endRun()
		printout.FirstLine, printout.LastLine = number, number
		r.found(printout)
		return GoTest
	}
	if r.current != nil && r.offer(r.current.program, number, text) {
		return r.current.program.name
	}
	for _, p := range compiledPrograms() {
		if (r.current == nil || p != r.current.program) && r.offer(p, number, text) {
			return p.name
		}
	}
	return ""
}

// End ends the run being read. Call it at a prompt, and at the end of the output.
func (r *Recogniser) End() {
	r.endRun()
	r.goTest.pendingName = ""
}

func (r *Recogniser) endRun() {
	if run := r.current; run != nil {
		r.current = nil
		if printout, ok := run.printout(); ok {
			r.found(printout)
		}
	}
}

// offer reports whether the line is one of a program's, and adds it to the right run.
func (r *Recogniser) offer(p *compiledProgram, number int, text string) bool {
	isCurrent := r.current != nil && r.current.program == p
	for _, form := range p.forms {
		if !isCurrent && !form.has(opens) {
			continue
		}
		line, ok := form.match(text)
		if !ok {
			continue
		}
		if !isCurrent || !r.current.accepts(line) {
			if !form.has(opens) {
				return false
			}
			r.endRun()
			r.current = newOpenRun(p, number)
		}
		r.current.add(number, line)
		return true
	}
	return false
}

type compiledProgram struct {
	program
	forms []*compiledForm
}

type compiledForm struct {
	lineForm
	// regexp is compiled on first use: most output needs only the lines that open a run.
	regexp func() *regexp.Regexp
}

func (f lineForm) has(r role) bool { return f.role&r != 0 }

// numberGroup starts the name of the group that a {name} becomes.
const numberGroup = "number_"

var compiledPrograms = sync.OnceValue(func() (compiled []*compiledProgram) {
	// None of these programs separates thousands, so a comma is a locale's decimal mark.
	const number = `(?P<` + numberGroup + `$1>\d+(?:[.,]\d+)?(?:e[-+]\d+)?)`
	placeholder := regexp.MustCompile(`\{([a-z]\w*)\}`)
	blankRuns := strings.NewReplacer(" ?", `\s*`, " ", `\s+`)
	for _, p := range knownPrograms() {
		c := &compiledProgram{program: p}
		for _, form := range p.lines {
			expression := placeholder.ReplaceAllString(blankRuns.Replace(form.pattern), number)
			c.forms = append(c.forms, &compiledForm{form, lazyRegexp("^(?:" + expression + ")$")})
		}
		compiled = append(compiled, c)
	}
	return compiled
})

// A knownLine is a line taken apart by its form.
type knownLine struct {
	form                    *compiledForm
	text                    string
	unit, section, id, part string
	numbers, settings       map[string]string
}

func (f *compiledForm) match(text string) (knownLine, bool) {
	groups := f.regexp().FindStringSubmatch(text)
	if groups == nil {
		return knownLine{}, false
	}
	line := knownLine{form: f, text: text, numbers: map[string]string{}, settings: map[string]string{}}
	for i, name := range f.regexp().SubexpNames() {
		figure, isNumber := strings.CutPrefix(name, numberGroup)
		switch value := groups[i]; {
		case name == "" || value == "":
		case isNumber:
			line.numbers[figure] = value
		case name == "unit":
			line.unit = value
		case name == "section":
			line.section = value
		case name == "id":
			line.id = value
		case name == "part":
			line.part = strings.ToLower(value)
		default:
			line.settings[name] = value
		}
	}
	return line, true
}

// maxParts bounds the results of one run.
const maxParts = 1000

// An openRun is a run whose end has not been seen.
type openRun struct {
	Printout
	program *compiledProgram
	// at is what the latest line was about.
	at partKey
	// sections holds the first name given to each id.
	sections map[string]string
	seen     map[seenLine]bool
	closed   bool
	order    []partKey
	numbers  map[partKey]map[string]printedNumber
}

type partKey struct{ section, part string }

func (k partKey) String() string {
	if k.section == "" || k.part == "" {
		return k.section + k.part
	}
	return k.section + "/" + k.part
}

type seenLine struct {
	form *compiledForm
	at   partKey
}

type printedNumber struct {
	Figure
	// unit is "" if none was printed.
	unit     string
	repeated bool
}

func newOpenRun(p *compiledProgram, firstLine int) *openRun {
	return &openRun{
		Printout: Printout{Program: p.name, FirstLine: firstLine, Settings: map[string]string{}},
		program:  p,
		sections: map[string]string{},
		seen:     map[seenLine]bool{},
		numbers:  map[partKey]map[string]printedNumber{},
	}
}

// subject returns what a line would be about, were it this run's.
func (r *openRun) subject(line knownLine) partKey {
	at := r.at
	if line.section != "" || line.id != "" {
		at = partKey{section: cmp.Or(r.sections[line.id], line.section)}
	}
	at.part = cmp.Or(line.part, at.part)
	return at
}

// accepts reports whether a line of the run's program can belong to this run.
func (r *openRun) accepts(line knownLine) bool {
	form := line.form
	isHeading := len(line.numbers) == 0 && line.section == "" && !form.has(repeats)
	if form.has(opens) && (r.closed || isHeading && len(r.order) > 0) {
		return false
	}
	if r.closed && form.has(closes) && !form.has(repeats|replaces) {
		return false
	}
	return form.has(repeats|replaces) || !r.seen[seenLine{form, r.subject(line)}]
}

func (r *openRun) add(number int, line knownLine) {
	r.LastLine = number
	if len(r.seen) > maxParts*len(r.program.forms) || len(r.sections) > maxParts || len(r.order) > maxParts {
		r.fail(fmt.Sprintf("it printed over %d results", maxParts), line)
		return
	}
	r.at = r.subject(line)
	if line.id != "" {
		r.nameSection(line.id)
	}
	r.seen[seenLine{line.form, r.at}] = true
	r.closed = r.closed || line.form.has(closes)
	for name, value := range line.settings {
		r.Settings[name] = value
	}
	if line.form.failure != "" {
		r.fail(line.form.failure, line)
	}
	for name, text := range line.numbers {
		figure, err := parseNumber(strings.Replace(text, ",", ".", 1), DecimalPoint)
		if err != nil {
			r.fail("a number is damaged", line)
			continue
		}
		if r.numbers[r.at] == nil {
			r.numbers[r.at] = map[string]printedNumber{}
			r.order = append(r.order, r.at)
		}
		_, again := r.numbers[r.at][name]
		r.numbers[r.at][name] = printedNumber{figure, line.unit, again && !line.form.has(replaces)}
	}
}

// nameSection gives a new id the current section's name, made unlike those of other ids.
func (r *openRun) nameSection(id string) {
	if _, known := r.sections[id]; known {
		return
	}
	for _, taken := range r.sections {
		if taken == r.at.section {
			r.at.section += "#" + id
			break
		}
	}
	r.sections[id] = r.at.section
}

func (r *openRun) fail(reason string, line knownLine) {
	if r.Failure == "" {
		r.Failure = fmt.Sprintf(
			"the figures of %s do not count, since %s: %s",
			r.Program,
			reason,
			excerpt(line.text, 0),
		)
	}
}

// printout is not ok for one line without figures, which anything may have printed.
func (r *openRun) printout() (_ Printout, ok bool) {
	for _, at := range r.order {
		result := Result{Part: at.String()}
		for _, known := range r.program.figures {
			if figure, ok := r.program.value(known, r.numbers[at]); ok {
				result.Readings = append(
					result.Readings,
					Reading{known.name, BaseUnit(known.unit), known.better, figure},
				)
			}
		}
		if len(result.Readings) > 0 {
			r.Results = append(r.Results, result)
		}
	}
	return r.Printout, len(r.Results) > 0 || r.Failure != "" || r.LastLine != r.FirstLine
}

// value returns a figure in base units, if the numbers give it.
func (p program) value(known knownFigure, numbers map[string]printedNumber) (Figure, bool) {
	if n, ok := numbers[known.name]; ok {
		unit := cmp.Or(n.unit, known.unit)
		if p.binary && len(unit) > 1 && unit[1] == 'B' {
			unit = unit[:1] + "i" + unit[1:]
		}
		return parseUnit(unit).inBase().scale(n.Figure), !n.repeated
	}
	count, hasCount := numbers[known.count]
	time := numbers[known.time]
	if !hasCount || time.Value == 0 {
		return Figure{}, false
	}
	rate := count.Value / time.Value
	return Figure{Value: rate, Step: rate * time.Step / time.Value}, true
}
