package kconfig

import (
	"slices"
	"testing"
)

func TestMixing(t *testing.T) {
	a := Parse("# note\r\nCONFIG_A=m\r\nCONFIG_HZ_100=y\n# CONFIG_MENU is not set\nCONFIG_GONE=\"a=b\"\nCONFIG_A=y\n")
	b := Parse("CONFIG_A=y\n# CONFIG_HZ_100 is not set\nCONFIG_MENU=y\nCONFIG_ITEM=m\n# CONFIG_OTHER is not set\n")
	want := Config{{"CONFIG_HZ_100", Off}, {"CONFIG_MENU", "y"}, {"CONFIG_ITEM", "m"}, {"CONFIG_GONE", Off}}
	if got := a.Changes(b); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	// The menu's items are off in so many words, or they would take their defaults.
	const mixed = "CONFIG_A=y\nCONFIG_HZ_100=y\nCONFIG_GONE=\"a=b\"\n# CONFIG_ITEM is not set\n" +
		"# CONFIG_OTHER is not set\nCONFIG_MENU=y\n"
	if got := a.Covering(b).With(want[1:2]).String(); got != mixed {
		t.Errorf("got\n%s", got)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("CONFIG_A=y\n# CONFIG_B is not set\nCONFIG_C=\"x y\"\n", "CONFIG_B=m\n")
	f.Fuzz(func(t *testing.T, x, y string) {
		a, b := Parse(x), Parse(y)
		if again := Parse(a.String()); !slices.Equal(a, again) {
			t.Errorf("%q reads back as %q", a, again)
		}
		if left := a.With(a.Changes(b)).Changes(b); len(left) > 0 {
			t.Errorf("all changes leave %q", left)
		}
	})
}
