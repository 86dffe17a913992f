package facts

import (
	"slices"
	"strings"
)

// A mount is one line of /proc/self/mountinfo.
type mount struct {
	id, parent string
	// root is the directory of the file system that shows at point.
	root, point string
	kind        string
	options     string
}

func parseMounts(mountinfo string) []mount {
	unescape := strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`)
	var mounts []mount
	for line := range strings.Lines(mountinfo) {
		before, after, _ := strings.Cut(line, " - ")
		place, system := strings.Fields(before), strings.Fields(after)
		if len(place) < 5 || len(system) < 2 {
			continue
		}
		mounts = append(mounts, mount{
			id: place[0], parent: place[1], root: unescape.Replace(place[3]), point: unescape.Replace(place[4]),
			kind: system[0], options: strings.Join(system[1:], ","),
		})
	}
	return mounts
}

// within returns the rest of name below dir, if it is dir or lies under it.
func within(name, dir string) (string, bool) {
	rest, ok := strings.CutPrefix(name, strings.TrimSuffix(dir, "/"))
	return rest, ok && (rest == "" || rest[0] == '/')
}

// filesystemOf names the file system that holds dir. It walks down the mount
// tree, because the longest mount point may be hidden under a later mount.
func filesystemOf(mounts []mount, dir string) string {
	mounts = slices.DeleteFunc(slices.Clone(mounts), func(m mount) bool {
		_, ok := within(dir, m.point)
		return !ok
	})
	if dir == "" || len(mounts) == 0 {
		return ""
	}
	slices.SortStableFunc(mounts, func(a, b mount) int { return len(a.point) - len(b.point) })
	top := mounts[0]
	for range mounts {
		child := slices.IndexFunc(mounts, func(m mount) bool { return m.parent == top.id && m.id != top.id })
		if child < 0 {
			break
		}
		top = mounts[child]
	}
	if top.kind != "drvfs" && strings.Contains(top.options, "drvfs") {
		return top.kind + " (drvfs)"
	}
	return top.kind
}
