// Package input turns the files among a comparison's sides into recordings,
// and works out how to measure the same again.
package input

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/input/importer"
	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/record"
)

// A Set is the saved part of a comparison.
type Set struct {
	// Recordings have their sides named as in the comparison.
	Recordings []*record.Recording
	// Order names all sides, the live ones too.
	Order []string
}

// Load reads the files among sides. A file of one side becomes that side. A
// file of several, such as a saved comparison, brings them all in.
//
// commands are those about to be measured. An imported result of `time` that
// does not name its command may take the name of one of them.
// metrics, if any, are the figures to find in other tools' files.
func Load(sides []plan.Side, metrics []record.OutputMetric, commands ...record.Spec) (Set, error) {
	l := loader{metrics: metrics, alone: len(sides) == 1, taken: map[string]bool{}, listed: map[string]bool{}}
	for _, side := range sides {
		l.taken[side.Group()] = true
	}
	files, err := l.readAll(sides)
	if err != nil {
		return l.set, err
	}
	if haveSameSides(files) {
		for _, file := range slices.Concat(files...) {
			importer.SidesAsBenches(file[0])
		}
	}
	for i, side := range sides {
		if err := l.addSide(side, files[i]); err != nil {
			return l.set, err
		}
	}
	live := &record.Recording{}
	for _, command := range commands {
		live.Benches = append(live.Benches, record.Bench{ID: command.Name, Spec: command})
	}
	all := append(slices.Clone(l.set.Recordings), live)
	importer.MatchCommands(all...)
	return l.set, nil
}

// A loader builds a Set, side by side.
type loader struct {
	set     Set
	metrics []record.OutputMetric
	// alone says that only one side was given, so its files are the whole comparison.
	alone bool
	// taken holds the names that a side from inside a file must avoid.
	taken map[string]bool
	// listed holds the names in set.Order.
	listed map[string]bool
	// files holds those read so far.
	files []source
}

// A file is the recordings in one.
type file []*record.Recording

// readAll returns the files of each side.
func (l *loader) readAll(sides []plan.Side) ([][]file, error) {
	all := make([][]file, len(sides))
	for i, side := range sides {
		var pool []source
		for _, path := range side.Files {
			recordings, from, err := read(path, l.files, l.metrics...)
			if err != nil {
				return nil, err
			}
			warnOfCopy(from, pool, recordings[0])
			pool, l.files, all[i] = append(pool, from), append(l.files, from), append(all[i], recordings)
		}
	}
	return all, nil
}

// haveSameSides reports whether two or more sides are all logs that show the same few sides within themselves.
func haveSameSides(sides [][]file) bool {
	files := slices.Concat(sides...)
	if len(sides) < 2 || slices.ContainsFunc(sides, func(files []file) bool { return len(files) == 0 }) {
		return false
	}
	first := record.SideNames(files[0])
	return len(first) > 1 && !slices.ContainsFunc(files, func(f file) bool {
		isLog := len(f) == 1 && f[0].Header.Instrument != "" && f[0].Header.Instrument != importer.Export
		return !isLog || !slices.Equal(record.SideNames(f), first)
	})
}

func (l *loader) addSide(side plan.Side, files []file) (err error) {
	if side.Target != nil {
		l.list(side.Group())
	}
	// newNames maps a side's name in a file to its name in the comparison. The
	// files of one side share it, so that their sides of equal names are pooled.
	newNames := map[string]string{}
	for i, path := range side.Files {
		recordings := files[i]
		if recordings, err = l.asSides(path, recordings); err != nil {
			return err
		}
		namesInFile := record.SideNames(recordings)
		for _, name := range namesInFile {
			keepsOwnName := l.alone && !side.Named && len(side.Files) == 1 && name != ""
			switch {
			case len(namesInFile) == 1 && !keepsOwnName:
				newNames[name] = side.Name
			case newNames[name] == "":
				newNames[name] = l.claimName(name, side)
			}
			l.list(newNames[name])
		}
		for _, rec := range recordings {
			rec.RenameSides(func(name string) string { return newNames[name] })
		}
		l.set.Recordings = append(l.set.Recordings, recordings...)
	}
	return nil
}

// asSides fits a file's recordings for a comparison. Where it stands alone, its imported commands become sides.
func (l *loader) asSides(path string, recordings []*record.Recording) ([]*record.Recording, error) {
	if l.alone {
		if split, ok := importer.CommandsAsSides(recordings[0]); ok {
			recordings[0] = split
		}
		return recordings, nil
	}
	last := recordings[len(recordings)-1]
	if last.Header.Bisect {
		return nil, fmt.Errorf("%s is a bisect run, which cannot be a side: show it with `osdelta report`", path)
	}
	if last.Header.Explain && len(record.SideNames(recordings)) > 1 {
		return nil, fmt.Errorf("%s is an explain run, which cannot be a side: show it with `osdelta report`", path)
	}
	return recordings, nil
}

// list adds a name to the order of sides, unless it is there.
func (l *loader) list(name string) {
	if !l.listed[name] {
		l.listed[name] = true
		l.set.Order = append(l.set.Order, name)
	}
}

// claimName returns the comparison's name for a side inside a file: its own
// where that is unambiguous, and otherwise FILE/NAME, numbered if need be.
func (l *loader) claimName(name string, file plan.Side) string {
	if l.alone {
		return name
	}
	if file.Named || l.taken[name] {
		name = file.Name + "/" + name
	}
	free := name
	for n := 2; l.taken[free]; n++ {
		free = name + "-" + strconv.Itoa(n)
	}
	l.taken[free] = true
	return free
}

// MatchCommands gives one name to each command in recordings that were loaded apart.
func (s Set) MatchCommands() { importer.MatchCommands(s.Recordings...) }

// Keep drops every benchmark that is not wanted.
func (s Set) Keep(wanted func(record.Spec) bool) {
	for _, rec := range s.Recordings {
		rec.KeepBenches(wanted)
	}
}

// Names lists the benchmarks that the files hold.
func (s Set) Names() (names []string) {
	for _, rec := range s.Recordings {
		for _, b := range rec.Benches {
			names = append(names, b.Spec.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Holds reports whether some file has a benchmark of this identity.
func (s Set) Holds(identity string) bool {
	for _, rec := range s.Recordings {
		for _, b := range rec.Benches {
			if bench.Identity(b.Spec) == identity {
				return true
			}
		}
	}
	return false
}
