package importer

import (
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"
)

// A prompt is a line on which a command was typed.
type prompt struct {
	// line is the whole line, or "" if the command went on over several.
	line string
	// sign is the $ or its like that ends the prompt, "" if there was none.
	sign string
	// certain says that it shows a host or a directory. A bare sign may as
	// well be a program's output, as yarn's "$ tsc" or go's "# package".
	certain bool
	// dir, host and context are what it shows. A context is in brackets, as a branch is.
	dir, host, context string
	command            commandLine
}

const (
	promptSigns = "$#%>❯➜λ»"
	// maxPrompt bounds the work spent on a line that only looks like a prompt.
	maxPrompt = 4096
)

// promptShapes match what comes before the sign, and capture the directory.
var promptShapes = sync.OnceValue(func() *regexp.Regexp {
	const (
		before = `^(?:\([^()]*\) ?|\[[0-9: -]+\] ?)*` // (venv) or [12:00:00]
		after  = `(?: ?\([^()]*\))? ?$`               // (branch)
	)
	shapes := []string{
		`\[[\w.-]+@[\w.-]+[ :]([^\]]*)\]`,           // [me@host dir]$
		`(?:[\w.-]+@)?[\w.-]+: ?([~/][^$#]*?)`,      // me@host:~/dir$ and Alpine's host:~#
		`[\w.-]+@[\w.-]+(?: (\S+))?`,                // me@host dir %
		`(?:PS )?([A-Z]:\\[^>]*|~\S*|/\S*|/)`,       // PS C:\dir> and BusyBox's ~ #
		`-?(?:bash|sh|zsh)-[0-9.]+|[a-zA-Z][\w.-]*`, // bash-5.2$ and zsh's host%
	}
	return regexp.MustCompile(before + `(?:` + strings.Join(shapes, "|") + `)` + after)
})

var (
	userAtHost = lazyRegexp(`[\w.-]+@[\w.-]+`)
	bracketed  = lazyRegexp(`\([^()]*\)`)
)

// ohMyZsh matches that theme's prompt, whose sign comes first. It captures the directory and the command.
var ohMyZsh = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^➜ (\S+)(?: \w+:\([^()]*\))?(?: ✗)? (.*)$`)
})

// parsePrompt reads a line that looks like a prompt, whatever the lines around it.
func parsePrompt(line string) (prompt, bool) {
	if len(line) > maxPrompt {
		return prompt{}, false
	}
	p := prompt{line: line}
	if typed, ok := p.cutKnownShape(); ok {
		p.command = parseCommandLine(typed)
		return p, p.certain || !p.command.readsAsProse()
	}
	// Prompts vary without end, but little else says "perf bench" or "$ time".
	if !mentionsMeasuring(line) {
		return p, false
	}
	for _, sign := range promptSigns {
		_, typed, found := strings.Cut(line, string(sign)+" ")
		if !found {
			continue
		}
		p.command = parseCommandLine(typed)
		commonInOutput := strings.ContainsRune("#%>", sign)
		timesCommand := len(p.command.timed) > 0 && !commonInOutput
		if timesCommand || len(p.command.perfCalls) > 0 {
			p.sign = string(sign)
			return p, true
		}
	}
	if !strings.Contains(line, " bench ") {
		return p, false
	}
	p.command = parseCommandLine(line) // a command with no prompt before it
	return p, len(p.command.perfCalls) > 0
}

// mentionsMeasuring reports whether a line may hold a call of time or perf bench.
func mentionsMeasuring(line string) bool {
	return strings.Contains(line, "time ") || strings.Contains(line, " bench ")
}

// readsAsProse reports whether a supposed call of time is rather a program's
// output, as "# time taken: 3s" or "# time 3s".
func (c *commandLine) readsAsProse() bool {
	if len(c.timed) == 0 {
		return false
	}
	return strings.Contains(c.text, ": ") || looksNumeric(c.timed[0])
}

// cutKnownShape returns what was typed after a prompt of a known shape. It sets
// sign, certain and dir from as much of the line as it recognises.
func (p *prompt) cutKnownShape() (typed string, ok bool) {
	if typed, ok := strings.CutPrefix(p.line, "+ "); ok { // set -x
		p.sign = "+"
		return typed, true
	}
	if typed, ok := p.cutOhMyZsh(); ok {
		return typed, true
	}
	signStart := strings.IndexAny(p.line, promptSigns)
	if signStart < 0 {
		return "", false
	}
	sign, _ := utf8.DecodeRuneInString(p.line[signStart:])
	p.sign = string(sign)
	head, typed, _ := strings.Cut(p.line, p.sign)

	onWindows := strings.Contains(head, `:\`)
	if typed != "" && typed[0] != ' ' && !onWindows { // only cmd.exe puts no space after its sign
		return "", false
	}
	typed = strings.TrimSpace(typed)
	isArrow := p.sign == ">" // more often a quotation or a redirection than a prompt
	if head == "" {
		return typed, !isArrow
	}
	if strings.Contains(head, " ") && !strings.ContainsAny(head, "@:~/(") {
		return "", false // prose, turned away without the cost of matching
	}
	match := promptShapes().FindStringSubmatch(head)
	if match == nil {
		return "", false
	}
	p.dir = strings.TrimSpace(strings.Join(match[1:], ""))
	p.host, p.context = userAtHost().FindString(head), strings.Join(bracketed().FindAllString(head, -1), " ")
	showsHostOrHome := strings.ContainsAny(head, "@~") && !isArrow
	showsDirectory := p.dir != "" && (isOneOf(p.sign, "$", "#") || onWindows)
	p.certain = showsHostOrHome || showsDirectory
	signEndsWord := !strings.HasSuffix(head, " ") && !isArrow // as in bash-5.2$
	return typed, p.certain || signEndsWord
}

// cutOhMyZsh is cutKnownShape for that theme.
func (p *prompt) cutOhMyZsh() (typed string, ok bool) {
	if !strings.HasPrefix(p.line, "➜") {
		return "", false
	}
	match := ohMyZsh().FindStringSubmatch(p.line)
	if match == nil || isOneOf(match[1], "time", "perf") { // a command, where the theme has its directory
		return "", false
	}
	p.sign = "➜"
	p.certain = true
	p.dir, p.context = match[1], bracketed().FindString(strings.TrimSuffix(p.line, match[2]))
	return match[2], true
}
