package wsltest

import (
	"context"
	"net"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/osdelta/osdelta/internal/wsl/exe"
)

// Options say how a Server behaves.
type Options struct {
	// Config is the path of .wslconfig.
	Config string
	// Path turns a Windows path into this machine's. Nil changes nothing.
	Path func(string) string
	// Version is WSL's; empty means 2.6.3.0.
	Version string
	// UTF16 makes wsl.exe pass over WSL_UTF8, as old ones do.
	UTF16 bool
	// Forbidden holds the keys that a policy overrides.
	Forbidden []string
	// StopWhenIdle stops the machine the moment that no wsl.exe holds it, as
	// idle timeouts of 0 do.
	StopWhenIdle bool
	// Unknown holds keys that this WSL does not know, although osdelta takes it to.
	Unknown []string
	Startup Startup
	// Agent, if set, makes each boot a QEMU guest.
	Agent string
	// Kernel is the stock kernel, which boots unless .wslconfig names another. If it is
	// empty, that is the one in Tools, the directory to which Install writes.
	Kernel, Tools string
	// Shares, if set, is the directory that stands for \\wsl$.
	Shares string
	// Newest is what --update installs.
	Newest Release
	// Fault sees each call first, and answers it itself by returning true.
	Fault func(*Call) (answered bool)
}

// A Server is one user's WSL. It starts with a running Ubuntu, which is the
// default, a stopped docker-desktop, and Legacy on WSL 1.
type Server struct {
	Options
	// Address is for relay.AddressVariable.
	Address string
	home    string
	tools   string
	// ctx ends with the test.
	ctx context.Context

	mu      sync.Mutex
	distros []*distro
	// vm is nil while WSL is shut down.
	vm    *vm
	calls []string
	boots []string
	// rawConsole is set once a wsl.exe has run a command from its caller's console.
	rawConsole bool
	// active is held, shared, by every call that is being answered.
	active sync.RWMutex
}

type distro struct {
	exe.Distro
	// dir holds the disk of an imported distro.
	dir string
}

// NewServer listens on loopback until the test ends.
func NewServer(t testing.TB, options Options) *Server {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	if options.Path == nil {
		options.Path = filepath.Clean
	}
	ctx, cancel := context.WithCancel(context.Background())
	s := &Server{
		Options: options,
		Address: listener.Addr().String(),
		home:    t.TempDir(),
		tools:   writeTools(t),
		ctx:     ctx,
		distros: []*distro{
			{Distro: exe.Distro{Name: "Ubuntu", Default: true, State: "Running", Generation: 2}},
			{Distro: exe.Distro{Name: "docker-desktop", State: "Stopped", Generation: 2}},
			{Distro: exe.Distro{Name: "Legacy", State: "Stopped", Generation: 1}},
		},
	}
	s.vm = s.newVM(nil)
	var served sync.WaitGroup
	served.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			served.Go(func() { s.serve(conn) })
		}
	})
	t.Cleanup(func() {
		cancel()
		_ = listener.Close()
		served.Wait()
	})
	return s
}

// AwaitCalls waits for the calls that a killed controller left behind.
func (s *Server) AwaitCalls() {
	s.active.Lock()
	defer s.active.Unlock()
}

// Home is every distro user's home directory.
func (s *Server) Home() string { return s.home }

// Calls returns the arguments of each call so far, joined with spaces.
func (s *Server) Calls() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls)
}

// Boots returns the .wslconfig that each boot read.
func (s *Server) Boots() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.boots)
}

// Running reports whether the virtual machine is running.
func (s *Server) Running() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.vm != nil
}

// Distros returns the distros' names.
func (s *Server) Distros() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var names []string
	for _, d := range s.distros {
		names = append(names, d.Name)
	}
	return names
}

// MadeConsoleRaw reports whether a wsl.exe has turned off Ctrl-C, echo and line input in
// its caller's console, as it does when it runs a command, whatever its streams are.
func (s *Server) MadeConsoleRaw() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.rawConsole
}
