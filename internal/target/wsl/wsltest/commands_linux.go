package wsltest

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/wsl/exe"
)

// versionText is in Japanese, since a caller must not rely on the labels.
const versionText = `WSL バージョン: %s
カーネル バージョン: 6.6.87.2-1
WSLg バージョン: 1.0.71
MSRDC バージョン: 1.2.6353
Direct3D バージョン: 1.611.1
DXCore バージョン: 10.0.26100.1
Windows バージョン: 10.0.26200.9550
`

// answer does what wsl.exe would, but only for the command lines that osdelta uses.
func (s *Server) answer(c *Call) {
	if c.runsCommand() {
		s.exec(c)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch args := c.Args; {
	case slices.Equal(args, []string{"--version"}):
		c.print(fmt.Sprintf(versionText, s.version()))
	case args[0] == "--update":
		s.update(c)
	case args[0] == "--list":
		s.list(c)
	case slices.Equal(args, []string{"--shutdown"}):
		s.shutdown()
	case args[0] == "--import" && len(args) == 6 && args[4] == "--version" && args[5] == "2":
		s.register(c, args[1], s.Path(args[2]), s.Path(args[3]))
	case args[0] == "--unregister" && len(args) == 2:
		s.unregister(c, args[1])
	default:
		c.Fail("Invalid command line argument: "+args[0], "Wsl/E_INVALIDARG")
	}
}

// find fails the call and returns nil if there is no such distro.
func (s *Server) find(c *Call, name string) *distro {
	for _, d := range s.distros {
		if strings.EqualFold(d.Name, name) {
			return d
		}
	}
	c.Fail("その名前のディストリビューションはありません。", "Wsl/Service/WSL_E_DISTRO_NOT_FOUND")
	return nil
}

func (s *Server) list(c *Call) {
	has := func(flag string) bool { return slices.Contains(c.Args, flag) }
	oneFormat := has("--quiet") != has("--verbose")
	bothFilters := has("--all") && has("--running")
	switch {
	case !oneFormat || bothFilters:
		c.Fail("Invalid command line argument", "")
	case has("--quiet"):
		for _, d := range s.distros {
			if d.State == "Running" || !has("--running") {
				c.print(d.Name + "\n")
			}
		}
	case len(s.distros) == 0:
		c.Fail("No distribution is installed.", "")
	default:
		c.print(fmt.Sprintf("  %-32s%-16s%s\n", "NAME", "STATE", "VERSION"))
		for _, d := range s.distros {
			mark := " "
			if d.Default {
				mark = "*"
			}
			c.print(fmt.Sprintf("%s %-32s%-16s%d\n", mark, d.Name, d.State, d.Generation))
		}
	}
}

func (s *Server) register(c *Call, name, dir, archive string) {
	const scope = "Wsl/Service/RegisterDistro/"
	if slices.ContainsFunc(s.distros, func(d *distro) bool { return strings.EqualFold(d.Name, name) }) {
		c.Fail("That name is taken.", scope+"ERROR_ALREADY_EXISTS")
		return
	}
	if !s.boot(c) {
		return
	}
	if !holdsDistro(archive) {
		c.Fail("Importing the distribution failed.", scope+"WSL_E_IMPORT_FAILED")
		return
	}
	if err := makeDisk(dir); err != nil {
		c.Fail("The path cannot be found.", "Wsl/ERROR_PATH_NOT_FOUND")
		return
	}
	imported := exe.Distro{Name: name, Default: len(s.distros) == 0, State: "Stopped", Generation: 2}
	s.distros = append(s.distros, &distro{Distro: imported, dir: dir})
}

const diskName = "ext4.vhdx"

// makeDisk makes only the last part of dir, as WSL does.
func makeDisk(dir string) error {
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, diskName), nil, 0o600)
}

func (s *Server) unregister(c *Call, name string) {
	d := s.find(c, name)
	if d == nil {
		return
	}
	_ = os.Remove(filepath.Join(d.dir, diskName))
	s.distros = slices.DeleteFunc(s.distros, func(other *distro) bool { return other == d })
	c.print("この操作を正しく終了しました。\n")
}

// holdsDistro makes WSL's only check, for /etc or /bin/sh.
func holdsDistro(archive string) bool {
	data, _ := os.ReadFile(archive)
	var content io.Reader = bytes.NewReader(data)
	if unzipped, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
		content = unzipped
	}
	files := tar.NewReader(content)
	for {
		header, err := files.Next()
		if err != nil {
			return false
		}
		if name := path.Join("/", header.Name); name == "/bin/sh" || strings.HasPrefix(name+"/", "/etc/") {
			return true
		}
	}
}

// RootFS writes the smallest archive that WSL imports.
func RootFS(name string) error {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	if err := w.WriteHeader(&tar.Header{Name: "etc/", Typeflag: tar.TypeDir, Mode: 0o755}); err != nil {
		return err
	}
	if err := w.Close(); err != nil {
		return err
	}
	return os.WriteFile(name, archive.Bytes(), 0o644)
}
