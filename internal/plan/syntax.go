package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/osdelta/osdelta/internal/text/suggest"
)

func kinds() []Kind { return []Kind{Local, SSH, Exec, QEMU, WSL, K8s} }

func kindNames() (names []string) {
	for _, k := range kinds() {
		names = append(names, string(k))
	}
	return names
}

func namesKind(arg string) bool {
	head, _, _ := strings.Cut(arg, ":")
	return slices.Contains(kindNames(), head)
}

// ParseTarget reads KIND[:SUBJECT][,OPTIONS].
func ParseTarget(arg string) (Target, error) {
	t, err := parseIncomplete(arg)
	if err == nil {
		err = t.check()
	}
	if err != nil {
		return t, fmt.Errorf("%s: %w", arg, err)
	}
	return t, nil
}

// parseIncomplete allows a target that a plan file's keys will add to.
func parseIncomplete(arg string) (t Target, err error) {
	head, rest, _ := strings.Cut(arg, ":")
	t.Kind = Kind(head)
	if !namesKind(arg) {
		return t, fmt.Errorf("unknown target %q: %s", head, suggest.Hint(head, kindNames()))
	}
	if t.Kind == Exec {
		if t.Prefix, err = shellquote.Split(rest); err != nil {
			return t, fmt.Errorf("cannot split the command into words: %w", err)
		}
		return t, nil
	}
	settings, err := t.split(rest)
	if err != nil {
		return t, err
	}
	for _, s := range settings {
		if err := t.apply(s); err != nil {
			return t, err
		}
	}
	return t, nil
}

// subjectKey is the option that a target's leading word stands for.
func (t Target) subjectKey() string {
	return map[Kind]string{SSH: "host", QEMU: "kernel", WSL: "distro"}[t.Kind]
}

func (t Target) keys() (keys []string) {
	for _, o := range options() {
		if slices.Contains(o.kinds, t.Kind) && !o.planOnly {
			keys = append(keys, o.key)
		}
	}
	return keys
}

// split cuts text at each comma that a key follows. Where a value may hold
// commas itself, only a known key or a slip of one counts.
func (t Target) split(text string) ([]Setting, error) {
	if text == "" {
		return nil, nil
	}
	var settings []Setting
	for i, piece := range strings.Split(text, ",") {
		key, value, isOption := strings.Cut(strings.TrimLeft(piece, " "), "=")
		isOption = isOption && key != "" && strings.Trim(key, letters+"_-") == ""
		if isOption && i > 0 {
			if previous, _ := lookupOption(settings[len(settings)-1].Key); previous.commas {
				_, known := lookupOption(key)
				_, distance := suggest.Nearest(key, t.keys())
				isOption = known || distance <= 1 || distance == 2 && len(key) >= 6
			}
		}
		switch {
		case isOption:
			settings = append(settings, Setting{key, value})
		case i > 0:
			settings[len(settings)-1].Value += "," + piece
		case t.subjectKey() != "":
			settings = append(settings, Setting{t.subjectKey(), piece})
		default:
			return nil, fmt.Errorf("%q is not KEY=VALUE: %s takes %s=", piece, t.Kind, strings.Join(t.keys(), "=, "))
		}
	}
	return settings, nil
}

func (t *Target) apply(s Setting) error {
	if t.Kind == SSH && s.Key == "host" {
		t.Host = s.Value
		return nil
	}
	o, known := lookupOption(s.Key)
	switch {
	case !known || !slices.Contains(o.kinds, t.Kind):
		return fmt.Errorf("%s has no option %q: %s It takes %s=",
			t.Kind, s.Key, suggest.Hint(s.Key, t.keys()), strings.Join(t.keys(), "=, "))
	case s.Value == "" && s.Key == t.subjectKey():
		return nil
	case s.Value == "":
		return fmt.Errorf("%s= has no value: give it one, or leave it out", s.Key)
	case o.items == nil && len(o.get(*t)) > 0:
		return fmt.Errorf("%s= is given twice: keep one", s.Key)
	}
	err := o.set(t, s.Value)
	if errors.Is(err, errNotKeyValue) {
		err = fmt.Errorf("write it as %s=KEY=VALUE", s.Key)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", s, err)
	}
	return nil
}

// applyFromPlan also takes the options that the command line does not.
func (t *Target) applyFromPlan(s Setting) error {
	for _, o := range options() {
		if o.key == s.Key && o.planOnly {
			return o.set(t, s.Value)
		}
	}
	return t.apply(s)
}

func (t Target) check() error {
	switch {
	case t.Kind == SSH && t.Host == "":
		return errors.New("no host: write ssh:[USER@]HOST")
	case t.Kind == Exec && len(t.Prefix) == 0:
		return errors.New("no command: write a prefix such as 'exec:docker exec -i web'")
	case t.Kind == QEMU && t.Kernel == "":
		return errors.New("no kernel: write qemu:PATH/vmlinuz")
	case t.Distro != "" && t.RootFS != "":
		return errors.New("rootfs= makes a scratch distro, so leave out the distro's name")
	}
	return nil
}

// settings returns the options that are set, and that the command line takes.
func (t Target) settings() (settings []Setting) {
	for _, o := range options() {
		for _, value := range o.get(t) {
			if !o.planOnly {
				settings = append(settings, Setting{o.key, value})
			}
		}
	}
	return settings
}

// String spells the target as a SIDE argument. It leaves out what only a plan
// file can give: Setup, and the options of an exec target.
func (t Target) String() string {
	if t.Kind == Exec {
		return "exec:" + shellquote.Join(t.Prefix...)
	}
	var pieces []string
	if t.Host != "" {
		pieces = append(pieces, t.Host)
	}
	for _, s := range t.settings() {
		if s.Key == t.subjectKey() && !strings.Contains(s.Value, "=") {
			pieces = append(pieces, s.Value)
		} else {
			pieces = append(pieces, s.String())
		}
	}
	if t.Kind == Local && len(pieces) == 0 {
		return string(Local)
	}
	return string(t.Kind) + ":" + strings.Join(pieces, ",")
}
