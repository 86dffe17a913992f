package bench

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/text/suggest"
)

// None is the --bench entry that selects nothing.
const None = "none"

// Select reads --bench lists: names, globs and suites, separated by commas,
// each with optional parameters as in sched/messaging:groups=20:loops=100.
// Single quotes around a value keep its separators.
// A benchmark selected twice with the same identity counts once.
func Select(lists ...string) ([]record.Spec, error) {
	var items []string
	for _, list := range lists {
		items = append(items, SplitList(list)...)
	}
	var specs []record.Spec
	for i, item := range items {
		selected, err := selectItem(item)
		if err != nil {
			return nil, adviseQuotes(err, items[max(i-1, 0):i+1])
		}
		for _, s := range selected {
			specs = Merge(specs, s)
		}
	}
	return specs, nil
}

// adviseQuotes adds to an error if one of the entries near it has a path
// without quotes, which a separator may have cut short.
func adviseQuotes(err error, nearby []string) error {
	for _, item := range nearby {
		_, settings := splitItem(item)
		for _, setting := range settings {
			name, value, _ := strings.Cut(setting, "=")
			if setsText(setting) && value != "" && !strings.HasPrefix(value, "'") {
				const advice = `If %s= goes on past %s, put it in quotes, as in --bench "build/go:dir='/src/a,b'"`
				return fmt.Errorf("%w\n"+advice, err, name, value)
			}
		}
	}
	return err
}

// Merge adds s. Between equal identities the later wins, unless only the earlier has a fixed loop count.
func Merge(specs []record.Spec, s record.Spec) []record.Spec {
	i := slices.IndexFunc(specs, func(have record.Spec) bool { return Identity(have) == Identity(s) })
	if i < 0 {
		return append(specs, s)
	}
	if len(s.Params) >= len(specs[i].Params) {
		specs[i] = s
	}
	return specs
}

func selectItem(item string) ([]record.Spec, error) {
	name, settings := splitItem(item)
	specs, err := expand(name)
	if err != nil {
		return nil, err
	}
	for _, setting := range settings {
		param, typed, ok := strings.Cut(setting, "=")
		if !ok {
			return nil, fmt.Errorf("%q in %q is not a parameter: write NAME=VALUE, as in mem/memcpy:size=1GiB",
				setting, item)
		}
		value, err := unquote(typed)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", param, err)
		}
		if err := setWhereTaken(specs, param, value); err != nil {
			return nil, err
		}
	}
	return specs, nil
}

// setWhereTaken sets a parameter on those of specs that have it. One must.
func setWhereTaken(specs []record.Spec, name, value string) (err error) {
	taken := false
	for i, s := range specs {
		b, _ := Of(s)
		if _, has := b.param(name); has {
			taken = true
			if specs[i], err = Set(s, name, value); err != nil {
				return err
			}
		}
	}
	if !taken && len(specs) > 0 {
		_, err = Set(specs[0], name, value)
	}
	return err
}

func expand(name string) ([]record.Spec, error) {
	if name == None {
		return nil, nil
	}
	if name == "" {
		return nil, fmt.Errorf("a benchmark's name is empty: `osdelta list` shows them all")
	}
	var names []string
	for _, suite := range Suites() {
		if suite.Name == name {
			return Select(suite.Members...)
		}
		names = append(names, suite.Name)
	}
	var specs []record.Spec
	for _, b := range All() {
		if Match(name, b.Name) {
			specs = append(specs, b.Default())
		}
		names = append(names, b.Name)
	}
	if len(specs) > 0 {
		return specs, nil
	}
	if command, ok := strings.CutPrefix(name, record.CommandPrefix); ok {
		return nil, fmt.Errorf("%s is a command of your own: give it as --cmd '%s=SHELL'", name, command)
	}
	return nil, fmt.Errorf("unknown benchmark %q: %s `osdelta list` shows them all", name, suggest.Hint(name, names))
}

// Match reports whether a name is, or fits, a glob. A * crosses slashes.
func Match(glob, name string) bool {
	match, _ := path.Match(strings.ReplaceAll(glob, "/", ":"), strings.ReplaceAll(name, "/", ":"))
	return match || glob == name
}
