package plan

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/text/suggest"
)

// A Side is one environment of a comparison: saved files or a live target.
type Side struct {
	Name string `json:"name"`
	// Named says that the user chose the name.
	Named  bool     `json:"named,omitempty"`
	Files  []string `json:"files,omitempty"`
	Target *Target  `json:"target,omitempty"`
	record.Member
	// Template is the target as it was given to a sweep.
	Template string `json:"template,omitempty"`
	// Recipe is set if --build makes the side.
	Recipe *Recipe `json:"recipe,omitempty"`
}

// Group names the side of the comparison that s is, or belongs to.
func (s Side) Group() string { return cmp.Or(s.Of, s.Name) }

// Rename gives another name to the side that s is, or belongs to.
func (s *Side) Rename(group string) {
	s.Name = group + strings.TrimPrefix(s.Name, s.Group())
	if s.Of != "" {
		s.Of = group
	}
}

// Groups names the sides of the comparison, in order.
func Groups(sides []Side) (names []string) {
	for _, s := range sides {
		if !slices.Contains(names, s.Group()) {
			names = append(names, s.Group())
		}
	}
	return names
}

// IsFleet reports whether some side has several hosts.
func IsFleet(sides []Side) bool {
	return slices.ContainsFunc(sides, func(s Side) bool { return s.Host > 0 })
}

// ParseSides reads SIDE arguments. Files given one name are pooled, targets given one name
// are that side's hosts, and unnamed sides get distinct names. private reports text that a name must not reveal.
func ParseSides(args []string, private func(string) bool, sweeps ...Sweep) ([]Side, error) {
	return Sweeps(sweeps).sides(args, private, func(fill func(string) string) ([]Side, error) {
		var sides []Side
		for _, arg := range args {
			side, err := ParseSide(fill(arg))
			if err != nil {
				return nil, err
			}
			side.Template = arg
			if side.Named {
				_, side.Template, _ = strings.Cut(arg, "=")
			}
			sides = append(sides, side)
		}
		return arrange(sides, private)
	})
}

// ParseSide reads one SIDE argument. An existing file wins over a target.
func ParseSide(arg string) (Side, error) {
	var side Side
	if name, rest, ok := cutName(arg); ok && !isFile(arg) {
		side = Side{Name: name, Named: true}
		arg = rest
	}
	if path := expandHome(arg); isFile(path) {
		side.Files = []string{path}
		return side, nil
	}
	if !namesKind(arg) {
		return side, notASide(arg)
	}
	t, err := ParseTarget(arg)
	side.Target = &t
	return side, err
}

// cutName splits NAME=REST.
func cutName(arg string) (name, rest string, ok bool) {
	name, rest, ok = strings.Cut(arg, "=")
	return name, rest, ok && name != "" && strings.Trim(name, letters+digits+"_.-") == ""
}

const (
	letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	digits  = "0123456789"
)

// isFile is also true for a pipe, as from <(perf bench ...).
func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

func notASide(arg string) error {
	info, err := os.Stat(arg)
	if err == nil && info.IsDir() {
		return fmt.Errorf("%s is a directory: name a file in it, or use local:dir=%s to measure there", arg, arg)
	}
	if errors.Is(err, fs.ErrPermission) {
		return err
	}
	head, _, _ := strings.Cut(arg, ":")
	hint := ""
	if _, distance := suggest.Nearest(head, kindNames()); distance <= 2 && len(head) > 2 {
		hint = suggest.Hint(head, kindNames()) + " "
	}
	return fmt.Errorf("%q is no file and no target: %sA side is a saved file, local, ssh:HOST, exec:COMMAND, "+
		"qemu:KERNEL, wsl:DISTRO or k8s:OPTIONS", arg, hint)
}

// arrange pools, names and cross-checks sides.
func arrange(given []Side, private func(string) bool) ([]Side, error) {
	var sides []Side
	for _, s := range given {
		i := slices.IndexFunc(sides, func(have Side) bool { return s.Named && have.Name == s.Name })
		switch {
		case i < 0:
			sides = append(sides, s)
		case s.Target != nil && sides[i].Target != nil:
			sides = append(sides, s)
		case s.Target != nil || sides[i].Target != nil:
			return nil, fmt.Errorf("a file and a target are both named %q, and cannot be one side: rename one", s.Name)
		default:
			sides[i].Files = append(sides[i].Files, s.Files...)
		}
	}
	nameSides(sides, private)
	sides, err := numberHosts(sides)
	if err != nil {
		return nil, err
	}
	// All WSL distros share one virtual machine, so if one side restarts it, all must.
	restartsWSL := func(s Side) bool { return s.Target != nil && s.Target.Kind == WSL && s.Target.Boots() }
	if slices.ContainsFunc(sides, restartsWSL) {
		for _, s := range sides {
			if s.Target != nil && s.Target.Kind == WSL {
				s.Target.Restart = true
			}
		}
	}
	return sides, nil
}

// expandHome does for ~/ what shells leave undone after a prefix such as old=.
func expandHome(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return home + "/" + rest
		}
	}
	return path
}

// FileSide is the unnamed side that one file makes.
func FileSide(path string) Side { return Side{Name: fileName(path, nil), Files: []string{path}} }
