package qemu

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/osdelta/osdelta/internal/facts"
)

// A kernel is an image that QEMU can boot.
type kernel struct {
	// path is absolute and free of symbolic links.
	path    string
	arch    string // as GOARCH
	release string
	// packed marks an image that must be decompressed for QEMU.
	packed bool
}

// headerSize covers an x86 image's setup code, which holds its release.
const headerSize = 64 << 10

var errNoKernel = errors.New("it is not a Linux kernel for amd64 or arm64: give an image such as /boot/vmlinuz-VERSION (unpack a .deb with dpkg-deb -x)")

func readKernel(name string) (kernel, error) {
	k, err := identify(name)
	switch {
	case os.IsPermission(err):
		return k, fmt.Errorf("cannot read the kernel: %w; use a copy that you can read", err)
	case os.IsNotExist(err):
		return k, fmt.Errorf("the kernel %s does not exist", name)
	case err != nil:
		return k, fmt.Errorf("cannot boot %s: %w", name, err)
	}
	return k, nil
}

func identify(name string) (k kernel, err error) {
	if k.path, err = filepath.Abs(name); err != nil {
		return k, err
	}
	if k.path, err = filepath.EvalSymlinks(k.path); err != nil {
		return k, err
	}
	info, err := os.Stat(k.path)
	if err != nil || !info.Mode().IsRegular() {
		return k, errNoKernel
	}
	f, err := os.Open(k.path)
	if err != nil {
		return k, err
	}
	defer f.Close()
	image, packed, err := unpackKernel(f)
	if err != nil {
		return k, errNoKernel
	}
	k.packed = packed
	head := make([]byte, headerSize)
	if _, err := io.ReadFull(image, head); err != nil {
		return k, errNoKernel
	}
	switch {
	case string(head[0x202:0x206]) == "HdrS" && !packed:
		k.arch = "amd64"
		k.release, err = bzImageRelease(head, info.Size())
		return k, err
	case string(head[0x38:0x3c]) == "ARM\x64":
		k.arch = "arm64"
	case string(head[:4]) == elf.ELFMAG && elf.Machine(binary.LittleEndian.Uint16(head[18:])) == elf.EM_X86_64:
		k.arch = "amd64"
	default:
		return k, errNoKernel
	}
	k.release, err = bannerRelease(io.MultiReader(bytes.NewReader(head), image))
	return k, err
}

// unpackKernel undoes the compression round a whole image, as on arm64: a
// plain one, or that of an EFI program which holds the image ("zboot").
func unpackKernel(f *os.File) (image io.Reader, packed bool, err error) {
	var head [16]byte
	if _, err := f.ReadAt(head[:], 0); err != nil {
		return nil, false, err
	}
	var payload io.Reader = f
	if string(head[:2]) == "MZ" && string(head[4:8]) == "zimg" {
		payload = io.NewSectionReader(f, int64(binary.LittleEndian.Uint32(head[8:])), int64(binary.LittleEndian.Uint32(head[12:])))
	}
	return decompress(payload)
}

// bzImageRelease follows the kernel's Documentation/arch/x86/boot.rst.
func bzImageRelease(head []byte, size int64) (string, error) {
	le := binary.LittleEndian
	if whole := (int64(head[0x1f1])+1)*512 + int64(le.Uint32(head[0x1f4:]))*16; size+16 < whole {
		return "", fmt.Errorf("the image is cut short, at %d of %d bytes: copy it again", size, whole)
	}
	if hasFlags := le.Uint16(head[0x206:]) >= 0x20c; hasFlags && head[0x236]&1 == 0 {
		return "", errNoKernel // 32 bits
	}
	version, _, _ := bytes.Cut(head[min(0x200+int(le.Uint16(head[0x20e:])), len(head)):], []byte{0})
	release, _, _ := strings.Cut(string(version), " ")
	if release == "" || release[0] < '0' || release[0] > '9' {
		return "", errNoKernel
	}
	return release, nil
}

// bannerRelease finds the text of /proc/version.
func bannerRelease(image io.Reader) (string, error) {
	const overlap = 128
	banner := regexp.MustCompile(`Linux version (\d+\.\d+[!-~]{0,64}) \(`)
	window := make([]byte, 1<<20)
	for {
		n, err := io.ReadFull(image, window[overlap:])
		if match := banner.FindSubmatch(window[:overlap+n]); match != nil {
			return string(match[1]), nil
		}
		if err != nil {
			return "", errNoKernel
		}
		copy(window, window[len(window)-overlap:])
	}
}

// buildTree returns the directory in which the kernel was built, if it still lies there.
func (k kernel) buildTree() (string, bool) {
	dir := filepath.Dir(k.path)
	for _, tree := range []string{dir, filepath.Join(dir, "../../..")} {
		if _, err := os.Stat(filepath.Join(tree, "include/config/kernel.release")); err == nil {
			return tree, true
		}
	}
	return "", false
}

// findConfig returns the options of the config file that belongs to the kernel.
func findConfig(k kernel, modules string) facts.Set {
	paths := []string{filepath.Join(filepath.Dir(k.path), "config-"+k.release)}
	if tree, ok := k.buildTree(); ok {
		paths = append(paths, filepath.Join(tree, ".config"))
	}
	if modules != "" {
		paths = append(paths, filepath.Join(modules, "config"), filepath.Join(modules, "../../../boot/config-"+k.release))
	}
	for _, path := range paths {
		if data, err := os.ReadFile(path); err == nil {
			return facts.ParseConfig(data)
		}
	}
	return nil
}
