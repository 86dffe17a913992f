package importer

import (
	"fmt"
	"testing"
)

// promptStyles must each be recognised as a prompt.
var promptStyles = []string{
	"$ ", "# ", "% ", "❯ ", "+ ", "└─$ ",
	"me@box:~/src$ ",
	"(venv) root@box:/src# ",
	"[me@box src]$ ",
	"box:~# ",
	"/ # ",
	"~/src $ ",
	"bash-5.2$ ",
	"box% ",
	"me@box src % ",
	"➜  src git:(main) ✗ ",
	`PS C:\Users\me> `,
	"me@box ~/src (main) $ ",
	"src on main [!] ❯ ",
	"\x1b]0;me@box: ~\a\x1b[01;32mme@box\x1b[00m:\x1b[01;34m~\x1b[00m$ ",
}

// labelledRun is a result of time -v, which names its command.
func labelledRun(command, elapsed string) string {
	return fmt.Sprintf("\tCommand being timed: %q\n%s%s\n", command, verboseElapsed, elapsed)
}

func promptCases() []importCase {
	const (
		one = "real 1.00\n"
		two = "real 2.00\n"
	)
	pooled := []string{"cmd/timed wall=1", "cmd/timed wall=2"}
	apart := []string{"cmd/make wall=1", "cmd/make test wall=2"}
	cases := []importCase{
		reads("same work",
			"$ time make >a.log 2>&1\n"+one+"$ /usr/bin/time -p -o t 'make' >b.log # again\n"+two,
			pooled...),
		reads("tee", "$ time make\n"+one+"$ time make |& tee b.log\n"+two, pooled...),
		reads("loop", "$ for i in 1 2; do make clean; time make; done\n"+one+two, pooled...),
		reads("loop variable", "$ for j in 1 2; do time make -j$j; done\n"+one+two,
			append(pooled, "! mixed-commands")...),
		reads("one line", "$ time make && { time make test; } 2>&1\n"+one+two, apart...),
		reads("loop of two", "$ for i in 1 2\n> do time make\n> time make test\n> done\n"+one+two+one+two,
			append(apart, apart...)...),
		refuses("two loops", "$ for i in 1 2; do time a; done; for i in 1 2; do time b; done\n"+one+one+two+two,
			"cannot be told apart"),
		reads("continued", "$ time make\n"+one+"$ time make \\\n  test\n"+two, apart...),
		reads("output like a prompt",
			"$ time make\n$ tsc\n# example.com/pkg\n> build\n50% done\n# time taken: 3s\n"+one+
				"$ time make test\n"+two,
			apart...),
		reads("scripts", "$ ./a.sh\n"+one+"$ ./b.sh\n"+two, "cmd/./a.sh wall=1", "cmd/./b.sh wall=2"),
		reads("cat", "me@box:~$ cat 1.txt\n"+one+"me@box:~$ cat 2.txt\n"+two, pooled...),
		reads("cat of named files", "me@box:~$ cat old.txt\n"+one+"me@box:~$ cat new.txt\n"+two,
			"old.txt: cmd/timed wall=1", "new.txt: cmd/timed wall=2"),
		reads("directories", "me@box:~/a$ time make\n"+one+"me@box:~/b$ time make\n"+two,
			"in ~/a: cmd/timed wall=1", "in ~/b: cmd/timed wall=2"),
		reads("wrappers", "$ time make\n"+one+"$ CC=clang taskset -c 0 time make\n"+two,
			"cmd/make wall=1", "cmd/CC=clang taskset -c 0 make wall=2"),
		reads("group", "$ time (make; make test)\n"+one+"$ time make\n"+two,
			"cmd/( make ; make test ) wall=1", "cmd/make wall=2"),
		reads("first prompt not copied", one+"$ time make\n"+two, "cmd/timed wall=1", "cmd/make wall=2"),
		reads("typing slip", "$ time mak\nbash: mak: command not found\n"+one+"$ time makk\b \be\n"+two,
			"cmd/timed wall=2", "! failed-command"),
		reads("line editing",
			"$ time make\n"+one+"$ time mxxe tst\b\b\x1b[1@e\x1b[6D\x1b[2P\x1b[2@ak\x1b[6C junk\x1b[5D\x1b[K\n"+two,
			apart...),
		reads("zsh failure",
			"box% time mak\nzsh: command not found: mak\nmak  0.00s user 0.00s system 63% cpu 0.001 total\n%\n"+
				"box% time make\nmake  1.00s user 0.00s system 63% cpu 2.000 total\n",
			"cmd/timed wall=2 user=1 sys=0", "! failed-command"),
		reads("earlier failure", "$ mak\nbash: mak: command not found\n$ time make\n"+one, "cmd/timed wall=1"),
		reads("labels", labelledRun("make", "0:01.00")+labelledRun("make test", "0:02.00"), apart...),
		reads("label beats prompt", "$ time make\n"+one+labelledRun("make test", "0:02.00"), apart...),
		reads("label ends like prompt", "$ time make\n"+one+labelledRun("cmake", "0:02.00"),
			"cmd/make wall=1", "cmd/cmake wall=2"),
	}
	for _, style := range promptStyles {
		text := style + "time make\n" + one +
			style + "ls\nMakefile\n" +
			style + "time make test\n" + two
		cases = append(cases, reads("prompt "+style, text, apart...))
	}
	return cases
}

func TestPrompts(t *testing.T) { runCases(t, promptCases()) }
