package wsltest

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/osdelta/osdelta/internal/facts/kernelimage"
	"github.com/osdelta/osdelta/internal/wsl/config"
	"github.com/osdelta/osdelta/internal/wsl/exe"
)

// NestedModules is the content of a modules disk in the layout that WSL reads only after 2.9.4.
const NestedModules = "RELEASE/modules"

// A Release is a version of WSL, with the file that is its kernel.
type Release struct{ Version, Kernel string }

func (s *Server) version() string { return cmp.Or(s.Version, "2.6.3.0") }

// Install does what WSL's installer would: it stops the machine, and replaces the files in Tools.
func (s *Server) Install(r Release) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.install(r)
}

func (s *Server) install(r Release) error {
	s.shutdown()
	s.Version = r.Version
	if r.Kernel == "" {
		return nil
	}
	image, err := os.ReadFile(r.Kernel)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(s.Tools, 0o755); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(s.Tools, "modules.vhd"), []byte(r.Version), 0o644); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(s.Tools, "kernel"), image, 0o644)
}

// update answers --update, which succeeds also where there is nothing newer.
func (s *Server) update(c *Call) {
	if exe.AtLeast(s.version(), s.Newest.Version) {
		c.print("最新バージョンは既にインストールされています。\n")
	} else if err := s.install(s.Newest); err != nil {
		c.Fail(err.Error(), "Wsl/UpdatePackage/ERROR_INSTALL_FAILURE")
	}
}

// kernelFile returns the image that a machine with these settings boots, or "" if the test has given none.
func (s *Server) kernelFile(settings config.Settings) string {
	switch custom := settings.Text(config.Kernel); {
	case s.Kernel == "" && s.Tools == "":
		return ""
	case custom != "":
		return s.Path(custom)
	}
	return cmp.Or(s.Kernel, filepath.Join(s.Tools, "kernel"))
}

func (s *Server) kernelRelease(settings config.Settings) string {
	image, _ := os.ReadFile(s.kernelFile(settings))
	return kernelimage.Release(image)
}

// deniesAccess is true of a modules disk in the user's profile, from 2.7.1 to 2.7.4.
func (s *Server) deniesAccess(modules string) bool {
	inProfile := strings.HasPrefix(s.Path(modules), filepath.Dir(s.Config)+"/")
	return inProfile && exe.AtLeast(s.version(), "2.7.1") && !exe.AtLeast(s.version(), "2.7.5")
}

// findsModules reports whether a machine with these settings has /lib/modules/RELEASE/modules.dep.
func (s *Server) findsModules(settings config.Settings) bool {
	disk, err := os.ReadFile(s.Path(settings.Text(config.KernelModules)))
	readable := err == nil && (string(disk) != NestedModules || exe.AtLeast(s.version(), "2.9.5"))
	return readable || settings.Text(config.Kernel) == ""
}
