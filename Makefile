# A static binary can be its own agent in Alpine or an initramfs.
export CGO_ENABLED = 0

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
LDFLAGS = -s -w -X github.com/osdelta/osdelta/internal/cli.release=$(VERSION)
BUILD = go build -trimpath -ldflags '$(LDFLAGS)'

.PHONY: build install test lint dist calibrate clean

build:
	$(BUILD) -o osdelta ./cmd/osdelta

install:
	go install -trimpath -ldflags '$(LDFLAGS)' ./cmd/osdelta

test:
	go test ./...

lint:
	golangci-lint run

dist:
	go run ./tools/dist -version '$(VERSION)' -ldflags '$(LDFLAGS)' -o dist

# A benchmark, not a test: it needs an idle machine. See docs/accuracy.md.
calibrate: build
	go run ./tools/calibrate -osdelta ./osdelta $(ARGS)

clean:
	rm -rf osdelta dist
