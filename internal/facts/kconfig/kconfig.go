// Package kconfig reads, compares and writes kernel config files. Unlike the facts of a
// kernel, a Config keeps its order, and the options that are said to be off.
package kconfig

import (
	"slices"
	"strings"
)

// Off is the value of an option that is not set.
const Off = "n"

// An Option is a name, with CONFIG_, and its value as the file spells it.
type Option struct{ Name, Value string }

func (o Option) String() string { return o.Name + "=" + o.Value }

// A Config is in the order of its file. The kernel writes an option after those that it depends on.
type Config []Option

// Parse skips every line that is no option. Of an option that is given twice, the later value counts.
func Parse(text string) Config {
	var config Config
	place := map[string]int{}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if name, unset := strings.CutSuffix(line, " is not set"); unset && strings.HasPrefix(name, "# ") {
			line = name[2:] + "=" + Off
		}
		name, value, _ := strings.Cut(line, "=")
		if !isName(name) || value == "" {
			continue
		}
		if _, seen := place[name]; !seen {
			place[name] = len(config)
			config = append(config, Option{Name: name})
		}
		config[place[name]].Value = value
	}
	return config
}

func isName(name string) bool {
	const allowed = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"
	return strings.HasPrefix(name, "CONFIG_") && strings.Trim(name, allowed) == ""
}

// String returns the text of the file.
func (c Config) String() string {
	var text strings.Builder
	for _, o := range c {
		if o.Value == Off {
			text.WriteString("# " + o.Name + " is not set\n")
		} else {
			text.WriteString(o.String() + "\n")
		}
	}
	return text.String()
}

func (c Config) values() map[string]string {
	values := make(map[string]string, len(c))
	for _, o := range c {
		values[o.Name] = o.Value
	}
	return values
}

// Covering returns c, with every option that only other has added as Off. Left
// absent, such an option would take its default once its dependencies are met.
func (c Config) Covering(other Config) Config {
	values, covering := c.values(), slices.Clone(c)
	for _, o := range other {
		if values[o.Name] == "" {
			covering = append(covering, Option{o.Name, Off})
		}
	}
	return covering
}

// Changes returns the options that differ in to, with the values that they have there.
func (c Config) Changes(to Config) (changes Config) {
	values := c.Covering(to).values()
	for _, o := range to.Covering(c) {
		if values[o.Name] != o.Value {
			changes = append(changes, o)
		}
	}
	return changes
}

// With returns c with some changes. They come last, since of a choice's options the last that is on wins.
func (c Config) With(changes Config) Config {
	changed := changes.values()
	return append(slices.DeleteFunc(slices.Clone(c), func(o Option) bool { return changed[o.Name] != "" }), changes...)
}
