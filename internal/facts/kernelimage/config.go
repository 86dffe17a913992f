package kernelimage

import (
	"bytes"
	"encoding/binary"
	"io"
	"os"
	"path/filepath"
)

// ReadConfig returns the text of a kernel's config: the one built into its image, or else the
// file config-RELEASE beside it. It is empty if there is neither. Unlike a kernel's facts, the text
// also names the options that are off, which a new build would otherwise give their defaults.
func ReadConfig(path string) ([]byte, error) {
	file, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	image, err := Identify(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return nil, err
	}
	if unpacked, err := Unpack(bytes.NewReader(file), int64(len(file))); err == nil {
		if config := builtInConfig(readSome(unpacked)); len(config) > 0 {
			return config, nil
		}
	}
	path, err = filepath.EvalSymlinks(path)
	config, _ := os.ReadFile(filepath.Join(filepath.Dir(path), "config-"+image.Release))
	return config, err
}

// builtInConfig finds what CONFIG_IKCONFIG puts in a kernel, if its compression is one that Decompress reads.
func builtInConfig(image []byte) []byte {
	// The places in a bzImage are those of the x86 boot protocol.
	const setupSectorsAt, magicAt, payloadOffsetAt, sector = 0x1f1, 0x202, 0x248, 512
	if len(image) > payloadOffsetAt+4 && string(image[magicAt:magicAt+4]) == "HdrS" {
		payload := (int64(image[setupSectorsAt])+1)*sector + int64(binary.LittleEndian.Uint32(image[payloadOffsetAt:]))
		image = decompressed(image[min(payload, int64(len(image))):])
	}
	_, rest, _ := bytes.Cut(image, []byte("IKCFG_ST"))
	if packed, _, whole := bytes.Cut(rest, []byte("IKCFG_ED")); whole {
		return decompressed(packed)
	}
	return nil
}

func decompressed(data []byte) []byte {
	r, compressed, err := Decompress(bytes.NewReader(data))
	if err != nil || !compressed {
		return nil
	}
	return readSome(r)
}

// readSome stops at an error, since other data follows a payload.
func readSome(r io.Reader) []byte {
	const largestKernel = 256 << 20
	data, _ := io.ReadAll(io.LimitReader(r, largestKernel))
	return data
}
