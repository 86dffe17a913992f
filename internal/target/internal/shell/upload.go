package shell

import (
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/osdelta/osdelta/internal/agent/guest"
	"github.com/osdelta/osdelta/internal/agent/wire"
	"github.com/osdelta/osdelta/internal/target"
)

//go:embed bootstrap.sh
var bootstrap string

// script returns bootstrap.sh after the variables that it needs. It is short enough
// for any pipe's buffer (4 KiB on Windows), so that sending it cannot block while
// the side is still printing a long banner.
func (c *conn) script(dir string) string {
	variables := fmt.Sprintf("od_tag=%s od_dir=%s od_digest_arg=%s od_agent_arg=%s",
		c.tag, Quote(dir), guest.DigestArg, wire.AgentArg)
	return variables + "\n" + strings.Join(CodeLines(bootstrap), "\n") + "\n"
}

// upload is the controller's half of bootstrap.sh. It returns once the shell starts the agent.
func (c *conn) upload(s Shell) error {
	var agent agentFile
	var unfitDirs []string
	for {
		verb, rest, err := c.receive()
		if err != nil {
			return err
		}
		c.noteProgress()
		switch verb {
		case "system":
			agent, err = agentFor(s, rest)
			if err != nil {
				return target.Permanent(err)
			}
			c.send(fmt.Sprintf("%d %x\n", agent.size, agent.digest))
		case "send":
			if err := c.sendAgent(agent); err != nil {
				return target.Permanent(err)
			}
		case "run":
			return nil
		case "unfit":
			// The name of osdelta's own subdirectory would tell the user nothing.
			unfitDirs = append(unfitDirs, strings.ReplaceAll(rest, "/"+c.tag, ""))
		case "nowhere":
			return target.Permanent(noDirectoryError(agent.size, unfitDirs))
		case "damaged":
			if couldNotFork(rest) {
				return target.Permanent(errors.New(wire.NoRoomForThreads))
			}
			return errors.New("the agent's SHA-256 changed on the way: the connection must pass all bytes unchanged")
		case "terminal":
			err := fmt.Errorf("%s gives the shell a terminal, which damages data: leave out -t", c.program)
			return target.Permanent(err)
		}
	}
}

// An agentFile is read anew for each upload, so that a fleet does not hold a copy for each host.
type agentFile struct {
	path   string
	size   int64
	digest []byte
}

// sendAgent writes in chunks, so that a slow link still shows progress. Like
// send, it leaves a failed write for receive to find.
func (c *conn) sendAgent(agent agentFile) error {
	file, err := os.Open(agent.path)
	if err != nil {
		return err
	}
	defer file.Close()
	for left := agent.size; left > 0; c.noteProgress() {
		sent, err := io.CopyN(c.process, file, min(left, 64<<10))
		if errors.Is(err, io.EOF) {
			return fmt.Errorf("%s shrank while it was sent", agent.path)
		} else if err != nil {
			break
		}
		left -= sent
	}
	return nil
}

// noDirectoryError lists what was wrong with each directory that the shell tried.
func noDirectoryError(agentSize int64, unfitDirs []string) error {
	const mebibyte = 1 << 20
	var list strings.Builder
	for _, dir := range unfitDirs {
		list.WriteString("\n  " + dir)
	}
	return fmt.Errorf("no directory there can hold and run the agent (%d MiB): "+
		"free some space, or give dir= one that is writable and not mounted noexec%s",
		agentSize/mebibyte+1, list.String())
}

// agentFor finds the agent for the system that `uname -s -m` describes.
func agentFor(s Shell, system string) (agentFile, error) {
	var goarch string
	switch system {
	case "Linux x86_64":
		goarch = "amd64"
	case "Linux aarch64", "Linux arm64":
		goarch = "arm64"
	default:
		return agentFile{}, fmt.Errorf("osdelta measures Linux on x86_64 and aarch64, and `uname -sm` there says %q",
			system)
	}
	path, err := s.Agent(goarch)
	if err != nil {
		return agentFile{}, err
	}
	file, err := os.Open(path)
	if err != nil {
		return agentFile{}, err
	}
	defer file.Close()
	hash := sha256.New()
	size, err := io.Copy(hash, file)
	return agentFile{path: path, size: size, digest: hash.Sum(nil)}, err
}
