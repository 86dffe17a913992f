package wsl

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/osdelta/osdelta/internal/target/wsl/wsltest"
	"github.com/osdelta/osdelta/internal/testrig"
)

// buildInstaller writes an installer with WSL's layout, whose tools directory has the files.
func buildInstaller(t *testing.T, path, platform string, files map[string]string) {
	const source = `<Wix xmlns="http://schemas.microsoft.com/wix/2006/wi">
<Product Id="*" Name="Test" Language="1033" Version="2.6.3.0" Manufacturer="Test"
  UpgradeCode="11111111-2222-3333-4444-555555555555">
<Package InstallerVersion="500" Compressed="yes"/>
<Media Id="1" Cabinet="cab1.cab" EmbedCab="yes"/>
<Directory Id="TARGETDIR" Name="SourceDir"><Directory Id="WSL" Name="WSL"><Directory Id="TOOLS" Name="tools">
<Component Id="tools" Guid="11111111-2222-3333-4444-666666666666">%s</Component>
</Directory></Directory></Directory>
<Feature Id="all" Level="1"><ComponentRef Id="tools"/></Feature>
</Product></Wix>`
	dir := t.TempDir()
	var entries strings.Builder
	for name, content := range files {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
		fmt.Fprintf(&entries, `<File Id="id.%s" Name="%[1]s" Source="%[1]s"/>`, name)
	}
	check(t, os.WriteFile(filepath.Join(dir, "wsl.wxs"), fmt.Appendf(nil, source, &entries), 0o644))
	wixl := exec.Command(testrig.Program(t, "wixl"), "--arch", platform, "-o", path, "wsl.wxs")
	wixl.Dir = dir
	mustSucceed(t, wixl)
}

// stagedFiles returns what osdelta.exe has unpacked or copied, and not yet removed.
func stagedFiles(wine *wsltest.Wine) []string {
	inProfile := must(filepath.Glob(filepath.Join(wine.Profile, "AppData/Local/osdelta/wsl-scratch/*")))
	return append(inProfile, must(filepath.Glob(wine.Path(`C:\ProgramData\osdelta\*`)))...)
}

func testInstaller(t *testing.T, wine *wsltest.Wine) {
	const name = "wsl.2.6.3.0.x64.msi"
	kernel := readText(testrig.File(t, "vmlinuz-6.1"))
	files := map[string]string{"init": "x", "kernel": kernel, "modules.vhd": "flat"}
	buildInstaller(t, wine.Path(`C:\`+name), "x64", files)
	newer := testrig.File(t, "vmlinuz-6.12")

	// 2.7.3 cannot take the modules from the profile.
	for version, dir := range map[string]string{"3.0.2.0": `AppData\\Local`, "2.7.3.0": "ProgramData"} {
		w := newWindows(t, wine, userConfig, wsltest.Options{Version: version, Kernel: newer})
		text, _ := w.run(0, "env", "wsl:kernel="+name, "wsl:", "--yes")
		wantIn(t, text, " 6.1.", " 6.12.", name)
		wantIn(t, w.Boots()[0], dir, `\\kernel`+"\r\n", `\\modules.vhd`)
		wantRestored(t, w.Config, userConfig)
		if left := stagedFiles(wine); len(left) > 0 {
			t.Errorf("left behind: %v", left)
		}
	}

	kill := trap{signal: syscall.SIGKILL, matches: isLaunch}
	w, _ := kill.run(t, wine, userConfig, "env", "wsl:kernel="+name, "--yes")
	w.AwaitCalls()
	unpacked := len(stagedFiles(wine))
	w.run(0, "version")
	if left := stagedFiles(wine); unpacked == 0 || len(left) > 0 {
		t.Errorf("a killed run left %d, and the next command %v", unpacked, left)
	}

	whole := readText(wine.Path(`C:\` + name))
	damaged := whole[:len(whole)/2] + strings.Repeat("x", 1<<16) + whole[len(whole)/2+1<<16:]
	check(t, os.WriteFile(wine.Path(`C:\damaged.msi`), []byte(damaged), 0o644))
	check(t, os.WriteFile(wine.Path(`C:\page.msi`), []byte("<html>Not Found</html>"), 0o644))
	buildInstaller(t, wine.Path(`C:\other.msi`), "x64", map[string]string{"init": "x"})
	buildInstaller(t, wine.Path(`C:\x86.msi`), "x86", map[string]string{"kernel": "x"})
	for file, want := range map[string]string{
		"damaged.msi": "cannot unpack kernel",
		"page.msi":    "not a whole Windows installer",
		"other.msi":   "without a kernel",
		"x86.msi":     "is for Intel machines",
	} {
		_, said := w.run(1, "env", "wsl:kernel="+file, "--yes")
		wantIn(t, said, want)
	}
	if left := stagedFiles(wine); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}
