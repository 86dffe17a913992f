package advice

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/osdelta/osdelta/internal/facts"
)

func TestCandidates(t *testing.T) {
	const cmdline, order, option = facts.KernelCmdline, facts.PageReportingOrder, facts.ConfigPrefix + "CONFIG_"
	for name, tc := range map[string]struct {
		rows  []string
		sides []facts.Set
		want  []string
	}{
		"the study's order did not change": {
			[]string{"mem/memcpy single 61", "mem/refault single -9", "syscall/basic single -3.8"},
			[]facts.Set{
				{facts.KernelRelease: "6.6", cmdline: "ro", order: "5"}, {
					facts.KernelRelease: "6.18", cmdline: "ro page_reporting.page_reporting_order=5", order: "5",
				},
			},
			[]string{"new mem/memcpy kernel.release: 6.6 → 6.18", "new mem/refault kernel.release: 6.6 → 6.18"},
		},
		"page reporting misses a prefaulted copy": {
			[]string{"mem/memcpy better 61", "mem/refault worse 30", "mem/fault inconclusive 30"},
			[]facts.Set{{cmdline: "ro", order: "9"}, {cmdline: "ro page_reporting.page_reporting_order=5", order: "5"}},
			[]string{"new mem/refault memory.page_reporting_order: 9 → 5"},
		},
		"a parameter stands in for an unread value": {
			[]string{"syscall/basic worse 300", "control/cpu worse 5"},
			[]facts.Set{{cmdline: "ro"}, {cmdline: "ro kpti=1 quiet"}},
			[]string{"new syscall/basic cmdline.kpti: not set → 1"},
		},
		"CPUs matter to several tasks": {
			[]string{
				"sched/pipe-1cpu worse 5", "sched/messaging better -40", "syscall/basic better -5",
				"syscall/basic:threads=2 better -50", "pts/x264 better -50",
			},
			[]facts.Set{{facts.CPUCount: "1"}, {facts.CPUCount: "2"}},
			[]string{
				"new sched/messaging cpu.count: 1 → 2", "new syscall/basic:threads=2 cpu.count: 1 → 2",
				"new pts/x264 cpu.count: 1 → 2",
			},
		},
		"a defence cannot speed work up": {
			[]string{"fs/stat better -50", "fs/open worse 9"},
			[]facts.Set{
				{facts.PTI: "off", facts.Clocksource: "hpet", option + "LIST_HARDENED": "y"},
				{facts.PTI: "on", facts.Clocksource: "tsc", option + "FORTIFY_SOURCE": "y"},
			},
			[]string{
				"new fs/stat clock.source: hpet → tsc", "new fs/stat CONFIG_LIST_HARDENED: y → not set",
				"new fs/open cpu.pti: off → on", "new fs/open CONFIG_FORTIFY_SOURCE: not set → y",
			},
		},
		"Redis turns huge pages off": {
			[]string{"app/redis worse 9", "app/sqlite worse 9"},
			[]facts.Set{{facts.THP: "always"}, {facts.THP: "never"}},
			[]string{"new app/sqlite memory.thp: always → never"},
		},
		"each side against the baseline": {
			[]string{"fs/stat worse 9 worse 9"},
			[]facts.Set{
				{option + "GCC_PLUGIN_STACKLEAK": "y"}, {}, {
					option + "KSTACK_ERASE": "y", option + "HARDENED_USERCOPY": "y", option + "FORTIFY_SOURCE": "y",
				},
			},
			[]string{"third fs/stat CONFIG_FORTIFY_SOURCE: not set → y; CONFIG_HARDENED_USERCOPY: not set → y"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := sketch(t, tc.rows...)
			for i, set := range tc.sides {
				r.Sides[i].AllFacts = set
			}
			Add(r)
			var got []string
			for _, c := range r.Candidates {
				for _, f := range c.Facts {
					got = append(got, c.Side+" "+c.Bench+" "+f.Change)
				}
			}
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestMechanismsClaimNoCause(t *testing.T) {
	for _, m := range mechanisms() {
		checkPhrases(t, m.why, "!cause")
	}
}
