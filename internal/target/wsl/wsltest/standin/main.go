// Standin takes the place of wsl.exe in tests. It passes its arguments and
// streams to a wsltest.Server, since a program under Wine cannot start a Linux one.
package main

import (
	"encoding/gob"
	"log"
	"net"
	"os"
	"runtime"
	"strings"

	"github.com/osdelta/osdelta/internal/target/wsl/wsltest/relay"
)

func main() {
	conn, err := net.Dial("tcp", os.Getenv(relay.AddressVariable))
	if err != nil {
		log.Fatal(err)
	}
	// From Linux, a variable crosses over only if WSLENV names it.
	crosses := runtime.GOOS == "windows" || strings.Contains(os.Getenv("WSLENV"), "WSL_UTF8")
	send := gob.NewEncoder(conn)
	if err := send.Encode(relay.Call{Args: os.Args[1:], UTF8: crosses && os.Getenv("WSL_UTF8") == "1"}); err != nil {
		log.Fatal(err)
	}
	go func() {
		buf := make([]byte, 64<<10)
		for {
			n, err := os.Stdin.Read(buf)
			if send.Encode(relay.Chunk{Data: buf[:n], End: err != nil}) != nil || err != nil {
				return
			}
		}
	}()
	for receive := gob.NewDecoder(conn); ; {
		var chunk relay.Chunk
		if err := receive.Decode(&chunk); err != nil {
			log.Fatal(err)
		}
		out := os.Stdout
		if chunk.Stderr {
			out = os.Stderr
		}
		if chunk.End {
			os.Exit(chunk.Exit)
		} else if _, err := out.Write(chunk.Data); err != nil {
			os.Exit(1)
		}
	}
}
