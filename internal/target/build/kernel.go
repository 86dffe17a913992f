package build

import (
	"os"
	"path/filepath"

	"github.com/osdelta/osdelta/internal/facts/kconfig"
	"github.com/osdelta/osdelta/internal/plan"
)

// Where a kernel that was built from a config is found.
const (
	Kernel     = plan.Out + "/" + kernelName
	kernelName = "vmlinuz"
	configName = "config"
)

// arrangeKernel gives the image and the config their fixed names. A side may name the image itself instead.
func arrangeKernel(out string) error {
	adopt := func(name string, patterns ...string) bool {
		entries, _ := os.ReadDir(out)
		for _, pattern := range append([]string{name}, patterns...) {
			for _, entry := range entries {
				if matches, _ := filepath.Match(pattern, entry.Name()); matches && !entry.IsDir() {
					data, err := os.ReadFile(filepath.Join(out, entry.Name()))
					return err == nil && (pattern == name || os.WriteFile(filepath.Join(out, name), data, 0o644) == nil)
				}
			}
		}
		return false
	}
	adopt(kernelName, "bzImage", "Image", "Image.gz", "vmlinuz*")
	if !adopt(configName, ".config", "config-*") {
		return FailedError("--build left no config to read back: " +
			"have it copy the kernel's .config to $" + plan.OutVariable)
	}
	return nil
}

// BuiltConfig returns the config that a kernel came out with.
func (b *Builder) BuiltConfig(r plan.Recipe) (kconfig.Config, error) {
	text, err := os.ReadFile(filepath.Join(b.Dir(r), configName))
	return kconfig.Parse(string(text)), err
}
