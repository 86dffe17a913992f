package k8s

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/osdelta/osdelta/internal/target/internal/process"
	"github.com/osdelta/osdelta/internal/text/tail"
)

// callLimit bounds one short run of kubectl.
const callLimit = time.Minute

// A kubectl runs the user's kubectl against one cluster. Empty fields mean its own defaults.
type kubectl struct {
	program, workDir   string
	context, namespace string
}

// findKubectl holds on to the current context, so that a `kubectl config use-context`
// in another terminal does not send the rest of a run to another cluster.
func findKubectl(workDir string) (*kubectl, error) {
	program, err := exec.LookPath("kubectl")
	if err != nil {
		return nil, errors.New("kubectl is not on the PATH: install it, and check that `kubectl get pods` works")
	}
	k := kubectl{program: program, workDir: workDir}
	// Inside a pod there is no context, and kubectl uses the pod's service account.
	if out, err := k.run(context.Background(), nil, "config", "current-context"); err == nil {
		k.context = strings.TrimSpace(string(out.stdout))
	}
	return &k, nil
}

func (k kubectl) argv(args ...string) []string {
	argv := []string{k.program}
	if k.context != "" {
		argv = append(argv, "--context="+k.context)
	}
	if k.namespace != "" {
		argv = append(argv, "--namespace="+k.namespace)
	}
	return append(argv, args...)
}

// output is what kubectl printed. Its warnings are in stderr.
type output struct {
	stdout []byte
	stderr string
}

// A kubectlError is a run of kubectl that failed.
type kubectlError struct{ verb, stderr string }

func (e *kubectlError) Error() string {
	// Where no server answers, kubectl logs each attempt before it sums them up.
	lines := slices.DeleteFunc(strings.Split(e.stderr, "\n"), func(line string) bool {
		return strings.Contains(line, "memcache.go:")
	})
	return fmt.Sprintf("kubectl %s failed: %s", e.verb, tail.Lines(strings.Join(lines, "\n"), 5))
}

// says reports whether err is a failure of kubectl that printed any of the texts.
func says(err error, texts ...string) bool {
	failure, ok := errors.AsType[*kubectlError](err)
	return ok && slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(failure.stderr, text) })
}

// stream runs kubectl until it or ctx ends, and has read consume its output.
// It returns kubectl's standard error.
func (k kubectl) stream(ctx context.Context, input []byte, read func(io.Reader) error, args ...string) (string, error) {
	argv := k.argv(args...)
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = k.workDir
	process.NoTerminal(cmd)
	p, err := process.StartTied(cmd)
	if err != nil {
		return "", err
	}
	defer p.Stop(0)
	defer context.AfterFunc(ctx, func() { p.Stop(0) })()
	go func() {
		_, _ = p.Write(input) // a kubectl that does not read it says why
		p.CloseWrite()
	}()
	if err := read(p); err != nil && ctx.Err() == nil {
		return "", fmt.Errorf("reading the output of kubectl %s: %w", args[0], err)
	}
	<-p.Exited()
	stderr := string(p.Stderr.Bytes())
	if ctx.Err() != nil {
		return stderr, context.Cause(ctx)
	}
	if p.ExitCode() != 0 {
		return stderr, &kubectlError{verb: args[0], stderr: stderr}
	}
	return stderr, nil
}

// run runs a short command once.
func (k kubectl) run(ctx context.Context, input []byte, args ...string) (out output, err error) {
	silent := fmt.Errorf("kubectl %s gave no answer for %v", args[0], callLimit)
	ctx, cancel := context.WithTimeoutCause(ctx, callLimit, silent)
	defer cancel()
	out.stderr, err = k.stream(ctx, input, func(r io.Reader) (err error) {
		out.stdout, err = io.ReadAll(r)
		return err
	}, args...)
	return out, err
}

// passingFaults are how kubectl reports a server that is restarting, busy or out of reach.
var passingFaults = []string{
	"Unable to connect to the server", "was refused", "connection refused", "connection reset", "EOF",
	"(InternalError)", "(ServiceUnavailable)", "(Timeout)", "(TooManyRequests)", "etcdserver:",
}

// call is run, with two more attempts after a passing fault.
func (k kubectl) call(ctx context.Context, input []byte, args ...string) (output, error) {
	for attempt := 1; ; attempt++ {
		out, err := k.run(ctx, input, args...)
		if attempt == 3 || !says(err, passingFaults...) {
			return out, err
		}
		pause(ctx, time.Duration(attempt)*time.Second)
	}
}

// create sends objects to the server, and returns what it made of them as JSON.
func (k kubectl) create(ctx context.Context, manifest []byte, flags ...string) (output, error) {
	// The server checks the objects. Checking them here too would download its whole schema.
	args := []string{"create", "--filename=-", "--validate=false", "--output=json"}
	return k.call(ctx, manifest, append(args, flags...)...)
}

// eachJSON calls use with each of the values that follow one another in r. A value
// that is cut short ends them, as it means that kubectl ended.
func eachJSON[T any](r io.Reader, use func(T)) error {
	decoder := json.NewDecoder(r)
	for {
		var value T
		err := decoder.Decode(&value)
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return nil
		}
		if err != nil {
			return err
		}
		use(value)
	}
}

// pause returns early if ctx ends.
func pause(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
