package host

import (
	"context"
	"fmt"
	"net/url"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/osdelta/osdelta/internal/wsl/exe"
)

const powerShellTimeout = 30 * time.Second

// A query is a PowerShell expression for one reading.
type query struct{ name, expression string }

// A registryValue is a reading under HKEY_LOCAL_MACHINE.
type registryValue struct{ name, key, value string }

const (
	versionKey = `SOFTWARE\Microsoft\Windows NT\CurrentVersion`
	biosKey    = `HARDWARE\DESCRIPTION\System\BIOS`
	powerKey   = `SYSTEM\CurrentControlSet\Control\Power\User\PowerSchemes`
)

var registryValues = []registryValue{
	{"build", versionKey, "CurrentBuildNumber"},
	{"revision", versionKey, "UBR"},
	{"maker", biosKey, "SystemManufacturer"},
	{"model", biosKey, "SystemProductName"},
	{"cpu", `HARDWARE\DESCRIPTION\System\CentralProcessor\0`, "ProcessorNameString"},
	{"install", `SOFTWARE\Microsoft\Windows\CurrentVersion\Lxss\MSI`, "InstallLocation"},
	{"plan", powerKey, "ActivePowerScheme"},
	{"mode_mains", powerKey, "ActiveOverlayAcPowerScheme"},
	{"mode_battery", powerKey, "ActiveOverlayDcPowerScheme"},
}

const deviceGuard = `(Get-CimInstance -Namespace root/Microsoft/Windows/DeviceGuard Win32_DeviceGuard)`

// vbsQueries need PowerShell even on Windows: CIM is their only documented source.
var vbsQueries = []query{
	{"vbs", deviceGuard + ".VirtualizationBasedSecurityStatus"},
	{"services", deviceGuard + ".SecurityServicesRunning"},
}

// powerShell prepares a script, which must hold no double quote: PowerShell's
// command line would eat it.
func powerShell(ctx context.Context, script string) (*exec.Cmd, error) {
	program, err := exe.SystemProgram("WindowsPowerShell/v1.0/powershell.exe")
	if err != nil {
		return nil, err
	}
	cmd := exe.Command(ctx, program, "-NoProfile", "-NonInteractive", "-Command", script)
	// With PowerShell 7's PSModulePath, Windows PowerShell finds modules that it cannot load.
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(variable string) bool {
		return strings.HasPrefix(strings.ToLower(variable), "psmodulepath=")
	})
	return cmd, nil
}

// queryScript returns a script that prints NAME=VALUE for each query that works.
// Values are escaped as in a URL, because the output's code page is unknown.
func queryScript(queries []query) string {
	const printReading = "; try { $v = %s; '%s=' + [uri]::EscapeDataString($v -join ' ') } catch {}"
	var script strings.Builder
	script.WriteString("$ErrorActionPreference='Stop'")
	for _, q := range queries {
		fmt.Fprintf(&script, printReading, q.expression, q.name)
	}
	return script.String()
}

// askPowerShell returns what could be read, which may be nothing.
func askPowerShell(ctx context.Context, queries []query) readings {
	ctx, cancel := context.WithTimeout(ctx, powerShellTimeout)
	defer cancel()
	answers := readings{}
	cmd, err := powerShell(ctx, queryScript(queries))
	if err != nil {
		return answers
	}
	out, _ := cmd.Output()
	for line := range strings.Lines(exe.Decode(out)) {
		name, escaped, _ := strings.Cut(strings.TrimSpace(line), "=")
		if value, err := url.PathUnescape(escaped); err == nil {
			answers[name] = value
		}
	}
	return answers
}
