package boundary

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"

	"github.com/osdelta/osdelta/internal/agent/measure"
	"github.com/osdelta/osdelta/internal/agent/wire"
	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/record"
)

const (
	smallFiles = 100
	smallSize  = 4 << 10
	largeSize  = 32 << 20
)

var errChanged = errors.New("self-check failed: a file came back changed")

func (v Visit) checkFiles(record.Spec) error {
	if v.NoFiles != "" {
		return measure.Skipf("%s", v.NoFiles)
	}
	return nil
}

func (v Visit) files(ctx context.Context, _ record.Spec) (record.Values, error) {
	place, err := v.startPeer(ctx, wire.Peer{Directory: true})
	if err != nil {
		return nil, err
	}
	type result struct {
		values record.Values
		err    error
	}
	done := make(chan result, 1)
	go func() { // a call on a file cannot be cancelled
		values, err := v.timeFiles(filepath.Join(v.Root, filepath.FromSlash(place)))
		done <- result{values, err}
	}()
	select {
	case r := <-done:
		return r.values, r.err
	case <-ctx.Done():
		return nil, errors.New("WSL's file server did not finish")
	}
}

func (v Visit) timeFiles(dir string) (record.Values, error) {
	if _, err := os.Stat(dir); err != nil { // this also connects, which is not timed
		return nil, fmt.Errorf("%w: Windows reaches only the distro's own file systems, so check dir=", err)
	}
	content := make([]byte, largeSize)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	small, err := v.seconds(func() error { return churn(dir, content) })
	if err != nil {
		return nil, err
	}
	large := filepath.Join(dir, "large")
	written, err := v.seconds(func() error { return os.WriteFile(large, content, 0o600) })
	if err != nil {
		return nil, err
	}
	var back []byte
	read, err := v.seconds(func() (err error) {
		back, err = os.ReadFile(large)
		return err
	})
	if err == nil && !bytes.Equal(back, content) {
		err = errChanged
	}
	return record.Values{
		bench.Latency.Is(small / smallFiles),
		bench.ToLinux.Is(largeSize / written), bench.ToWindows.Is(largeSize / read),
	}, err
}

// churn writes, lists, reads and deletes the small files, each with its own part of content.
func churn(dir string, content []byte) error {
	file := func(i int) (string, []byte) {
		return filepath.Join(dir, strconv.Itoa(i)), content[i*smallSize:][:smallSize]
	}
	for i := range smallFiles {
		path, data := file(i)
		if err := os.WriteFile(path, data, 0o600); err != nil {
			return err
		}
	}
	if listed, err := os.ReadDir(dir); err != nil || len(listed) != smallFiles {
		return errors.Join(err, fmt.Errorf("self-check failed: %d files of %d are listed", len(listed), smallFiles))
	}
	for i := range smallFiles {
		path, data := file(i)
		back, err := os.ReadFile(path)
		if err == nil && !bytes.Equal(back, data) {
			err = errChanged
		}
		if err := errors.Join(err, os.Remove(path)); err != nil {
			return err
		}
	}
	return nil
}
