package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/osdelta/osdelta/internal/record"
)

// TestReleasedRecordsOpenWhole fails if a field of a released format is renamed or dropped.
func TestReleasedRecordsOpenWhole(t *testing.T) {
	paths, _ := filepath.Glob("testdata/records/*.jsonl")
	if len(paths) < record.Version {
		t.Fatalf("%d fixtures for %d formats", len(paths), record.Version)
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		strict := json.NewDecoder(bytes.NewReader(data))
		for strict.DisallowUnknownFields(); strict.More(); {
			if err := strict.Decode(new(record.Event)); err != nil {
				t.Fatalf("%s: %v", path, err)
			}
		}
		recordings, err := record.Read(bytes.NewReader(data))
		if err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		if got, want := len(recordings[0].Events()), bytes.Count(data, []byte("\n")); got != want {
			t.Errorf("%s: %d events from %d lines", path, got, want)
		}
	}
}
