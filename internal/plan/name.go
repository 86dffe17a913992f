package plan

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// longestName keeps made-up names fit for a table's heading.
const longestName = 24

// nameSides names each unnamed side after what sets it apart.
func nameSides(sides []Side, private func(string) bool) {
	wishes := make([]string, len(sides))
	taken := map[string]bool{}
	for i, s := range sides {
		switch {
		case s.Named:
			wishes[i], taken[s.Name] = s.Name, true
		case s.Target == nil:
			wishes[i] = fileName(s.Files[0], sides)
		default:
			wishes[i] = distinction(*s.Target, sides)
			if wishes[i] == "" || len(wishes[i]) > longestName || private(wishes[i]) {
				wishes[i] = string(s.Target.Kind)
			}
		}
	}
	for i, wish := range wishes {
		if sides[i].Named {
			continue
		}
		name := wish
		shared := slices.Contains(wishes[:i], wish) || slices.Contains(wishes[i+1:], wish)
		for n := 1; taken[name] || shared && name == wish; n++ {
			name = wish + "-" + strconv.Itoa(n)
		}
		sides[i].Name, taken[name] = name, true
	}
}

// fileName is a file's name without its ending, or its directory's name where
// another side's file has the same name.
func fileName(path string, sides []Side) string {
	base, dir := filepath.Base(path), filepath.Base(filepath.Dir(path))
	for _, s := range sides {
		if len(s.Files) > 0 && filepath.Base(s.Files[0]) == base && filepath.Base(filepath.Dir(s.Files[0])) != dir && dir != "." {
			return dir
		}
	}
	if ext := filepath.Ext(base); ext != base && strings.ContainsAny(ext, letters) {
		return strings.TrimSuffix(base, ext)
	}
	return base
}

// distinction lists the target's settings that some side of its kind lacks.
// Hosts and command prefixes are left out, because names go into records.
func distinction(t Target, sides []Side) string {
	if t.Kind == SSH || t.Kind == Exec {
		return ""
	}
	var own []string
	for _, s := range t.settings() {
		lackedBy := func(other Side) bool {
			return other.Target != nil && other.Target.Kind == t.Kind && !slices.Contains(other.Target.settings(), s)
		}
		if !slices.ContainsFunc(sides, lackedBy) {
			continue
		}
		switch s.Key {
		case "kernel", "rootfs", "config":
			own = append(own, baseName(s.Value))
		case "append", "env", "distro":
			own = append(own, s.Value)
		case "modules":
		default:
			own = append(own, s.String())
		}
	}
	return strings.Join(own, ",")
}
