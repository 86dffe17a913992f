package config

import (
	"slices"
)

// A Mistake is a line that does not do what it seems to.
type Mistake struct {
	// Code is stable, for scripts.
	Code string
	Line int
	// Effect says what WSL really does.
	Effect string
	// Fix says what to write instead.
	Fix string
	// Serious is set if a setting is lost or damaged, or WSL cannot start.
	Serious bool
	// Silent is set if WSL's parser prints no warning for it.
	Silent bool
}

// The codes of mistakes that other packages act on.
const (
	CodeClamped    = "clamped"
	CodeTooNew     = "too-new"
	CodeUnknownKey = "unknown-key"
)

// Check returns the file's mistakes in the order of their lines.
func (f *File) Check(limits Limits) []Mistake {
	if f.text.encoding == unreadableUTF16 {
		return []Mistake{{
			Code:    "encoding",
			Line:    1,
			Effect:  "The file is UTF-16 of a kind that WSL cannot read, so no setting in it applies.",
			Fix:     "Save it as UTF-8.",
			Serious: true,
		}}
	}
	var mistakes []Mistake
	for _, dropped := range f.syntaxErrors {
		mistakes = append(mistakes, dropped.mistake())
	}
	for _, e := range f.entries {
		if mistake := f.checkEntry(e, limits); mistake.Code != "" {
			mistake.Line = e.line
			mistakes = append(mistakes, mistake)
		}
	}
	settings := f.Settings(limits)
	if modules, ok := settings.Get(KernelModules); ok && settings.Text(Kernel) == "" {
		mistakes = append(mistakes, Mistake{
			Code:    "modules-without-kernel",
			Line:    modules.Line,
			Effect:  "kernelModules is set and kernel is not, so WSL refuses to start.",
			Fix:     "Set kernel too, or remove this line.",
			Serious: true,
			Silent:  true,
		})
	}
	if forwarding, ok := settings.Get(Forwarding); ok && settings.Text(NetworkingMode) == "mirrored" {
		mistakes = append(mistakes, Mistake{
			Code:   "no-effect",
			Line:   forwarding.Line,
			Effect: "localhostForwarding does nothing in mirrored mode, where Windows and Linux share localhost.",
			Fix:    "Remove the line.",
			Silent: true,
		})
	}
	if f.text.truncated {
		mistakes = append(mistakes, Mistake{
			Code:    "end-of-file",
			Line:    f.text.chars[f.text.eofIndex()].line,
			Effect:  "WSL stops reading at the Ctrl-Z character on this line.",
			Fix:     "Delete that character.",
			Serious: true,
			Silent:  true,
		})
	}
	slices.SortStableFunc(mistakes, func(a, b Mistake) int { return a.Line - b.Line })
	return mistakes
}

// checkEntry returns the zero Mistake for a good entry. It leaves Line unset.
func (f *File) checkEntry(e entry, limits Limits) Mistake {
	k, known := lookup(e.fullName())
	if !known {
		return unknownKey(e)
	}
	if k.isTooNewFor(limits) {
		return tooNewKey(k, limits)
	}
	if first := f.firstEntry(k); first.start != e.start {
		return duplicateKey(k, *first, e)
	}
	setting, ok := k.read(e.value)
	if !ok {
		return invalidValue(k, e)
	}
	mistake := misreadValue(setting, f.text.slice(e.start, e.end), limits)
	mistake.Silent = true
	return mistake
}
