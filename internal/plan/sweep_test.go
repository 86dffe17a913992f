package plan

import (
	"strings"
	"testing"

	"github.com/osdelta/osdelta/internal/bench"
)

func isHome(text string) bool { return strings.Contains(text, "/home/") }

// swept lists the sides, benchmarks and commands of a request.
func swept(sweeps, sides, benches, command string) (string, error) {
	parsed, err := ParseSweeps(strings.Fields(sweeps))
	if err != nil {
		return "", err
	}
	r := Request{Bench: []string{benches}, Settings: Settings{Sweeps: parsed}}
	if r.Sides, err = ParseSides(strings.Fields(sides), isHome, parsed...); err != nil {
		return "", err
	}
	if command != "" {
		r.Commands = append(r.Commands, bench.Command("x", command, ""))
	}
	err = r.Sweep(isHome)
	var words []string
	for _, s := range r.Sides {
		words = append(words, s.Name+"("+s.Target.String()+")")
	}
	for _, s := range append(r.Swept, r.Commands...) {
		words = append(words, bench.Label(s)+"("+s.Command+")")
	}
	return strings.Join(words, " "), err
}

func TestSweepsAndHosts(t *testing.T) {
	for _, c := range []struct{ sweeps, sides, benches, command, want string }{
		{"n=1,2", "local", "core,mem/fault:threads={n}", "", "local(local) mem/fault() mem/fault:threads=2()"},
		{
			"n=1,2", "a=qemu:k,vcpus={n} b=local", "core", "",
			"a@n=1(qemu:k,vcpus=1) b@n=1(local) a@n=2(qemu:k,vcpus=2) b@n=2(local)",
		},
		{"n=1 m=a,b", "local", "none", "x {n}{m} ${n} {o}",
			"cmd/x:m=a:n=1(x 1a ${n} {o}) cmd/x:m=b:n=1(x 1b ${n} {o})"},
		{"a={b} b=1", "local", "none", "{a} {b}", "({b} 1)"},
		{"d=/tmp,/home/me", "local", "none", "ls {d}", "cmd/x:d=/tmp(ls /tmp) cmd/x:d=#2(ls /home/me)"},
		{"", "a=ssh:x b=ssh:y a=ssh:z", "core", "", "a#1(ssh:x) a#2(ssh:z) b(ssh:y)"},
		{"", "a=k8s:selector=pool=a,zone=b,nodes=2", "core", "", "a#2(k8s:selector=pool=a,zone=b,nodes=2)"},

		{"n=1,2", "local", "core", "", "nothing refers to the sweep n"},
		{"n=1,1", "local", "core", "", "given twice"},
		{"n=1,", "local", "core", "", "a value is missing"},
		{"1=2", "local", "core", "", "with a key of letters"},
		{"n=1 n=2", "local", "core", "", "two sweeps have the key n"},
		{"n=5,6", "local", "syscall/basic:loops={n}", "", "measures the same at n=5 and at n=6"},
		{"h=a,b", "ssh:{h}", "core", "", "cannot change a side's file, host"},
		{"n=0", "qemu:k,vcpus={n}", "core", "", "1 or more"},
		{"", "a=ssh:x a=ssh:x", "core", "", "which is one host"},
	} {
		got, err := swept(c.sweeps, c.sides, c.benches, c.command)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%+v gives %s", c, got)
		}
	}
}

func FuzzSweep(f *testing.F) {
	f.Add("n=1,2", "a=local:env=N={n}", "echo {n}")
	f.Add("n=a=b m=@", "k8s:image={m}", "${n}{n}")
	f.Fuzz(func(t *testing.T, sweep, side, command string) {
		sweeps, err := ParseSweeps(strings.Fields(sweep))
		if err != nil || sweeps.Points() > MostPoints {
			return
		}
		for _, point := range sweeps.points(isHome) {
			if got := point.name.Coordinates(); len(got) != len(sweeps) {
				t.Errorf("%q has the coordinates %v", point.name, got)
			}
		}
		_, _ = swept(sweep, side, "none", command)
	})
}
