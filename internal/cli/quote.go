package cli

import (
	"runtime"
	"strings"

	"github.com/kballard/go-shellquote"
)

// quote makes text one word for the user's shell.
func quote(text string) string {
	if runtime.GOOS == "windows" {
		return windowsWord(text)
	}
	return shellquote.Join(text)
}

// windowsWord quotes for PowerShell. Unless the text holds $, % or a quote,
// cmd.exe reads it the same way.
func windowsWord(text string) string {
	switch {
	case strings.ContainsAny(text, "$`\""):
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	case text == "" || strings.ContainsAny(text, " \t&|<>()[]{}^;!',#@*"):
		return `"` + text + `"`
	}
	return text
}

// windowsCommand writes an osdelta.exe command for PowerShell.
func windowsCommand(args ...string) string {
	command := "osdelta.exe"
	for _, arg := range args {
		command += " " + windowsWord(arg)
	}
	return command
}
