// Package exe calls wsl.exe, with a deadline on every call, and reads what
// it prints in any language and encoding.
package exe

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

// DefaultTimeout bounds a call that starts no virtual machine.
const DefaultTimeout = time.Minute

// Calls that write or delete a whole disk get a multiple of the timeout.
const (
	importTimeoutFactor     = 15
	unregisterTimeoutFactor = 2
)

// A WSL is a wsl.exe that can be called.
type WSL struct {
	Path string
	// Timeout is DefaultTimeout if zero.
	Timeout time.Duration
}

// Find looks for wsl.exe, from Windows or through interop from inside WSL.
func Find() (WSL, error) {
	path, err := SystemProgram("wsl.exe")
	return WSL{Path: path}, err
}

// Env returns what a call adds to its environment. It asks for UTF-8, which from
// Linux takes WSLENV too, and for the warnings that a user may have turned off.
func Env() []string {
	env := []string{"WSL_UTF8=1", "WSL_DISABLE_WARNINGS=0"}
	if throughInterop {
		passedToWindows := strings.TrimPrefix(os.Getenv("WSLENV")+":WSL_UTF8/w", ":")
		env = append(env, "WSLENV="+passedToWindows)
	}
	return env
}

// Versions asks for the versions of WSL and Windows. It starts no virtual machine.
func (w WSL) Versions(ctx context.Context) (Versions, error) {
	out, err := w.call(ctx, "--version")
	// The old wsl.exe built into Windows lacks the flag, and fails with no error
	// code. For that one, ParseVersions has the better message.
	failure, ok := errors.AsType[*Error](err)
	lacksFlag := ok && failure.Code == ""
	if err != nil && !lacksFlag {
		return Versions{}, err
	}
	return ParseVersions(out)
}

// Distros lists every distro, also those being installed or removed.
func (w WSL) Distros(ctx context.Context) ([]Distro, error) {
	// Only the quiet list tells "there are none" from a failure.
	names, err := w.call(ctx, "--list", "--all", "--quiet")
	if err != nil || strings.TrimSpace(names) == "" {
		return nil, err
	}
	table, err := w.call(ctx, "--list", "--all", "--verbose")
	return ParseDistros(table), err
}

// Running returns the names of the distros that are running.
func (w WSL) Running(ctx context.Context) ([]string, error) {
	names, err := w.call(ctx, "--list", "--running", "--quiet")
	return strings.Fields(names), err
}

// Shutdown stops every distro and the virtual machine.
func (w WSL) Shutdown(ctx context.Context) error {
	_, err := w.call(ctx, "--shutdown")
	return err
}

// Import makes a WSL 2 distro from a tar file, with its disk in dir.
func (w WSL) Import(ctx context.Context, name, dir, tar string) error {
	_, err := w.callWithin(ctx, importTimeoutFactor*w.timeout(), "--import", name, dir, tar, "--version", "2")
	return err
}

// Unregister deletes a distro and its disk. wsl.exe does not ask first.
func (w WSL) Unregister(ctx context.Context, name string) error {
	_, err := w.callWithin(ctx, unregisterTimeoutFactor*w.timeout(), "--unregister", name)
	return err
}

// Run runs a short command in a distro, and returns its output.
func (w WSL) Run(ctx context.Context, distro string, argv ...string) (string, error) {
	return w.call(ctx, append(w.Prefix(distro, false)[1:], argv...)...)
}

// Prefix returns the command that runs its further arguments in a distro, with
// no shell between, in the home directory of the default user or of root.
func (w WSL) Prefix(distro string, root bool) []string {
	prefix := []string{w.Path, "--distribution", distro}
	if root {
		prefix = append(prefix, "--user", "root")
	}
	return append(prefix, "--cd", "~", "--exec")
}

func (w WSL) timeout() time.Duration { return cmp.Or(w.Timeout, DefaultTimeout) }

// call runs wsl.exe and returns its decoded standard output.
func (w WSL) call(ctx context.Context, args ...string) (string, error) {
	return w.callWithin(ctx, w.timeout(), args...)
}

func (w WSL) callWithin(ctx context.Context, timeout time.Duration, args ...string) (string, error) {
	name := "wsl.exe " + args[0]
	hung := fmt.Errorf("%s did not answer within %v: WSL has hung; try `wsl --shutdown --force`, or restart Windows",
		name, timeout)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, hung)
	defer cancel()

	var stdout, stderr bytes.Buffer
	cmd := Command(ctx, w.Path, args...)
	cmd.Env = append(os.Environ(), Env()...)
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	err := cmd.Run()
	exit, failed := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return Decode(stdout.Bytes()), nil
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case failed:
		return "", NewError(name, exit.ExitCode(), stdout.Bytes(), stderr.Bytes())
	}
	return "", fmt.Errorf("cannot run wsl.exe: %w", err)
}

// Command prepares a Windows program to run out of reach of Ctrl-C and of a
// closing console, so that a call which tidies up is not cut short.
func Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	// A pipe, not the null device, which wsl.exe would take for a console.
	cmd.Stdin = strings.NewReader("")
	cmd.WaitDelay = time.Second
	cmd.SysProcAttr = Detached()
	return cmd
}
