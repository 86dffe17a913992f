package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	// Workers are started under the name osdelta, so they too arrive at main.
	testscript.Main(m, map[string]func(){"osdelta": main})
}

// TestScripts runs the command line as users do. No script depends on how fast anything is.
func TestScripts(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the scripts measure this machine, which must run Linux")
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("XDG_STATE_HOME", filepath.Join(env.WorkDir, "state"))
			here, err := os.Getwd()
			env.Setenv("RECORDS", filepath.Join(here, "testdata/records"))
			env.Setenv("LOGS", filepath.Join(here, "../../internal/input/importer/testdata/logs"))
			return err
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": status, "paste": paste, "empty": empty},
	})
}

// status N ARGS... runs osdelta and expects that exit status.
func status(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	var exit *exec.ExitError
	if err := ts.Exec("osdelta", args[1:]...); errors.As(err, &exit) {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

// empty DIR expects a directory with nothing in it.
func empty(ts *testscript.TestScript, _ bool, args []string) {
	if entries, err := os.ReadDir(ts.MkAbs(args[0])); err != nil || len(entries) > 0 {
		ts.Fatalf("%s holds %v (%v)", args[0], entries, err)
	}
}

// paste FILE has a shell run the last osdelta command that stands indented in the file.
func paste(ts *testscript.TestScript, _ bool, args []string) {
	commands := regexp.MustCompile(`(?m)^  osdelta .*$`).FindAllString(ts.ReadFile(args[0]), -1)
	if len(commands) == 0 {
		ts.Fatalf("%s offers no command", args[0])
	}
	// A few rounds show that it works. The later flag wins.
	ts.Check(ts.Exec("sh", "-c", commands[len(commands)-1]+" --rounds 3"))
}
