package plan

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/text/term"
)

// A Sweep is one --sweep: the values that {Key} takes in turn.
type Sweep struct {
	Key    string   `json:"key"`
	Values []string `json:"values"`
}

// String spells the sweep as --sweep takes it.
func (s Sweep) String() string { return s.Key + "=" + strings.Join(s.Values, ",") }

// Sweeps stand for every combination of their values.
type Sweeps []Sweep

// ParseSweeps reads --sweep arguments: KEY=V1,V2,...
func ParseSweeps(args []string) (sweeps Sweeps, err error) {
	for _, arg := range args {
		key, list, _ := strings.Cut(arg, "=")
		s := Sweep{Key: key}
		for value := range strings.SplitSeq(list, ",") {
			s.Values = append(s.Values, strings.TrimSpace(value))
		}
		if err := s.check(); err != nil {
			return nil, fmt.Errorf("sweep %q: %w", arg, err)
		}
		if slices.ContainsFunc(sweeps, func(earlier Sweep) bool { return earlier.Key == key }) {
			return nil, fmt.Errorf("two sweeps have the key %s: put all its values in one", key)
		}
		sweeps = append(sweeps, s)
	}
	return sweeps, nil
}

func (s Sweep) check() error {
	distinct := slices.Compact(slices.Sorted(slices.Values(s.Values)))
	switch {
	case placeholder().FindString("{"+s.Key+"}") != "{"+s.Key+"}":
		return errors.New("write KEY=V1,V2 with a key of letters, digits and _, as in n=1,2,4")
	case slices.Contains(s.Values, ""):
		return errors.New("a value is missing: write KEY=V1,V2, as in n=1,2,4")
	case len(distinct) < len(s.Values):
		return errors.New("a value is given twice: keep one")
	case !term.IsPlain(s.String()) || strings.ContainsAny(s.String(), "\t\n"):
		return errors.New("its values must be printable text on one line")
	}
	return nil
}

