package k8s

import "testing"

var selectors = map[string]string{
	"pool=a":                                 "pool=a",
	"z==1, a!=2":                             "a!=2,z=1",
	"kubernetes.io/arch in (b, a),!spot,gpu": "!spot,gpu,kubernetes.io/arch in (a,b)",
	"pool=a b":                               "",
	"!a=b":                                   "",
	`a="b"`:                                  "",
	"a in ()":                                "",
}

func TestParseSelector(t *testing.T) {
	for text, want := range selectors {
		if got, err := parseSelector(text); got.String() != want || (err != nil) != (want == "") {
			t.Errorf("%q gives %q, %v; want %q", text, got, err, want)
		}
	}
}

func FuzzSelector(f *testing.F) {
	for text := range selectors {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if first, err := parseSelector(text); err == nil {
			if again, err := parseSelector(first.String()); err != nil || again.String() != first.String() {
				t.Errorf("%q reads as %q, and that as %q, %v", text, first, again, err)
			}
		}
	})
}
