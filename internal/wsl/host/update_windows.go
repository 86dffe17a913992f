package host

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/windows/registry"
)

// NewestRelease returns the version that `wsl --update` would go to. It asks where that asks:
// GitHub, unless an administrator has given WSL another address.
func NewestRelease(ctx context.Context, preRelease bool) (string, error) {
	const mostBytes = 16 << 20
	address := "https://api.github.com/repos/Microsoft/WSL/releases"
	if !preRelease {
		address += "/latest"
	}
	override := registryValue{key: `SOFTWARE\Microsoft\Windows\CurrentVersion\Lxss`, value: "GitHubUrlOverride"}
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, cmp.Or(override.read(), address), nil)
	if err != nil {
		return "", err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return "", errors.New("the answer was " + response.Status)
	}
	answer, err := io.ReadAll(io.LimitReader(response.Body, mostBytes))
	if err != nil {
		return "", err
	}
	return newestIn(answer)
}

// AwaitsRestart reports whether Windows will replace or delete some of WSL's files when it next starts.
func (w Windows) AwaitsRestart() bool {
	const sessionManager = `SYSTEM\CurrentControlSet\Control\Session Manager`
	key, err := registry.OpenKey(registry.LOCAL_MACHINE, sessionManager, registry.QUERY_VALUE)
	if err != nil {
		return false
	}
	defer key.Close()
	pending, _, _ := key.GetStringsValue("PendingFileRenameOperations")
	dir := strings.ToLower(strings.TrimRight(cmp.Or(w.InstallDir, `\Program Files\WSL`), `\`) + `\`)
	return slices.ContainsFunc(pending, func(path string) bool { return strings.Contains(strings.ToLower(path), dir) })
}
