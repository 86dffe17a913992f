package plan

import (
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// A field of Target without an option would be one that explain never tests.
func TestEveryFieldHasAnOption(t *testing.T) {
	notOptions := []string{"Kind", "Host", "Prefix", "Restart", "Replica", "Node"}
	var full Target
	for _, o := range options() {
		if err := o.set(&full, validValue(o)); err != nil {
			t.Fatalf("%s=%s: %v", o.key, validValue(o), err)
		}
	}
	for field, value := range reflect.ValueOf(full).Fields() {
		if value.IsZero() && !slices.Contains(notOptions, field.Name) {
			t.Errorf("no option sets Target.%s", field.Name)
		}
	}
}

// validValue makes a value out of the option's example.
func validValue(o option) string {
	value, _, _ := strings.Cut(o.example, "|")
	if value == "N" {
		return "2"
	}
	return strings.Replace(value, "KEY=", "a.b=", 1)
}

func TestEveryOptionIsAFactorAPlanKeyAndDocumented(t *testing.T) {
	var manual []byte
	for _, page := range []string{"usage", "targets", "wsl", "kubernetes"} {
		text, err := os.ReadFile("../../docs/" + page + ".md")
		if err != nil {
			t.Fatal(err)
		}
		manual = append(manual, text...)
	}
	for _, o := range options() {
		bare := Target{Kind: o.kinds[0]}
		changed := bare
		o.replace(&changed, validValue(o))
		factors := Factors(bare, changed)
		if len(factors) != 1 || !reflect.DeepEqual(Mix(bare, factors), changed) {
			t.Errorf("%s gives the factors %v", o.key, factors)
		}
		if !slices.Contains(tomlKeys(sideType()), o.key) {
			t.Errorf("%s is no key of a plan", o.key)
		}
		if inHelp := strings.Contains(OptionsHelp(), " "+o.key+"="); o.help == "" || inHelp == o.planOnly {
			t.Errorf("%s has the wrong help", o.key)
		}
		if !regexp.MustCompile("`" + o.key + "[=`]").Match(manual) {
			t.Errorf("the manual does not mention %s", o.key)
		}
	}
}
