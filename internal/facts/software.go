package facts

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os/exec"
	"strings"
)

// output returns what a program printed, or "" if it is missing or failed.
func (src Source) output(ctx context.Context, program string, args ...string) string {
	if src.Run == nil {
		return ""
	}
	out, err := src.Run(ctx, program, args...)
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(out))
}

func (src Source) distro() string {
	vars := map[string]string{}
	for line := range strings.Lines(cmp.Or(src.text("etc/os-release"), src.text("usr/lib/os-release"))) {
		if name, value, ok := strings.Cut(strings.TrimSpace(line), "="); ok {
			vars[name] = strings.Trim(value, `"'`)
		}
	}
	name, version := cmp.Or(vars["PRETTY_NAME"], vars["NAME"], vars["ID"]), vars["VERSION_ID"]
	if strings.Contains(name, version) {
		return name
	}
	// Alpine's pretty name leaves out the patch level.
	return strings.TrimSpace(cmp.Or(vars["NAME"], name) + " " + version)
}

func (src Source) libc(ctx context.Context) string {
	switch loader := src.loader(); {
	case loader == "":
		return ""
	case strings.Contains(loader, "ld-musl"):
		return strings.TrimSpace("musl " + src.muslVersion(ctx, loader))
	default:
		version := versionAfter(src.output(ctx, "getconf", "GNU_LIBC_VERSION"), "glibc ")
		if version == "" {
			version = versionAfter(src.output(ctx, loader, "--version"), "release version ")
		}
		return strings.TrimSpace("glibc " + version)
	}
}

// loader is the dynamic loader that the shell names, since a system can have
// both libcs installed. Without such a shell, it is any that is there.
func (src Source) loader() string {
	if shell, err := src.Root.Open("bin/sh"); err == nil {
		defer shell.Close()
		head, _ := io.ReadAll(io.LimitReader(shell, 4096))
		for _, name := range []string{"/ld-musl-", "/ld-linux-"} {
			at := bytes.Index(head, []byte(name))
			if at < 0 {
				continue
			}
			start := bytes.LastIndexByte(head[:at], 0) + 1
			if path, _, _ := bytes.Cut(head[start:], []byte{0}); path[0] == '/' {
				return string(path)
			}
		}
	}
	for _, pattern := range []string{"lib*/ld-linux-*.so.*", "lib/ld-musl-*.so.1"} {
		if found := src.glob(pattern); len(found) > 0 {
			return "/" + found[0]
		}
	}
	return ""
}

// muslVersion asks the loader, which answers on standard error and fails.
func (src Source) muslVersion(ctx context.Context, loader string) string {
	if src.Run == nil {
		return ""
	}
	_, err := src.Run(ctx, loader)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return versionAfter(string(exit.Stderr), "Version ")
	}
	return ""
}

// versionAfter returns the dotted number that follows marker, or "".
func versionAfter(text, marker string) string {
	_, rest, _ := strings.Cut(text, marker)
	end := len(rest) - len(strings.TrimLeft(rest, "0123456789."))
	return strings.Trim(rest[:end], ".")
}

// goVersion is that of the installed toolchain. Left to itself, go may fetch
// another, and writes telemetry counters under the user's config directory.
func (src Source) goVersion(ctx context.Context) string {
	out := src.output(ctx, "/usr/bin/env", "GOTOOLCHAIN=local", "GOFLAGS=", "XDG_CONFIG_HOME=/dev/null", "go", "version")
	if rest, ok := strings.CutPrefix(out, "go version "); ok {
		version, _, _ := strings.Cut(strings.TrimPrefix(rest, "devel "), " ")
		return version
	}
	return ""
}

func (src Source) wsl(ctx context.Context, s Set) {
	switch release := s[KernelRelease]; {
	case strings.Contains(release, "Microsoft"):
		s[WSLGeneration] = "1"
	// A custom kernel can have any name, but WSL still writes its command line.
	case strings.Contains(release, "microsoft"), parseCmdline(s[KernelCmdline]).values("WSL_ROOT_INIT") != nil:
		s[WSLGeneration] = "2"
	default:
		return
	}
	program := "wslinfo"
	if src.exists("bin/wslinfo") {
		program = "/bin/wslinfo"
	}
	ask := func(flag string) string {
		if answer := strings.Fields(src.output(ctx, program, flag)); len(answer) == 1 {
			return answer[0]
		}
		return ""
	}
	s.put(WSLVersion, ask("--version"))
	if s[WSLVersion] == "" {
		s.put(WSLVersion, ask("--wsl-version"))
	}
	s.put(WSLNetworking, ask("--networking-mode"))
}
