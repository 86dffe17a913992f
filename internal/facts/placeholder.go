package facts

import (
	"slices"
	"strings"
)

// HasPlaceholder reports whether text shows that something was redacted from it.
func HasPlaceholder(text string) bool {
	return slices.ContainsFunc([]string{Redacted, hiddenHost, hiddenUser, hiddenEmail, hiddenAddress, hiddenUUID},
		func(placeholder string) bool { return strings.Contains(text, placeholder) })
}
