package figure

// This file is the table of well-known programs. docs/workloads.md lists what it gives.

// A program says how to read one program's output.
type program struct {
	name string
	// figures are in order of importance: the first that a result has is its primary one.
	figures []knownFigure
	lines   []lineForm
	// binary says that the program's KB, MB and GB are powers of 1024.
	binary bool
}

type knownFigure struct {
	name string
	// unit is that of a number printed without one.
	unit   string
	better Better
	// count and time name two numbers whose quotient is the figure, where it is not printed itself.
	count, time string
}

// A lineForm is one kind of line, without the blanks at its ends.
//
// In pattern, a space stands for any run of blanks and {name} for a number. Named groups are:
//
//	unit     the unit of the line's numbers
//	section  what the lines from here on are about
//	id       a key for the section, by which a later line returns to it
//	part     the same within a section
//
// Any other named group is a setting.
type lineForm struct {
	pattern string
	role    role
	// failure says what the line shows to have gone wrong.
	failure string
}

// A role says where in a run a line can stand. The zero role is once, in a run that another line has opened.
type role int

const (
	// opens marks a line that no other program prints, so that it is read without what came before.
	opens role = 1 << iota
	// repeats marks a line that one run can print many times. Figures that it repeats are left out.
	repeats
	// replaces is repeats for a line of which the last counts.
	replaces
	// closes marks a line of the final summary, after which an opening line is another run's.
	closes
)

func higher(name, unit string) knownFigure {
	return knownFigure{name: name, unit: unit, better: Higher}
}
func lower(name, unit string) knownFigure { return knownFigure{name: name, unit: unit, better: Lower} }

func (f knownFigure) orQuotient(count, time string) knownFigure {
	f.count, f.time = count, time
	return f
}

