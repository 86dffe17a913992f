package sampler

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/osdelta/osdelta/internal/record"
)

// Symbols names the addresses of the running kernel. They hold for one boot, and never leave the agent.
type Symbols []symbol

type symbol struct {
	address uint64
	name    string
}

// ReadSymbols reads the functions of the kernel and of the modules that are loaded now.
// A DeniedError says that they cannot be had.
func ReadSymbols() (Symbols, error) {
	f, err := os.Open("/proc/kallsyms")
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, errNoNames
	case err != nil:
		return nil, errHidden
	}
	defer f.Close()
	return parseSymbols(f)
}

func parseSymbols(r io.Reader) (Symbols, error) {
	var symbols Symbols
	lines := bufio.NewScanner(r)
	for lines.Scan() {
		hex, rest, _ := bytes.Cut(lines.Bytes(), []byte(" "))
		if len(rest) < 3 || !strings.ContainsRune("tTwW", rune(rest[0])) ||
			bytes.HasPrefix(rest[2:], []byte("__pfx_")) {
			continue
		}
		address, err := strconv.ParseUint(string(hex), 16, 64)
		if name := functionName(string(rest[2:])); err == nil && address != 0 && name != "" {
			symbols = append(symbols, symbol{address, name})
		}
	}
	if err := lines.Err(); err != nil {
		return nil, err
	}
	if len(symbols) == 0 {
		return nil, errHidden // without the right, every address reads as zero
	}
	// Of several names for one address, a function's own comes before that of its section.
	slices.SortFunc(symbols, func(x, y symbol) int {
		if x.address != y.address {
			return cmp.Compare(x.address, y.address)
		}
		return cmp.Or(cmp.Compare(sectionRank(x.name), sectionRank(y.name)), cmp.Compare(x.name, y.name))
	})
	return slices.CompactFunc(symbols, func(x, y symbol) bool { return x.address == y.address }), nil
}

// functionName cuts off the module, and what the compiler adds to its copies, as ".isra.0".
func functionName(text string) string {
	if strings.HasPrefix(text, "bpf_prog_") && strings.HasSuffix(text, "[bpf]") {
		return "bpf_prog" // the rest is a digest, and a name that its user chose
	}
	if end := strings.IndexAny(text, ".;$ \t\r"); end >= 0 {
		return text[:end]
	}
	return text
}

func sectionRank(name string) int {
	if strings.HasSuffix(name, "text") || strings.HasSuffix(name, "_start") || strings.HasSuffix(name, "_end") {
		return 1
	}
	return 0
}

// longestFunction keeps the last function from taking all that lies beyond it. The list has no sizes.
const longestFunction = 128 << 10

func (s Symbols) name(address uint64) string {
	i := sort.Search(len(s), func(i int) bool { return s[i].address > address }) - 1
	if i < 0 || address-s[i].address > longestFunction {
		return record.UnknownFrame
	}
	return s[i].name
}
