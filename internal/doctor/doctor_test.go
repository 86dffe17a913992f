package doctor

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/testrig"
	"github.com/osdelta/osdelta/internal/text/term"
	"github.com/osdelta/osdelta/internal/wsl/config"
	"github.com/osdelta/osdelta/internal/wsl/exe"
	"github.com/osdelta/osdelta/internal/wsl/host"
)

func configWith(lines string) *config.File { return config.Parse([]byte("[wsl2]\n" + lines)) }

func versions(wsl, kernel string) host.Windows {
	return host.Windows{Versions: exe.Versions{WSL: wsl, Kernel: kernel}}
}

func TestChecks(t *testing.T) {
	const pinned = "processors=2\nmemory=4GB\n"
	newWSL := versions("3.0.2.0", "6.18.40.1-1")
	oldWSL := versions("2.6.3.0", "6.6.87.2-1")
	cases := map[string]struct {
		system System
		// want lists the checks that are not ok.
		want []string
	}{
		"the study's new side": {
			system: System{OnWindows: true, Windows: newWSL, Config: configWith(pinned)},
		},
		"its old side, unpinned": {
			system: System{OnWindows: true, Windows: oldWSL, Config: configWith("swap=0")},
			want:   []string{"warn wsl-version", "warn wsl-kernel", "warn processors-pinned", "warn memory-pinned"},
		},
		"an old custom kernel": {
			system: System{
				OnWindows:    true,
				Windows:      newWSL,
				Config:       configWith(pinned + "kernel=k"),
				OwnConfig:    true,
				CustomKernel: "5.15.1",
			},
			want: []string{"warn wsl-kernel"},
		},
		"a missing kernel": {
			system: System{
				OnWindows:    true,
				Windows:      newWSL,
				Config:       configWith(pinned + "kernel=k"),
				MissingFiles: []config.Setting{{Line: 4, Text: "k"}},
			},
			want: []string{"fail wslconfig-missing-file"},
		},
		"forwarding in mirrored mode": {
			system: System{Config: configWith("memory=12GB\nnetworkingMode=mirrored\nlocalhostForwarding=true\n")},
			want:   []string{"warn processors-pinned", "warn wslconfig-no-effect"},
		},
		"forwarding under NAT": {
			system: System{Config: configWith(pinned + "localhostForwarding=true\n")},
		},
		"only comments": {
			system: System{Config: configWith("# memory=4GB\n")},
			want:   []string{"warn processors-pinned", "warn memory-pinned", "warn wslconfig-no-settings"},
		},
		"a key of a later WSL": {
			system: System{
				Windows: host.Windows{Limits: config.Limits{WSL: "2.7.11.0"}},
				Config:  configWith(pinned + "[experimental]\nswiotlb=64MB\n"),
			},
			want: []string{"warn wslconfig-too-new"},
		},
		"no WSL": {
			system: System{OnWindows: true, NoWSL: true},
			want:   []string{"warn wsl-version"},
		},
		"WSL 1, no interop": {
			system: System{Linux: facts.Set{facts.WSLGeneration: "1"}, ConfigError: errors.New("x")},
			want:   []string{"warn wsl-generation", "warn wslconfig"},
		},
		"inside, before a restart": {
			system: System{
				Config:       configWith(pinned),
				OwnConfig:    true,
				Swapped:      true,
				ClockWarning: "7% fast",
				Linux: facts.Set{
					facts.WSLGeneration: "2",
					facts.WSLVersion:    "3.0.2.0",
					facts.KernelRelease: "6.18.40.1-microsoft-standard-WSL2",
					facts.CPUOnline:     "16",
					facts.Filesystem:    "9p (drvfs)",
				},
			},
			want: []string{"warn wslconfig-swapped", "warn wslconfig-not-applied", "warn clock", "warn work-dir"},
		},
		"a quiet server": {
			system: System{
				Load:        Load{CPUs: 64, Busy: 1, HasSteal: true},
				PowerSource: "mains",
				Linux: facts.Set{
					facts.CPUGovernor: "none",
					facts.Clocksource: "tsc",
					facts.Filesystem:  "virtiofs",
				},
			},
		},
		"an unfit laptop": {
			system: System{
				Load:        Load{CPUs: 4, Busy: 1, Steal: 0.1, HasSteal: true},
				PowerSource: "battery",
				Linux:       facts.Set{facts.CPUGovernor: "powersave", facts.Clocksource: "hpet"},
			},
			want: []string{"warn load", "warn steal", "warn battery", "warn governor", "warn clocksource"},
		},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			report := Examine(c.system)
			var got []string
			for _, check := range report.Checks {
				if check.Status != OK {
					got = append(got, fmt.Sprint(check.Status, " ", check.ID))
				}
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			if want := strings.Contains(fmt.Sprint(c.want), "fail"); report.Failed() != want {
				t.Errorf("Failed() = %v", report.Failed())
			}
		})
	}
}

func TestSampleReports(t *testing.T) {
	samples, _ := filepath.Glob("../wsl/config/testdata/*.wslconfig")
	if len(samples) == 0 {
		t.Fatal("no samples")
	}
	var text, data bytes.Buffer
	for _, name := range samples {
		content, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		report := Examine(System{
			OnWindows:  true,
			Windows:    versions("2.6.3.0", "6.6.87.2-1"),
			Config:     config.Parse(content),
			ConfigName: filepath.Base(name),
		})
		if err := report.WriteText(&text, term.Screen{}); err != nil {
			t.Fatal(err)
		}
		if strings.Contains(name, "04-") {
			out := json.NewEncoder(&data)
			out.SetIndent("", "  ")
			if err := out.Encode(report); err != nil {
				t.Fatal(err)
			}
		}
	}
	for line := range strings.Lines(text.String()) {
		if len(line) > 80+len("\n") {
			t.Errorf("wider than 80 columns: %s", line)
		}
	}
	testrig.Golden(t, "testdata/samples.txt", text.Bytes())
	testrig.Golden(t, "testdata/04.json", data.Bytes())
}

func TestUsersTextStaysText(t *testing.T) {
	var text strings.Builder
	report := Examine(System{Config: configWith("kernel=\x1b[2J\\q\n\x1b"), ConfigName: "\x1b]0;x"})
	if err := report.WriteText(&text, term.Screen{}); err != nil {
		t.Fatal(err)
	}
	if strings.Contains(text.String(), "\x1b") {
		t.Errorf("an escape reached the terminal: %q", text.String())
	}
}
