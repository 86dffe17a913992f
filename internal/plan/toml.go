package plan

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"

	"github.com/osdelta/osdelta/internal/text/suggest"
)

// The keys of a plan file are a contract.
type (
	tomlPlan struct {
		Bench   []string      `toml:"bench"`
		Rounds  *int          `toml:"rounds"`
		Time    string        `toml:"time"`
		Timeout string        `toml:"timeout"`
		Margin  string        `toml:"margin"`
		Seed    *uint64       `toml:"seed"`
		Cmd     []tomlCommand `toml:"cmd"`
		sides   []tomlSide

		OneAtATime bool `toml:"one_at_a_time"`
		// Sweep holds what --sweep takes, and Margins a margin for each glob of benchmarks.
		Sweep   []string          `toml:"sweep"`
		Margins map[string]string `toml:"margins"`

		Profile *bool `toml:"profile"`
	}
	tomlSide struct {
		Name string `toml:"name"`
		// Target is as on the command line.
		Target string `toml:"target"`
		// Targets are the hosts of a side that has several.
		Targets []string `toml:"targets"`
		Files   []string `toml:"files"`
		// options holds the table's other keys, which add to Target.
		options []Setting
	}
	tomlCommand struct {
		Name    string `toml:"name"`
		Run     string `toml:"run"`
		Prepare string `toml:"prepare"`
		// Metric holds what --metric takes.
		Metric []string `toml:"metric"`
		Margin string   `toml:"margin"`
	}
)

var formTypes = map[form]reflect.Type{
	textForm:   reflect.TypeFor[string](),
	numberForm: reflect.TypeFor[*int](),
	switchForm: reflect.TypeFor[bool](),
	listForm:   reflect.TypeFor[[]string](),
	tableForm:  reflect.TypeFor[map[string]string](),
}

// sideType is tomlSide followed by a field for each option. A struct, unlike a
// map, has the decoder refuse a wrong key or type with its line.
func sideType() reflect.Type {
	fields := []reflect.StructField{{Name: "Side", Type: reflect.TypeFor[tomlSide](), Anonymous: true}}
	for _, o := range options() {
		fields = append(fields, tomlField(o.key, formTypes[o.form]))
	}
	return reflect.StructOf(fields)
}

func planType() reflect.Type {
	return reflect.StructOf([]reflect.StructField{
		{Name: "Plan", Type: reflect.TypeFor[tomlPlan](), Anonymous: true},
		tomlField("side", reflect.SliceOf(sideType())),
	})
}

func tomlField(key string, t reflect.Type) reflect.StructField {
	return reflect.StructField{
		Name: "Key_" + strings.ReplaceAll(key, "-", "_"),
		Type: t,
		Tag:  reflect.StructTag(`toml:"` + key + `"`),
	}
}

func decodeTOML(data []byte) (tomlPlan, error) {
	if !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		return tomlPlan{}, errors.New("this is not valid TOML text, which must be UTF-8: save the plan as UTF-8")
	}
	decoded := reflect.New(planType())
	decoder := toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields()
	if err := decoder.Decode(decoded.Interface()); err != nil {
		return tomlPlan{}, explainTOML(err)
	}
	plan, _ := reflect.TypeAssert[tomlPlan](decoded.Elem().Field(0))
	for _, table := range decoded.Elem().Field(1).Seq2() {
		side, _ := reflect.TypeAssert[tomlSide](table.Field(0))
		for i, o := range options() {
			for _, value := range spellValues(table.Field(1 + i)) {
				side.options = append(side.options, Setting{o.key, value})
			}
		}
		plan.sides = append(plan.sides, side)
	}
	return plan, nil
}

// spellValues writes a value of one of formTypes as the command line would.
func spellValues(v reflect.Value) (values []string) {
	if v.IsZero() {
		return nil
	}
	switch v := v.Interface().(type) {
	case string:
		values = []string{v}
	case *int:
		values = []string{strconv.Itoa(*v)}
	case bool:
		values = []string{"on"}
	case []string:
		values = slices.DeleteFunc(v, func(value string) bool { return value == "" })
	case map[string]string:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			values = append(values, key+"="+v[key])
		}
	}
	return values
}

// explainTOML gives a decoding error its line, and a fix.
func explainTOML(err error) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return fmt.Errorf("line %d: %s", line, explainUnknownKey(unknown.Errors[0].Key()))
	}
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		return fmt.Errorf("line %d: %s", line, explainSyntax(strings.TrimPrefix(syntax.Error(), "toml: ")))
	}
	return err
}

func explainUnknownKey(path toml.Key) string {
	name := path[len(path)-1]
	table, known := "the top of a plan", tomlKeys(planType())
	if len(path) > 1 {
		belongsAtTop := slices.Contains(known, name)
		table, known = "[[side]]", tomlKeys(sideType())
		if path[0] == "cmd" {
			table, known = "[[cmd]]", tomlKeys(reflect.TypeFor[tomlCommand]())
		}
		if belongsAtTop {
			return fmt.Sprintf("unknown key %q in %s: move it above the first table", name, table)
		}
	}
	return fmt.Sprintf("unknown key %q: %s Keys for %s: %s",
		name, suggest.Hint(name, known), table, strings.Join(known, ", "))
}

// explainSyntax adds a fix to the decoder's message, which is all that tells its errors apart.
func explainSyntax(message string) string {
	cause, _, mistyped := strings.Cut(message, " into ")
	switch {
	case strings.Contains(message, "U+00C2"), strings.Contains(message, "U+00E2"):
		return "a no-break space or typographic quote, as web pages and word processors write them: type the line again"
	case mistyped:
		return fmt.Sprintf(`%s here: lists, as ["core"], are for %s; numbers for %s; true or false for %s; `+
			"a table for %s; the rest is quoted text", cause,
			keysOf(listForm, "bench", "sweep", "targets", "files", "metric"), keysOf(numberForm, "rounds", "seed"),
			keysOf(switchForm, "one_at_a_time"), keysOf(tableForm, "margins"))
	case strings.Contains(message, "escape"), strings.Contains(message, "hex"):
		return message + `: write a pattern or a Windows path in single quotes, as 'C:\k\kernel'`
	}
	return message
}

// keysOf lists the options of one form, after some other keys.
func keysOf(f form, keys ...string) string {
	for _, o := range options() {
		if o.form == f {
			keys = append(keys, o.key)
		}
	}
	return strings.Join(keys, ", ")
}

func tomlKeys(table reflect.Type) (keys []string) {
	for _, field := range reflect.VisibleFields(table) {
		if key := field.Tag.Get("toml"); key != "" {
			keys = append(keys, key)
		}
	}
	return keys
}
