package wsltest

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/target"
	"github.com/osdelta/osdelta/internal/target/qemu"
	"github.com/osdelta/osdelta/internal/wsl/config"
)

// A vm lasts from a boot to a shutdown.
type vm struct {
	ctx      context.Context
	stop     context.CancelFunc
	bootID   string
	settings config.Settings
	// release is that of its kernel, if the test has given one.
	release    string
	hasModules bool
	// clients counts the calls that are running a command in it.
	clients int
}

func (s *Server) newVM(settings config.Settings) *vm {
	ctx, stop := context.WithCancel(s.ctx)
	return &vm{
		ctx: ctx, stop: stop, bootID: rand.Text()[:12], settings: settings,
		release: s.kernelRelease(settings), hasModules: s.findsModules(settings),
	}
}

// boot starts the machine, or fails the call. It does nothing to a running machine:
// .wslconfig is read only here.
func (s *Server) boot(c *Call) (ok bool) {
	if s.vm != nil {
		return true
	}
	data, _ := os.ReadFile(s.Config)
	settings := s.readSettings(c, config.Parse(data))
	hasKernel := settings.Text(config.Kernel) != ""
	for _, key := range []string{config.Kernel, config.KernelModules} {
		name := settings.Text(key)
		if name == "" {
			continue
		}
		if _, err := os.Stat(s.Path(name)); err != nil || !hasKernel {
			c.Fail("Not found: "+name, "Wsl/Service/CreateInstance/CreateVm/WSL_E_CUSTOM_KERNEL_NOT_FOUND")
			return false
		}
	}
	if s.deniesAccess(settings.Text(config.KernelModules)) {
		c.Fail("アクセスが拒否されました。", "Wsl/Service/CreateInstance/CreateVm/HCS/E_ACCESSDENIED")
		return false
	}
	s.vm = s.newVM(settings)
	s.boots = append(s.boots, string(data))
	return true
}

// readSettings returns what the policy allows of the file, and prints WSL's warnings.
func (s *Server) readSettings(c *Call, file *config.File) config.Settings {
	for _, mistake := range file.Check(config.Limits{}) {
		if mistake.Code == "duplicate-key" {
			key := "wsl2." + strings.Fields(mistake.Effect)[0]
			c.warn(fmt.Sprintf("重複したキー '%s' .wslconfig:%d (競合するキー: '%[1]s')", key, mistake.Line))
		} else if !mistake.Silent {
			c.warn(fmt.Sprintf(`%s in C:\Users\alex\.wslconfig:%d`, mistake.Code, mistake.Line))
		}
	}
	var allowed config.Settings
	for _, setting := range file.Settings(config.Limits{}) {
		switch {
		case slices.Contains(s.Forbidden, setting.Key):
			c.warn(setting.Key + " is overridden by a policy")
		case slices.Contains(s.Unknown, setting.Key):
			c.warn(fmt.Sprintf(`C:\Users\alex\.wslconfig:%d のキー '%s' が不明です`, setting.Line, setting.Key))
		default:
			allowed = append(allowed, setting)
		}
	}
	return allowed
}

// Shutdown is the user's own `wsl --shutdown`.
func (s *Server) Shutdown() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.shutdown()
}

func (s *Server) shutdown() {
	if s.vm != nil {
		s.vm.stop()
	}
	s.vm = nil
	for _, d := range s.distros {
		d.State = "Stopped"
	}
}

// simulatedFacts returns what an agent would read in this machine, in a distro of
// WSL 1 or 2.
func (v *vm) simulatedFacts(generation int) facts.Set {
	processors := cmp.Or(v.settings.Number(config.Processors), 16)
	memory := cmp.Or(v.settings.Number(config.Memory), 16<<30)
	usableMemory := memory / 100 * 97 // the kernel keeps the rest
	set := facts.Set{
		facts.BootID:        v.bootID,
		facts.WSLGeneration: strconv.Itoa(generation),
		facts.WSLNetworking: cmp.Or(v.settings.Text(config.NetworkingMode), "nat"),
		facts.CPUOnline:     strconv.FormatInt(processors, 10),
		facts.MemoryTotal:   strconv.FormatInt(usableMemory, 10),
		facts.KernelCmdline: strings.TrimSpace("WSL_ROOT_INIT=1 panic=-1 " + v.settings.Text(config.CommandLine)),
	}
	if v.release != "" {
		set[facts.KernelRelease] = v.release
	}
	return set
}

// newGuest returns a QEMU target with the machine's settings.
func (s *Server) newGuest(machine *vm) (target.Target, error) {
	settings := machine.settings
	options := plan.Target{
		Kind:   plan.QEMU,
		Accel:  "tcg",
		Kernel: s.kernelFile(settings),
		Append: "WSL_ROOT_INIT=1 " + settings.Text(config.CommandLine),
		VCPUs:  int(settings.Number(config.Processors)),
		Memory: cmp.Or(settings.Number(config.Memory), 512<<20),
	}
	controller := target.Host{
		Agent:    func(string) (string, error) { return s.Agent, nil },
		StateDir: s.home,
		Warn:     func(record.Warning) {},
	}
	return qemu.New(options, controller)
}
