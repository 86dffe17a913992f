package importer

import (
	"regexp"
	"strings"
	"sync"
)

func lazyRegexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var (
	// wrapping is what mail, Markdown and HTML put around a line.
	wrapping = lazyRegexp(
		"^(?:>+(?: |$)|[-*•|] |`+|\\*\\*|<(?:pre|code)>)+|(?: \\||`+|\\*\\*|</(?:pre|code)>|<br ?/?>)+$",
	)
	// annotated captures a result, and the remark that somebody added after it.
	annotated = lazyRegexp(`^(.* cpu \S+ total)[ ,;.]+(.*)$|` +
		`^((?:real|user|sys) \d\S*|[\d.,]+ (?:usecs/op|ops/sec|[KMG]B/sec|seconds user|seconds sys)|` +
		`Total time: \S+ \[sec\]|Benchmark\S+ \d+ [^#<(]*/(?:op|s)) ((?:#|<|//|←|\(|-|=>).*)$`)
	// resultSigns are the marks of the results that are read.
	resultSigns = lazyRegexp(`\d usecs/op|Total time: \d|\d seconds time elapsed|\ds? user \S+ system \S+ cpu|` +
		`\duser \S+system|\breal:? \d+m[\d.,]+s|\du \S+s \d+:\d|Benchmark\S* \d+ \S+ ns/op|Time \(mean`)
)

// unwrap returns a line without the marks of a quotation or a list, and apart from it any remark after a result.
func unwrap(line string) (text, remark string) {
	if len(line) > maxPrompt {
		return line, ""
	}
	if strings.IndexAny(line, ">-*|`<•") == 0 || strings.ContainsAny(line[len(line)-1:], "|`*>") {
		line = strings.TrimSpace(wrapping().ReplaceAllString(line, ""))
	}
	if !strings.ContainsAny(line, "#<(←-=") && !strings.Contains(line, "//") && !strings.Contains(line, " total") {
		return line, ""
	}
	parts := annotated().FindStringSubmatch(strings.ReplaceAll(line, "total`", "total"))
	if parts == nil {
		return line, ""
	}
	return parts[1] + parts[3], strings.Trim(parts[2]+parts[4], " #<>/←()-=`")
}

// countResults counts what looks like a result in a line.
func countResults(line string) int {
	if len(line) > maxPrompt || !strings.ContainsAny(line, "0123456789") {
		return 0
	}
	return len(resultSigns().FindAllStringIndex(line, 2))
}
