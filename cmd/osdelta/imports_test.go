package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// acrossToWindows is what the wsl target needs of the agent to measure from Windows.
const acrossToWindows = "agent/measure agent/peer agent/reference"

// allowedImports lists, for each package under internal/, the others that it may
// import. A name with a final slash stands for that package and all beneath it.
// Any package may import text/. Tests and the packages that only serve them are free.
var allowedImports = map[string]string{
	"cli": "job/ plan bench record facts/ report report/analysis report/render stats doctor",
	"job": "job/state plan bench record facts/ input experiment/ target/ agent/wire " +
		"report report/analysis report/advice stats wsl/exe wsl/host",
	"job/state":           "plan record",
	"plan":                "bench record facts facts/cpulist stats",
	"experiment":          "experiment/schedule plan bench record facts/ target agent/wire",
	"experiment/schedule": "plan bench record facts stats",
	"experiment/explain":  "experiment/schedule plan bench record facts facts/kconfig stats",
	"experiment/bisect":   "experiment/schedule plan bench record stats",
	"target/":             "target/ plan bench record facts/ wsl/ agent/wire agent/guest " + acrossToWindows,
	"wsl/":                "wsl/ record facts/",
	"agent/":              "agent/ bench record facts/ stats",
	"bench":               "record stats",
	"facts/":              "facts/",
	"record":              "facts stats",
	"input/":              "input/importer plan bench record facts/",
	"stats":               "",
	"report":              "bench record facts stats",
	"report/analysis":     "report bench record facts stats",
	"report/advice":       "report bench record facts stats",
	"report/render":       "report bench record facts stats",
	"doctor":              "wsl/ facts/",
	"text/":               "",
}

func matches(pattern, pkg string) bool {
	return pattern == pkg || strings.HasSuffix(pattern, "/") && strings.HasPrefix(pkg+"/", pattern)
}

// TestImports keeps data flowing one way, as docs/architecture.md draws it.
func TestImports(t *testing.T) {
	const prefix = "github.com/osdelta/osdelta/internal/"
	for _, goos := range []string{"linux", "windows"} {
		list := exec.Command("go", "list", "-deps", "-f", `{{.ImportPath}} {{join .Imports " "}}`, ".")
		list.Env = append(list.Environ(), "GOOS="+goos)
		out, err := list.Output()
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(out)) {
			if !strings.HasPrefix(line, prefix) {
				continue
			}
			var own []string
			for path := range strings.FieldsSeq(line) {
				if name, ok := strings.CutPrefix(path, prefix); ok {
					own = append(own, name)
				}
			}
			checkImports(t, own[0], own[1:])
		}
	}
}

func checkImports(t *testing.T, pkg string, imports []string) {
	t.Helper()
	var allowed []string
	for pattern, list := range allowedImports {
		if matches(pattern, pkg) {
			allowed = append(strings.Fields(list), "text/")
		}
	}
	if allowed == nil {
		t.Errorf("%s is not listed in allowedImports", pkg)
	}
	for _, imported := range imports {
		if !slices.ContainsFunc(allowed, func(pattern string) bool { return matches(pattern, imported) }) {
			t.Errorf("%s may not import %s", pkg, imported)
		}
	}
}
