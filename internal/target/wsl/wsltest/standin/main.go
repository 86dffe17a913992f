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
	encoder := gob.NewEncoder(conn)
	call := relay.Call{Args: os.Args[1:], UTF8: utf8Requested(), SharesConsole: sharesConsole()}
	if err := encoder.Encode(call); err != nil {
		log.Fatal(err)
	}
	go sendInput(encoder)
	os.Exit(printOutput(gob.NewDecoder(conn)))
}

// utf8Requested reports whether a real wsl.exe would see WSL_UTF8=1.
func utf8Requested() bool {
	// From Linux, a variable reaches Windows only if WSLENV names it.
	reachesWindows := runtime.GOOS == "windows" || strings.Contains(os.Getenv("WSLENV"), "WSL_UTF8")
	return reachesWindows && os.Getenv("WSL_UTF8") == "1"
}

func sendInput(encoder *gob.Encoder) {
	buffer := make([]byte, 64<<10)
	for {
		n, readErr := os.Stdin.Read(buffer)
		ended := readErr != nil
		if err := encoder.Encode(relay.Chunk{Data: buffer[:n], End: ended}); err != nil || ended {
			return
		}
	}
}

// printOutput prints what the server sends, and returns the exit code.
func printOutput(decoder *gob.Decoder) int {
	for {
		var chunk relay.Chunk
		if err := decoder.Decode(&chunk); err != nil {
			log.Fatal(err)
		}
		if chunk.End {
			return chunk.Exit
		}
		out := os.Stdout
		if chunk.Stderr {
			out = os.Stderr
		}
		if _, err := out.Write(chunk.Data); err != nil {
			return 1
		}
	}
}
