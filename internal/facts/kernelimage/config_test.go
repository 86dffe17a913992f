package kernelimage

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"testing"

	"github.com/osdelta/osdelta/internal/testrig"
)

func withGzip(before, text, after string) []byte {
	packed := bytes.NewBufferString(before)
	w := gzip.NewWriter(packed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return append(packed.Bytes(), after...)
}

const someConfig = "# CONFIG_SMP is not set\n"

func imagesWithConfig() (plain, bzImage []byte) {
	plain = withGzip("code IKCFG_ST", someConfig, "IKCFG_ED code")
	setup := make([]byte, 1024+16)
	setup[0x1f1] = 1
	copy(setup[0x202:], "HdrS")
	binary.LittleEndian.PutUint32(setup[0x248:], 16)
	return plain, withGzip(string(setup), string(plain), "the decompressor's code")
}

func TestBuiltInConfig(t *testing.T) {
	plain, bzImage := imagesWithConfig()
	for _, image := range [][]byte{plain, bzImage} {
		if got := builtInConfig(image); string(got) != someConfig {
			t.Errorf("got %q", got)
		}
	}
}

func TestConfigBesideAKernel(t *testing.T) {
	config, err := ReadConfig(testrig.File(t, "vmlinuz-6.12"))
	if err != nil || !bytes.Contains(config, []byte(" is not set\n")) {
		t.Errorf("got %.80q and %v", config, err)
	}
}

func FuzzBuiltInConfig(f *testing.F) {
	plain, bzImage := imagesWithConfig()
	f.Add(plain)
	f.Add(bzImage)
	f.Fuzz(func(t *testing.T, image []byte) {
		marked := bytes.Contains(image, []byte("IKCFG_ST")) || bytes.Contains(image, []byte("HdrS"))
		if got := builtInConfig(image); len(got) > 0 && !marked {
			t.Errorf("found %q", got)
		}
	})
}
