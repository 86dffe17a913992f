// Dist builds the release archives and their checksums. `make dist` runs it.
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"testing/fstest"
	"time"
)

var (
	systems = []string{"linux", "windows", "darwin"}
	arches  = []string{"amd64", "arm64"}
)

func main() {
	version := flag.String("version", "devel", "version in the archives' names")
	ldflags := flag.String("ldflags", "", "linker flags")
	out := flag.String("o", "dist", "output directory")
	flag.Parse()
	if err := dist(*version, *ldflags, *out); err != nil {
		log.Fatal(err)
	}
}

func dist(version, ldflags, out string) error {
	binaries := map[[2]string][]byte{}
	for _, goos := range systems {
		for _, goarch := range arches {
			binary, err := build(goos, goarch, ldflags)
			if err != nil {
				return fmt.Errorf("building for %s/%s: %w", goos, goarch, err)
			}
			binaries[[2]string{goos, goarch}] = binary
		}
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	var sums bytes.Buffer
	for _, goos := range systems {
		for _, goarch := range arches {
			name := fmt.Sprintf("osdelta-%s-%s-%s", version, goos, goarch)
			files, err := contents(name, goos, goarch, binaries)
			if err != nil {
				return err
			}
			ending, archive, err := pack(files, goos)
			if err := errors.Join(err, os.WriteFile(filepath.Join(out, name+ending), archive, 0o644)); err != nil {
				return err
			}
			fmt.Fprintf(&sums, "%x  %s%s\n", sha256.Sum256(archive), name, ending)
		}
	}
	fmt.Print(&sums)
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), sums.Bytes(), 0o644)
}

func build(goos, goarch, ldflags string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "osdelta-dist")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "binary")
	cmd := exec.Command("go", "build", "-trimpath", "-ldflags", ldflags, "-o", path, "./cmd/osdelta")
	cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+goos, "GOARCH="+goarch), os.Stderr
	if err := cmd.Run(); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

// contents is the controller, each Linux agent that it cannot be itself, and the manual.
func contents(dir, goos, goarch string, binaries map[[2]string][]byte) (fs.FS, error) {
	now := time.Now()
	files := fstest.MapFS{}
	add := func(name string, data []byte, mode fs.FileMode) {
		files[dir+"/"+name] = &fstest.MapFile{Data: data, Mode: mode, ModTime: now}
	}
	for _, sub := range []string{"", "/docs", "/examples"} {
		files[dir+sub] = &fstest.MapFile{Mode: fs.ModeDir | 0o755, ModTime: now}
	}
	program := "osdelta"
	if goos == "windows" {
		program += ".exe"
	}
	add(program, binaries[[2]string{goos, goarch}], 0o755)
	for _, arch := range arches {
		if goos != "linux" || arch != goarch {
			add("osdelta-linux-"+arch, binaries[[2]string{"linux", arch}], 0o755)
		}
	}
	for _, pattern := range []string{"README.md", "LICENSE", "docs/*", "examples/*"} {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			data, err := os.ReadFile(path)
			if err != nil {
				return nil, err
			}
			add(filepath.ToSlash(path), data, 0o644)
		}
	}
	return files, nil
}

func pack(files fs.FS, goos string) (ending string, archive []byte, err error) {
	var out bytes.Buffer
	if goos == "windows" {
		w := zip.NewWriter(&out)
		err = errors.Join(w.AddFS(files), w.Close())
		return ".zip", out.Bytes(), err
	}
	compressed := gzip.NewWriter(&out)
	w := tar.NewWriter(compressed)
	err = errors.Join(w.AddFS(files), w.Close(), compressed.Close())
	return ".tar.gz", out.Bytes(), err
}
