package record

import (
	"bytes"
	"compress/gzip"
	"maps"
	"testing"
)

func TestProfilesAddUp(t *testing.T) {
	var sum Profile
	for _, stacks := range []Stacks{{"a;b": 2, UserFrame: 1}, {"a;b": 3}} {
		if err := sum.Add(&Profile{Runs: 1, Ops: 10, Stacks: stacks.Pack()}); err != nil {
			t.Fatal(err)
		}
	}
	got, err := sum.Stacks.Unpack()
	if err != nil || !maps.Equal(got, Stacks{"a;b": 5, UserFrame: 1}) || sum.Runs != 2 || sum.Ops != 20 {
		t.Errorf("got %v of %+v, %v", got, sum, err)
	}
}

func FuzzUnpack(f *testing.F) {
	for _, seed := range []string{"a;b 3\n[user] 1\n", "a -1\n", "a 9223372036854775807\na 1\n"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, _ = w.Write(text)
		_ = w.Close()
		stacks, _ := PackedStacks(packed.Bytes()).Unpack()
		for stack, ticks := range stacks {
			if stack == "" || ticks <= 0 || ticks > mostTicks {
				t.Errorf("%q has %d ticks", stack, ticks)
			}
		}
	})
}
