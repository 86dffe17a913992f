package plan

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/record"
)

// ParseFile reads a plan from UTF-8 text. Paths on the controller's machine
// are relative to dir. private is as for ParseSides. sweeps, if any, replace the plan's own.
func ParseFile(data []byte, dir string, private func(string) bool, sweeps ...Sweep) (Request, error) {
	raw, err := decodeTOML(data)
	if err != nil {
		return Request{}, err
	}
	f := Request{Bench: raw.Bench}
	if f.Settings, err = raw.settings(); err != nil {
		return f, err
	}
	for i, c := range raw.Cmd {
		if c.Name == "" {
			return f, fmt.Errorf("[[cmd]] %d has no name: add name = \"...\"", i+1)
		}
		metrics, err := ParseMetrics(c.Metric)
		if err != nil {
			return f, fmt.Errorf("[[cmd]] %s: %w", c.Name, err)
		}
		f.Commands = append(f.Commands, bench.WithMetrics(bench.Command(c.Name, c.Run, c.Prepare), metrics))
	}
	if err := CheckCommands(f.Commands); err != nil {
		return f, err
	}
	if len(raw.sides) == 0 {
		return f, errors.New(`the plan has no sides: add a [[side]] table, with target = "...", for each`)
	}
	if len(sweeps) > 0 {
		f.Sweeps = sweeps
	}
	var texts []string
	for _, s := range raw.sides {
		s.filled(func(text string) string { texts = append(texts, text); return text })
	}
	f.Sides, err = f.Sweeps.sides(texts, private, func(fill func(string) string) (sides []Side, err error) {
		for i, s := range raw.sides {
			hosts, err := s.filled(fill).hosts(dir)
			if err != nil {
				return nil, fmt.Errorf("[[side]] %s: %w", cmp.Or(s.Name, strconv.Itoa(i+1)), err)
			}
			sides = append(sides, hosts...)
		}
		return arrange(sides, private)
	})
	return f, err
}

// filled returns the side with its targets and options passed through fill.
func (s tomlSide) filled(fill func(string) string) tomlSide {
	s.Target, s.Targets, s.options = fill(s.Target), slices.Clone(s.Targets), slices.Clone(s.options)
	for i, target := range s.Targets {
		s.Targets[i] = fill(target)
	}
	for i, option := range s.options {
		s.options[i].Value = fill(option.Value)
	}
	return s
}

// hosts returns a Side for each of the table's targets.
func (s tomlSide) hosts(dir string) (hosts []Side, err error) {
	targets := s.Targets
	switch {
	case len(targets) == 0:
		targets = []string{s.Target}
	case s.Target != "":
		return nil, errors.New("give either target or targets")
	case s.Name == "":
		return nil, errors.New(`its targets need a name to share: add name = "..."`)
	}
	for _, s.Target = range targets {
		host, err := s.side(dir)
		if err != nil {
			return nil, err
		}
		hosts = append(hosts, host)
	}
	return hosts, nil
}

func (raw tomlPlan) margins() (margins []record.Margin, err error) {
	texts := map[string]string{}
	maps.Copy(texts, raw.Margins)
	for _, c := range raw.Cmd {
		if c.Margin != "" {
			texts[record.CommandPrefix+c.Name] = c.Margin
		}
	}
	for _, glob := range slices.Sorted(maps.Keys(texts)) {
		margin, err := ParseMargin(texts[glob])
		if err != nil {
			return nil, fmt.Errorf("the margin of %s: %w", glob, err)
		}
		margins = append(margins, record.Margin{Match: glob, Margin: margin})
	}
	return margins, nil
}

func (raw tomlPlan) settings() (s Settings, err error) {
	s.Seed = raw.Seed
	s.OneAtATime = raw.OneAtATime
	if raw.Profile != nil {
		s.Profile = record.ProfileOff
		if *raw.Profile {
			s.Profile = record.ProfileOn
		}
	}
	if raw.Rounds != nil {
		s.Rounds = *raw.Rounds
		if s.Rounds == 0 {
			return s, TooFewRounds(0)
		}
	}
	if raw.Margin != "" {
		if s.Margin, err = ParseMargin(raw.Margin); err != nil {
			return s, fmt.Errorf("margin: %w", err)
		}
	}
	if s.Margins, err = raw.margins(); err != nil {
		return s, err
	}
	if s.Sweeps, err = ParseSweeps(raw.Sweep); err != nil {
		return s, err
	}
	if s.Time, err = duration("time", raw.Time); err != nil {
		return s, err
	}
	if s.Timeout, err = duration("timeout", raw.Timeout); err != nil {
		return s, err
	}
	return s, s.Check()
}

func duration(key, text string) (time.Duration, error) {
	d, err := time.ParseDuration(text)
	if text != "" && (err != nil || d <= 0) {
		return 0, fmt.Errorf("%s = %q: write a duration such as \"30s\" or \"5m\"", key, text)
	}
	return d, nil
}

func (s tomlSide) side(dir string) (Side, error) {
	side := Side{Name: s.Name, Named: s.Name != ""}
	if s.Target != "" && !namesKind(s.Target) && isFile(under(dir, s.Target)) {
		s.Files = append(s.Files, s.Target)
		s.Target = ""
	}
	if hasTarget, hasFiles := s.Target != "", len(s.Files) > 0; hasTarget == hasFiles {
		return side, errors.New(`give either target = "..." or files = ["..."]`)
	}
	if s.Target == "" {
		if len(s.options) > 0 {
			return side, errors.New("saved files take no options: they were measured already")
		}
		for _, path := range s.Files {
			side.Files = append(side.Files, under(dir, path))
		}
		return side, nil
	}
	t, err := parseIncomplete(s.Target)
	if err != nil {
		return side, err
	}
	for _, setting := range s.options {
		if err := t.applyFromPlan(setting); err != nil {
			return side, err
		}
	}
	side.Target = new(t.Under(dir))
	return side, t.check()
}

// under resolves a relative path against dir. A Windows path counts as
// absolute everywhere, since a plan for WSL may be read from inside it.
func under(dir, path string) string {
	path = expandHome(path)
	if path == "" || filepath.IsAbs(path) || len(path) > 1 && path[1] == ':' {
		return path
	}
	return filepath.Join(dir, path)
}
