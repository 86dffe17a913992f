package k8s

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A selector chooses the nodes whose labels meet all of its requirements. They
// are sorted, so that selectors which differ only in order read alike.
type selector []requirement

// A requirement is a NodeSelectorRequirement of the API.
type requirement struct {
	Key      string   `json:"key"`
	Operator operator `json:"operator"`
	Values   []string `json:"values,omitempty"`
}

type operator string

const (
	in           operator = "In"
	notIn        operator = "NotIn"
	exists       operator = "Exists"
	doesNotExist operator = "DoesNotExist"
)

// requirementSyntax matches one requirement and its comma. Its groups are the
// "!", the key, "=" or its like, that one's value, "in" or "notin", and that one's list.
var requirementSyntax = sync.OnceValue(func() *regexp.Regexp {
	const (
		name = `[A-Za-z0-9](?:[-\w.]*[A-Za-z0-9])?`
		key  = `(?:[-a-z0-9.]+/)?` + name
		list = name + `(?: *, *` + name + `)*`
	)
	return regexp.MustCompile(
		`^ *(!?) *(` + key + `)(?: *(==?|!=) *(` + name + `)?| +(in|notin) *\( *(` + list + `) *\))? *(?:,|$)`)
})

// parseSelector reads a label selector, as `kubectl get nodes -l` takes it.
func parseSelector(text string) (selector, error) {
	var s selector
	for text != "" {
		match := requirementSyntax().FindStringSubmatch(text)
		if match == nil || match[1] != "" && match[3]+match[5] != "" {
			return nil, fmt.Errorf("cannot read %q: write node labels as KEY=VALUE, KEY!=VALUE, "+
				"KEY in (A,B), KEY notin (A,B), KEY or !KEY, with commas between", text)
		}
		text = text[len(match[0]):]
		negated, key, comparison, value, membership, list := match[1], match[2], match[3], match[4], match[5], match[6]
		r := requirement{Key: key, Operator: in}
		switch {
		case comparison != "":
			r.Values = []string{value}
		case membership != "":
			values := strings.Split(strings.ReplaceAll(list, " ", ""), ",")
			r.Values = slices.Compact(slices.Sorted(slices.Values(values)))
		case negated != "":
			r.Operator = doesNotExist
		default:
			r.Operator = exists
		}
		if comparison == "!=" || membership == "notin" {
			r.Operator = notIn
		}
		s = append(s, r)
	}
	slices.SortFunc(s, func(a, b requirement) int { return strings.Compare(a.String(), b.String()) })
	return slices.CompactFunc(s, func(a, b requirement) bool { return a.String() == b.String() }), nil
}

func (s selector) String() string {
	var parts []string
	for _, r := range s {
		parts = append(parts, r.String())
	}
	return strings.Join(parts, ",")
}

func (r requirement) String() string {
	values := strings.Join(r.Values, ",")
	switch {
	case r.Operator == exists:
		return r.Key
	case r.Operator == doesNotExist:
		return "!" + r.Key
	case len(r.Values) > 1:
		return fmt.Sprintf("%s %s (%s)", r.Key, strings.ToLower(string(r.Operator)), values)
	case r.Operator == notIn:
		return r.Key + "!=" + values
	}
	return r.Key + "=" + values
}