// placeholder also matches a shell's ${NAME}, so that it can be left alone.
var placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$?\{[A-Za-z]\w*\}`) })

// usedIn returns the sweeps whose keys some of the texts refer to.
func (sweeps Sweeps) usedIn(texts ...string) Sweeps {
	found := placeholder().FindAllString(strings.Join(texts, "\n"), -1)
	return slices.DeleteFunc(slices.Clone(sweeps), func(s Sweep) bool { return !slices.Contains(found, "{"+s.Key+"}") })
}

// MostPoints bounds a sweep.
const MostPoints = 1000

// Points counts the combinations, in a type that cannot overflow.
func (sweeps Sweeps) Points() float64 {
	count := 1.0
	for _, s := range sweeps {
		count *= float64(len(s.Values))
	}
	return count
}

// First returns the sweeps cut down to their first point.
func (sweeps Sweeps) First() (first Sweeps) {
	for _, s := range sweeps {
		first = append(first, Sweep{s.Key, s.Values[:1]})
	}
	return first
}

// A TooManyPointsError refuses sweeps of more than MostPoints.
type TooManyPointsError struct{ Sweeps Sweeps }

func (e TooManyPointsError) Error() string {
	return fmt.Sprintf("the sweep has %.0f points, and the most is %d", e.Sweeps.Points(), MostPoints)
}

// A sweptPoint is one combination.
type sweptPoint struct {
	// name is what records show. A private value is there only by its place in the list.
	name   record.Point
	values map[string]string
}

func (p sweptPoint) fill(text string) string {
	return placeholder().ReplaceAllStringFunc(text, func(found string) string {
		if value, ok := p.values[found]; ok {
			return value
		}
		return found
	})
}

// points has the last key vary fastest. Without sweeps there is one point, which has no name.
func (sweeps Sweeps) points(private func(string) bool) []sweptPoint {
	points := []sweptPoint{{}}
	for _, s := range sweeps {
		var longer []sweptPoint
		for _, p := range points {
			for i, value := range s.Values {
				values := map[string]string{"{" + s.Key + "}": value}
				maps.Copy(values, p.values)
				if private(s.Key + "=" + value) {
					value = fmt.Sprintf("#%d", i+1)
				}
				longer = append(longer, sweptPoint{p.name.And(record.Point(s.Key + "=" + value)), values})
			}
		}
		points = longer
	}
	return points
}

// sides has parse read the sides at each point that their texts refer to. Every live side
// is then there once for each point, so that each is compared with the baseline at the same one.
func (sweeps Sweeps) sides(texts []string, private func(string) bool,
	parse func(fill func(string) string) ([]Side, error),
) (all []Side, err error) {
	if sweeps.Points() > MostPoints {
		return nil, TooManyPointsError{sweeps}
	}
	var first []Side
	for i, point := range sweeps.usedIn(texts...).points(private) {
		sides, err := parse(point.fill)
		if err != nil {
			return nil, err
		}
		if i == 0 {
			first = sides
		}
		if err := checkSameSides(first, sides); err != nil {
			return nil, err
		}
		for j, s := range sides {
			switch {
			case s.Target != nil && point.name != "":
				s.Name, s.Of, s.At = first[j].Name+"@"+string(point.name), first[j].Group(), point.name
			case i > 0:
				continue
			default:
				s.Template = ""
			}
			all = append(all, s)
		}
	}
	return all, nil
}

func checkSameSides(first, later []Side) error {
	isSame := func(x, y Side) bool {
		return slices.Equal(x.Files, y.Files) && (x.Target == nil || x.Target.Host == y.Target.Host)
	}
	if !slices.EqualFunc(first, later, isSame) {
		return errors.New(
			"a sweep cannot change a side's file, host or number of hosts: give each as a side of its own",
		)
	}
	return nil
}

// SideSweeps returns the sweeps that the sides refer to.
func (p Plan) SideSweeps() Sweeps {
	return slices.DeleteFunc(slices.Clone(p.Sweeps), func(s Sweep) bool {
		return !slices.ContainsFunc(p.Sides, func(side Side) bool { _, used := side.At.Get(s.Key); return used })
	})
}

// Sweep fills in the request's benchmarks and commands. Those that refer to a sweep become Swept.
func (r *Request) Sweep(private func(string) bool) error {
	var lists []string
	for _, item := range bench.SplitList(strings.Join(r.Bench, ",")) {
		used := r.Sweeps.usedIn(item)
		if len(used) == 0 {
			lists = append(lists, item)
		} else if err := r.sweepBench(item, used.points(private)); err != nil {
			return err
		}
	}
	if len(r.Swept) > 0 {
		r.Bench = slices.Concat(lists, []string{bench.None})
	}

	var commands []record.Spec
	for _, c := range r.Commands {
		for _, point := range r.Sweeps.usedIn(c.Command, c.Prepare).points(private) {
			commands = append(commands, sweptCommand(c, point))
		}
	}
	r.Commands = commands
	return r.checkSweepsUsed()
}

func (r *Request) sweepBench(item string, points []sweptPoint) error {
	seen := map[string]record.Point{}
	for _, point := range points {
		specs, err := bench.Select(point.fill(item))
		if err != nil {
			return err
		}
		for _, spec := range specs {
			if earlier, again := seen[bench.Identity(spec)]; again {
				return fmt.Errorf("%s measures the same at %s and at %s: sweep a parameter that changes its work",
					spec.Name, earlier, point.name)
			}
			seen[bench.Identity(spec)] = point.name
			spec.At = point.name
			r.Swept = bench.Merge(r.Swept, spec)
		}
	}
	return nil
}

// sweptCommand gives a command its point as parameters, which tell it from the others of its name.
func sweptCommand(c record.Spec, point sweptPoint) record.Spec {
	c.Command, c.Prepare, c.At = point.fill(c.Command), point.fill(c.Prepare), point.name
	for _, coordinate := range point.name.Coordinates() {
		c = c.With(coordinate.Key, coordinate.Value)
	}
	return c
}

func (r *Request) checkSweepsUsed() error {
	var all record.Point
	for _, spec := range slices.Concat(r.Swept, r.Commands) {
		all = all.And(spec.At)
	}
	for _, s := range r.Sides {
		all = all.And(s.At)
	}
	for _, s := range r.Sweeps {
		if _, used := all.Get(s.Key); !used {
			return fmt.Errorf("nothing refers to the sweep %s: put {%[1]s} in a --bench, a --cmd or a side", s.Key)
		}
	}
	return nil
}
