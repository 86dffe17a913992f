// Package textfile reads text as editors, terminals and PowerShell save it.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
)

// MaxSize is the most bytes that Read takes from one file.
const MaxSize = 256 << 20

// ErrTooLarge is wrapped by Read's error for a file over MaxSize.
var ErrTooLarge = errors.New("larger than 256 MB, the most that osdelta reads: check that it is the right file, or keep only the results")

// Read returns a file's text, decoded by Decode. The file may be a pipe.
// Errors name the path.
func Read(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return nil, fmt.Errorf("%s is a directory: name a file in it", path)
	}
	data, err := readAtMost(f, info.Size(), MaxSize)
	if err == nil {
		data, err = Decode(data)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return data, nil
}

// readAtMost reads r, which is expected to hold size bytes. A pipe holds more,
// and is gathered in chunks so that refusing it costs no more than the limit.
func readAtMost(r io.Reader, size, limit int64) ([]byte, error) {
	if size > limit {
		return nil, ErrTooLarge
	}
	var chunks [][]byte
	for total, next := int64(0), size+4096; ; next = 1 << 20 {
		chunk := make([]byte, next)
		n, err := io.ReadFull(r, chunk)
		chunks = append(chunks, chunk[:n])
		if total += int64(n); total > limit {
			return nil, ErrTooLarge
		}
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			break
		}
		if err != nil {
			return nil, err
		}
	}
	if len(chunks) == 1 {
		return chunks[0], nil
	}
	return bytes.Join(chunks, nil), nil
}
