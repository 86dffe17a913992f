package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/text/suggest"
)

// The keys that other packages read or set.
const (
	Kernel         = "wsl2.kernel"
	KernelModules  = "wsl2.kernelModules"
	CommandLine    = "wsl2.kernelCommandLine"
	Memory         = "wsl2.memory"
	Processors     = "wsl2.processors"
	Swap           = "wsl2.swap"
	NetworkingMode = "wsl2.networkingMode"
	Forwarding     = "wsl2.localhostForwarding"
	SafeMode       = "wsl2.safeMode"
	BootTimeout    = "wsl2.kernelBootTimeout"
	StartTimeout   = "wsl2.distributionStartTimeout"
	SparseVHD      = "experimental.sparseVhd"
)

// virtio9p is a key that WSL reads and then forces off.
const virtio9p = "wsl2.virtio9p"

// Kind is the type of a key's value.
type Kind int

const (
	Text Kind = iota
	Path
	Bool
	Int
	Size
	Choice
	// Address is text that identifies the user's network, and so is never recorded.
	Address
)

// A key is one that WSL knows.
type key struct {
	// name is SECTION.KEY.
	name string
	kind Kind
	// defaultText describes the default to the user. It may be empty.
	defaultText string
}

// keys follows microsoft/WSL's src/windows/common/WslCoreConfig.cpp.
var keys = []key{
	{Kernel, Path, "the stock kernel"},
	{KernelModules, Path, ""},
	{CommandLine, Text, "no extra boot parameters"},
	{Memory, Size, "half of the host's memory"},
	{Processors, Int, "all processors"},
	{Swap, Size, "a quarter of the memory"},
	{NetworkingMode, Choice, "nat"},
	{SafeMode, Bool, "false"},
	{BootTimeout, Int, "30000"},
	{StartTimeout, Int, "60000"},
	{"wsl2.autoProxy", Bool, "true"},
	{"wsl2.crashDumpFolder", Path, ""},
	{"wsl2.debugConsole", Bool, "false"},
	{"wsl2.debugConsoleLogFile", Path, ""},
	{"wsl2.defaultVhdSize", Size, "1TB"},
	{"wsl2.dhcp", Bool, ""},
	{"wsl2.dhcpTimeout", Int, ""},
	{"wsl2.dnsProxy", Bool, ""},
	{"wsl2.dnsTunneling", Bool, "true"},
	{"wsl2.earlyBootLogging", Bool, "false"},
	{"wsl2.firewall", Bool, "true"},
	{"wsl2.gpuSupport", Bool, "true"},
	{"wsl2.guiApplications", Bool, "true"},
	{"wsl2.hardwarePerformanceCounters", Bool, ""},
	{"wsl2.hostFileSystemAccess", Bool, ""},
	{"wsl2.ipv6", Bool, ""},
	{"wsl2.isolateDistroCgroup", Bool, "true"},
	{"wsl2.kernelDebugPort", Int, ""},
	{"wsl2.loadDefaultKernelModules", Bool, "true"},
	{"wsl2.loadKernelModules", Text, ""},
	{Forwarding, Bool, "true"},
	{"wsl2.macAddress", Address, ""},
	{"wsl2.maxCrashDumpCount", Int, "10"},
	{"wsl2.mountDeviceTimeout", Int, ""},
	{"wsl2.nestedVirtualization", Bool, ""},
	{"wsl2.swapFile", Path, ""},
	{"wsl2.systemDistro", Path, ""},
	{"wsl2.telemetry", Bool, ""},
	{"wsl2.virtio", Bool, ""},
	{virtio9p, Bool, "false"},
	{"wsl2.virtiofs", Bool, "false"},
	{"wsl2.vmIdleTimeout", Int, "60000"},
	{"wsl2.vmSwitch", Address, ""},
	{"general.distributionInstallPath", Path, ""},
	{"general.instanceIdleTimeout", Int, "15000"},
	{SparseVHD, Bool, "false"},
	{"experimental.autoMemoryReclaim", Choice, "dropCache"},
	{"experimental.bestEffortDnsParsing", Bool, ""},
	{"experimental.dnsTunnelingIpAddress", Address, ""},
	{"experimental.hostAddressLoopback", Bool, "false"},
	{"experimental.ignoredPorts", Text, ""},
	{"experimental.initialAutoProxyTimeout", Int, ""},
	{"experimental.setVersionDebug", Bool, ""},
	{"experimental.swiotlb", Size, ""},
	{"experimental.virtioFsAggregateShares", Bool, "true"},
}

// movedKeys began under [experimental] and moved to [wsl2]. WSL takes each for
// the same key in both sections.
var movedKeys = []string{"networkingmode", "dnstunneling", "firewall", "autoproxy"}

// choices returns the values that a key of the kind Choice takes.
func (k key) choices() []string {
	if k.name == NetworkingMode {
		return []string{"nat", "mirrored", "bridged", "virtioproxy", "consomme", "none"}
	}
	return []string{"disabled", "gradual", "dropCache"}
}

func (k key) split() (section, name string) {
	section, name, _ = strings.Cut(k.name, ".")
	return section, name
}

// withoutSection returns the KEY of SECTION.KEY.
func withoutSection(name string) string { return name[strings.LastIndex(name, ".")+1:] }

// lookup finds a SECTION.KEY, ignoring case.
func lookup(name string) (key, bool) {
	short, experimental := strings.CutPrefix(strings.ToLower(name), "experimental.")
	if experimental && slices.Contains(movedKeys, short) {
		name = "wsl2." + short
	}
	for _, k := range keys {
		if strings.EqualFold(k.name, name) {
			return k, true
		}
	}
	return key{}, false
}

// maxTypos is the edit distance up to which a name counts as a misspelt key.
const maxTypos = 2

// nearestKey returns the key whose name, without its section, is most like name.
func nearestKey(name string) (nearest key, distance int) {
	names := make([]string, len(keys))
	for i, k := range keys {
		names[i] = withoutSection(k.name)
	}
	best, distance := suggest.Nearest(name, names)
	return keys[slices.Index(names, best)], distance
}

// Canonical returns the usual spelling of a SECTION.KEY, or an error if WSL
// has no such key.
func Canonical(name string) (string, error) {
	if k, ok := lookup(name); ok {
		return k.name, nil
	}
	if k, distance := nearestKey(withoutSection(name)); distance <= maxTypos {
		return "", fmt.Errorf("WSL has no setting %q: did you mean %q?", name, k.name)
	}
	return "", fmt.Errorf("WSL has no setting %q that osdelta knows of: "+
		"to try a newer one, put it in a file and use config=FILE", name)
}