func knownPrograms() []program {
	return []program{{
		name: "sysbench",
		figures: []knownFigure{
			higher("bandwidth", "MiB/s"), higher("events", "events/s").orQuotient("count", "time"),
			higher("read", "MiB/s"), higher("written", "MiB/s"), lower("latency", "ms"), lower("p95", "ms"),
		},
		lines: []lineForm{
			{pattern: `sysbench \d+\.\d+\S* \(using .*`, role: opens},
			{pattern: `Number of threads: (?P<threads>\d+)`},
			{pattern: `Prime numbers limit: (?P<primes>\d+)`},
			{pattern: `[Bb]lock size:? (?P<block>\d\S*)`},
			{pattern: `operation: (?P<operation>\w+)`},
			{pattern: `Doing (?P<test>.+) test`},
			{pattern: `events per second: {events}`, role: opens},
			{pattern: `transactions: \d+ \({events} per sec\.\)`, role: opens},
			{pattern: `\S+ MiB transferred \({bandwidth} MiB/sec\)`, role: opens},
			{pattern: `read, MiB/s: {read}`, role: opens},
			{pattern: `written, MiB/s: {written}`},
			{pattern: `total time: {time}s`},
			{pattern: `total number of events: {count}`, role: closes},
			{pattern: `avg: {latency}`},
			{pattern: `95th percentile: {p95}`},
			{pattern: `Threads fairness:`},
			{pattern: `FATAL: .*`, role: repeats, failure: "it met a fatal error"},
		},
	}, {
		name:    "fio",
		figures: []knownFigure{higher("iops", "op/s"), higher("bandwidth", "B/s"), lower("latency", "s")},
		lines: []lineForm{
			{
				pattern: `.+: \(g=\d+\): rw=(?P<rw>\w+), bs=(?:\(R\) )?(?P<bs>[\w.]+)\S* .*` +
					`ioengine=(?P<engine>\S+), iodepth=(?P<depth>\d+)`,
				role: opens | repeats,
			},
			{pattern: `fio-\d+\.\d+\S*`, role: opens},
			{pattern: `.+: \(groupid=\d+, jobs=\d+\): err= ?[1-9].*`, role: opens | repeats, failure: "a job failed"},
			{pattern: `(?P<section>.+): \(groupid=(?P<id>\d+), jobs=\d+\): err=.*`, role: opens | repeats},
			// The rates of jobs that end at different times do not add up, so only a group's only job has these.
			{pattern: `(?P<part>read|write|trim) ?: IOPS={iops}(?P<unit>[kM]?), BW=.*`, role: opens | repeats},
			{pattern: `lat \((?P<unit>[num]sec)\): min=.*, avg= ?{latency}, stdev=.*`, role: repeats},
			{pattern: `Run status group (?P<id>\d+) \(all jobs\):`, role: repeats | closes},
			{pattern: `(?P<part>READ|WRITE|TRIM): bw={bandwidth}(?P<unit>[kKMGT]?i?B/s) .*`},
			{pattern: `Disk stats \(read/write\):`},
		},
	}, {
		name:    "stress-ng",
		figures: []knownFigure{higher("rate", "op/s")},
		lines: []lineForm{
			{pattern: `stress-ng: info: \[\d+\] dispatching hogs: (?P<hogs>.+)`, role: opens},
			{pattern: `stress-ng: \w+: \[\d+\] (?P<part>[\w-]+) \d+(?: [\d.]+){3} {rate}(?: [\d.]+)+`, role: opens},
			{pattern: `stress-ng: \w+: \[\d+\] unsuccessful run .*`, role: closes, failure: "a stressor failed"},
			{pattern: `stress-ng: \w+: \[\d+\] successful run .*`, role: closes},
		},
	}, {
		name:    "hackbench",
		figures: []knownFigure{lower("time", "s")},
		lines: []lineForm{
			{
				pattern: `Running in (?P<mode>process|threaded) mode with (?P<groups>\d+) groups ` +
					`using (?P<fds>\d+) file descriptors each .*`,
				role: opens,
			},
			{pattern: `Each sender will pass (?P<loops>\d+) messages of (?P<size>\d+) bytes`, role: opens},
			{pattern: `Time: {time}`, role: closes},
		},
	}, {
		name: "dd",
		// dd rounds its own speed to two or three digits.
		figures: []knownFigure{higher("bandwidth", "B/s").orQuotient("count", "time")},
		lines: []lineForm{
			{pattern: `dd: (?:error )?(?:writing|reading|fsync|fdatasync) .*`, role: opens, failure: "it met an error"},
			{pattern: `(?:(?P<records>\d+)\+[01]|\d+\+\d+) records out`, role: opens},
			// Whole seconds are those of status=progress, unless the records came first.
			{
				pattern: `{count} bytes? (?:\(.*\) )?copied, (?P<number_time>\d+[.,]\d+(?:e-\d+)?) s(?:econds)?, .*B/s`,
				role:    opens | closes,
			},
			{pattern: `{count} bytes? (?:\(.*\) )?copied, {time} s(?:econds)?, .*B/s`, role: closes},
		},
	}, {
		name:    "iperf3",
		figures: []knownFigure{higher("bandwidth", "B/s")},
		binary:  true,
		lines: []lineForm{
			{pattern: `Connecting to host \S+, port \d+`, role: opens},
			{pattern: `Accepted connection from \S+, port \d+`, role: opens},
			{pattern: `(?P<direction>Reverse) mode, remote host .*`},
			{pattern: `\[ ID\](?:\[Role\])? Interval Transfer .*`, role: opens | repeats},
			// The sum of several streams comes after them.
			{
				pattern: `\[ ?(?:\d+|SUM)\](?:\[(?P<part>[RT]X)-[CS]\])? \S+ sec \S+ \w*Bytes ` +
					`{bandwidth} (?P<unit>\w*(?:bits|Bytes)/sec) (?:.* )?receiver`,
				role: replaces | closes,
			},
			{pattern: `iperf3: (?:error|interrupt) - .*`, role: closes, failure: "it did not finish"},
		},
	}, {
		name:    "redis-benchmark",
		figures: []knownFigure{higher("rate", "op/s"), lower("p50", "ms"), lower("p99", "ms")},
		lines: []lineForm{
			{pattern: `====== (?P<section>.+?)(?: \(.*\))? ======`, role: opens},
			{pattern: `(?P<clients>\d+) parallel clients`},
			{pattern: `(?P<size>\d+) bytes payload`},
			{pattern: `(?:throughput summary: )?{rate} requests per second`},
			{pattern: `[\d.]+ [\d.]+ {p50} [\d.]+ {p99} [\d.]+`},
			{pattern: `(?P<section>.+?)(?: \(.*\))?: {rate} requests per second(?:, p50={p50} msec)?`, role: opens},
			{pattern: `"test","rps",.*`, role: opens},
			{pattern: `"(?P<section>[^"]+?)(?: \(.*\))?","{rate}",(?:"[\d.]+",){2}"{p50}","[\d.]+","{p99}","[\d.]+"`},
		},
	}, {
		name:    "pgbench",
		figures: []knownFigure{higher("tps", "op/s"), lower("latency", "ms")},
		lines: []lineForm{
			{pattern: `pgbench \(\d.*\)`, role: opens},
			{pattern: `transaction type: (?P<script>.+)`, role: opens},
			{pattern: `scaling factor: (?P<scale>\d+)`},
			{pattern: `query mode: (?P<protocol>\w+)`},
			{pattern: `number of clients: (?P<clients>\d+)`},
			{pattern: `number of threads: (?P<threads>\d+)`},
			{pattern: `latency average = {latency} ms.*`},
			{
				pattern: `tps = {tps} \((?:without initial connection|including reconnection|excluding connections) .*`,
				role:    opens | closes,
			},
			{pattern: `(?:pgbench: \w+: )?Run was aborted.*`, failure: "it was aborted"},
		},
	}, {
		name: "wrk",
		figures: []knownFigure{
			higher(
				"rate",
				"op/s",
			),
			higher("bandwidth", "B/s"),
			lower("latency", "s"),
			lower("p50", "s"),
			lower("p99", "s"),
		},
		binary: true,
		lines: []lineForm{
			{pattern: `Running \w+ test @ \S+`, role: opens},
			{pattern: `(?P<threads>\d+) threads and (?P<connections>\d+) connections`, role: opens},
			{pattern: `Latency {latency}(?P<unit>[um]?s) \S+ \S+ \S+%`},
			{pattern: `50% {p50}(?P<unit>[um]?s)`},
			{pattern: `99% {p99}(?P<unit>[um]?s)`},
			{pattern: `Non-2xx or 3xx responses: \d+`, failure: "the server answered with errors"},
			{pattern: `Socket errors: connect \d+, read \d+, write \d+, timeout \d+`, failure: "connections failed"},
			{pattern: `Requests/sec: {rate}`, role: closes},
			{pattern: `Transfer/sec: {bandwidth}(?P<unit>[KMGT]?B)`},
		},
	}, {
		name: "perf bench",
		figures: []knownFigure{
			lower("latency", "us/op"), higher("bandwidth", "B/s"), higher("rate", "op/s"), lower("time", "s"),
		},
		binary: true,
		lines: []lineForm{
			{pattern: `# Running '?(?P<section>\w+/[\w-]+)'? benchmark(?::|\.\.\.)`, role: opens},
			{pattern: `# function '(?P<part>[\w-]+)' .*`},
			{pattern: `{latency} usecs/op`},
			{pattern: `{bandwidth}d? (?P<unit>(?:bytes|[KMG]B)/sec)`}, // perf's KB line has a stray d
			{pattern: `Averaged {rate} operations/sec .*`},
			{pattern: `Total time: {time} \[sec\]`},
			{pattern: `(?:Wokeup|Requeued) \d+ of \d+ threads in {time} (?P<unit>ms) .*`},
		},
	}}
}
