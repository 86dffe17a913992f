package input

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/osdelta/osdelta/internal/input/importer"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/text/textfile"
)

// Read reads a record or another tool's output, recognised by its content.
func Read(path string) ([]*record.Recording, error) {
	recordings, _, err := read(path, nil)
	return recordings, err
}

// read gives recordings without an id one that follows from their file, so that
// a file that is given twice counts once. earlier holds the files read so far.
// metrics, if any, are the figures to find in another tool's output.
func read(path string, earlier []source, metrics ...record.OutputMetric) ([]*record.Recording, source, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, source{}, err
	}
	recordings, err := parse(text, metrics...)
	if err != nil {
		return nil, source{}, fmt.Errorf("%s: %w", path, err)
	}
	file := newSource(path, text)
	file.hasIDs = recordings[0].Header.ID != ""
	if i := slices.IndexFunc(earlier, file.sameFile); i >= 0 {
		file.path = earlier[i].path
	}
	absolute, _ := filepath.Abs(file.path)
	fileID := fmt.Sprintf("file-%08x", crc32.ChecksumIEEE([]byte(absolute)))
	for i, rec := range recordings {
		id := fileID
		if i > 0 {
			id += "-" + strconv.Itoa(i+1)
		}
		rec.Header.ID = cmp.Or(rec.Header.ID, id)
	}
	return recordings, file, nil
}

func parse(text []byte, metrics ...record.OutputMetric) ([]*record.Recording, error) {
	// Records are saved again and joined as logs are, and pick up the same noise.
	if clean := importer.WithoutNoise(text); record.Is(clean) {
		return parseRecord(clean)
	}
	if record.IsAuto(metrics) {
		metrics = nil // the figures of well-known programs are read unasked
	}
	rec, err := importer.Import(text, metrics...)
	if err != nil {
		return nil, err
	}
	return []*record.Recording{rec}, nil
}

func parseRecord(text []byte) ([]*record.Recording, error) {
	// Events that were appended in another encoding would pass for a torn last line.
	if err := importer.CheckOneEncoding(text); err != nil {
		return nil, err
	}
	recordings, err := record.Read(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	if len(record.SideNames(recordings)) == 0 {
		return nil, errors.New("the record ends before its first side: run the command that made it again")
	}
	for _, rec := range recordings {
		for i, side := range rec.Sides {
			// Suggested commands take a target as an argument, where this would be a flag.
			if strings.HasPrefix(side.Target, "-") {
				rec.Sides[i].Target = ""
			}
		}
	}
	return recordings, nil
}
