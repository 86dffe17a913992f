package msi

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A Package is what an installer holds.
type Package struct {
	// Platform is x64, Arm64 or Intel.
	Platform string

	path  string
	files map[string]file
}

// A file is a row of the installer's File table.
type file struct {
	// key is its name within the cabinet.
	key  string
	size int64
	// cabinet names the stream that holds it. It is empty for a file that lies beside the installer.
	cabinet string
}

// Has reports whether the package installs a file of this name, in whatever directory.
func (p *Package) Has(name string) bool {
	_, found := p.files[name]
	return found
}

// Open reads an installer's list of files. It keeps nothing open.
func Open(path string) (*Package, error) {
	p := &Package{path: path, files: map[string]file{}}
	if err := withDatabase(path, p.read); err != nil {
		return nil, fmt.Errorf("it is not a whole Windows installer (%w)", err)
	}
	return p, nil
}

func (p *Package) read(db database) error {
	p.Platform, _, _ = strings.Cut(db.template(), ";")

	// Each cabinet holds the files up to a sequence number. A # marks one that is a stream of the installer.
	type cabinet struct {
		last   int
		stream string
	}
	var cabinets []cabinet
	err := db.each("SELECT `LastSequence`, `Cabinet` FROM `Media` ORDER BY `LastSequence`", func(r row) error {
		c := cabinet{last: r.number(1)}
		if stream, embedded := strings.CutPrefix(r.text(2), "#"); embedded {
			c.stream = stream
		}
		cabinets = append(cabinets, c)
		return nil
	})
	if err != nil {
		return err
	}
	return db.each("SELECT `File`, `FileName`, `FileSize`, `Sequence` FROM `File`", func(r row) error {
		names := strings.Split(r.text(2), "|") // SHORT|LONG, or one name for both
		for _, c := range cabinets {
			if r.number(4) <= c.last {
				p.files[names[len(names)-1]] = file{key: r.text(1), size: int64(r.number(3)), cabinet: c.stream}
				break
			}
		}
		return nil
	})
}

// Extract writes the named file into dir, which also holds its cabinet meanwhile.
func (p *Package) Extract(name, dir string) error {
	wanted := p.files[name]
	if wanted.cabinet == "" {
		return fmt.Errorf("%s is not packed in the installer: use the one from the release's page", name)
	}
	cabinet, to := filepath.Join(dir, "packed.cab"), filepath.Join(dir, name)
	defer os.Remove(cabinet)
	err := withDatabase(p.path, func(db database) error { return db.saveStream(wanted.cabinet, cabinet) })
	if err == nil {
		err = unpack(cabinet, wanted.key, to)
	}
	if info, statErr := os.Stat(to); err == nil && (statErr != nil || info.Size() != wanted.size) {
		err = errors.New("it is missing or cut short")
	}
	if err != nil {
		return fmt.Errorf("cannot unpack %s (%w): check the free space in %s, and the download's hash", name, err, dir)
	}
	return nil
}
