package peer

import (
	"context"
	"fmt"
	"net"
	"os"

	"golang.org/x/sys/unix"

	"github.com/osdelta/osdelta/internal/agent/measure"
	"github.com/osdelta/osdelta/internal/agent/wire"
	"github.com/osdelta/osdelta/internal/facts/proc"
	"github.com/osdelta/osdelta/internal/text/units"
)

// Start sets up what a request asks for, and returns its place. Unless it fails, end undoes it.
func Start(req wire.Peer, scratch string) (place string, end func(), err error) {
	switch {
	case req.Listen != "":
		return listen(req.Listen)
	case req.Directory:
		dir, err := os.MkdirTemp(scratch, "peer")
		return dir, func() { _ = os.RemoveAll(dir) }, err
	}
	end, err = hold(req.Hold)
	return "", end, err
}

func listen(on wire.Interface) (address string, end func(), err error) {
	ip := net.IPv4(127, 0, 0, 1)
	if on == wire.Outward {
		if ip, err = outwardAddress(); err != nil {
			return "", nil, err
		}
	}
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: ip})
	if err != nil {
		return "", nil, err
	}
	ctx, end := context.WithCancel(context.Background())
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	go func() {
		// A first connection may be dropped on the way, while WSL's relay finds the port.
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			context.AfterFunc(ctx, func() { _ = conn.Close() })
			go func() {
				_ = Serve(conn) // the other end sees any failure
				_ = conn.Close()
			}()
		}
	}()
	return listener.Addr().String(), end, nil
}

// outwardAddress is that of eth0, which WSL makes under NAT.
func outwardAddress() (net.IP, error) {
	if eth0, err := net.InterfaceByName("eth0"); err == nil {
		addresses, _ := eth0.Addrs()
		for _, address := range addresses {
			if network, ok := address.(*net.IPNet); ok && network.IP.To4() != nil {
				return network.IP, nil
			}
		}
	}
	return nil, measure.Skipf("eth0 has no IPv4 address: use via=localhost")
}

func hold(size int64) (free func(), err error) {
	available, _ := proc.System().MemoryAvailable()
	if size > min(available, proc.System().MemoryLeftInCgroups())/4*3 {
		return nil, measure.Skipf("too little memory is free for %s: lower size=", units.Size(float64(size)))
	}
	const flags = unix.MAP_PRIVATE | unix.MAP_ANONYMOUS
	memory, err := unix.Mmap(-1, 0, int(size), unix.PROT_READ|unix.PROT_WRITE, flags)
	if err != nil {
		return nil, fmt.Errorf("mapping memory: %w", err)
	}
	for i := 0; i < len(memory); i += os.Getpagesize() {
		memory[i] = 1
	}
	return func() { _ = unix.Munmap(memory) }, nil
}
