package cli

import "testing"

func TestWindowsCommand(t *testing.T) {
	got := windowsCommand("compare", `old=wsl:kernel=C:\my k\kernel,modules=m.vhd`, "new=wsl:", "--cmd", `x=echo "$HOME" 'y'`)
	want := `osdelta.exe compare "old=wsl:kernel=C:\my k\kernel,modules=m.vhd" new=wsl: --cmd 'x=echo "$HOME" ''y'''`
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
