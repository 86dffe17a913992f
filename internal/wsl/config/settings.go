package config

import (
	"strings"
)

// Limits are the host's resources, to which WSL clamps, and WSL's version. Zero means unknown.
type Limits struct {
	Memory     int64
	Processors int
	WSL        string
}

const (
	mebibyte = 1 << 20
	gibibyte = 1 << 30

	// MinMemory is the least that WSL gives its virtual machine.
	MinMemory = 256 * mebibyte
	// memoryStep is what WSL rounds the memory down to a multiple of.
	memoryStep = 2 * mebibyte
)

// Settings are the values that WSL takes from a file, in the file's order.
type Settings []Setting

// Get returns a key's setting, or the zero Setting if the default applies.
func (s Settings) Get(key string) (Setting, bool) {
	for _, setting := range s {
		if strings.EqualFold(setting.Key, key) {
			return setting, true
		}
	}
	return Setting{}, false
}

// Text returns a key's text, or "" if the default applies.
func (s Settings) Text(key string) string {
	setting, _ := s.Get(key)
	return setting.Text
}

// Number returns a key's number, or 0 if the default applies.
func (s Settings) Number(key string) int64 {
	setting, _ := s.Get(key)
	return setting.Number
}

// DefaultSwap returns the swap that WSL gives a machine with so much memory: a
// quarter of it, rounded up to whole GiB.
func DefaultSwap(memory int64) int64 {
	wholeGiB := (memory/4 + gibibyte - 1) / gibibyte
	return wholeGiB * gibibyte
}

// Settings returns what WSL really takes from the file. A key whose value asks
// for the default, as memory=0 does, is left out.
func (f *File) Settings(limits Limits) Settings {
	var settings Settings
	for _, e := range f.entries {
		k, known := lookup(e.fullName())
		if !known || k.isTooNewFor(limits) || f.firstEntry(k).start != e.start {
			continue
		}
		written, valid := k.read(e.value)
		if !valid {
			continue
		}
		written.Line = e.line
		if used, ok := written.clamp(limits); ok {
			settings = append(settings, used)
		}
	}
	return settings
}

// firstEntry returns the entry that decides a key, valid or not, or nil.
func (f *File) firstEntry(k key) *entry {
	for i, e := range f.entries {
		if other, _ := lookup(e.fullName()); other == k {
			return &f.entries[i]
		}
	}
	return nil
}

// clamp returns the value that WSL uses in place of s. ok is false if s asks for
// the default.
func (s Setting) clamp(limits Limits) (used Setting, ok bool) {
	switch s.Key {
	case Memory:
		if s.Number == 0 {
			return s, false
		}
		s.Number = max(s.Number, MinMemory)
		if limits.Memory > 0 {
			s.Number = min(s.Number, limits.Memory)
		}
		s.Number -= s.Number % memoryStep
	case Processors:
		if limits.Processors > 0 {
			s.Number = min(s.Number, int64(limits.Processors))
		}
		return s, s.Number > 0
	case virtio9p:
		s.Number = 0
	}
	return s, s.String() != ""
}
