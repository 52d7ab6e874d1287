package plugin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"
	goplugin "github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"

	"beamloom/schema"
)

// longestTempDir leaves room for the socket's name within the 104 bytes that macOS allows.
const longestTempDir = 64

// target is one driver of one program.
type target struct{ program, role, engine string }

// process is a running adapter, as the host sees it.
type process struct {
	target
	command    *exec.Cmd
	client     *goplugin.Client
	connection *grpc.ClientConn
	output     tail
	scratch    string
	kill       func() // with its children, and at most once
	ending     string // how it ended, once stopped
}

func launch(ctx context.Context, t target, slot int) (*process, error) {
	if os.Getenv(cookieVariable) != "" {
		return nil, errors.New("this program was launched as an adapter, but does not call plugin.ServeIfLaunched")
	}
	parent := os.TempDir()
	if len(parent) > longestTempDir && runtime.GOOS != "windows" {
		parent = "/tmp"
	}
	scratch, err := os.MkdirTemp(parent, "beamloom-")
	if err != nil {
		return nil, err
	}
	// The caller's context bounds only the start; the process then serves other calls too.
	starting, abandon := context.WithCancel(context.Background())
	defer context.AfterFunc(ctx, abandon)()
	p := &process{target: t, scratch: scratch, command: exec.CommandContext(starting, t.program)}
	p.command.Env = append(os.Environ(), "TMPDIR="+scratch, "TMP="+scratch, "TEMP="+scratch,
		scratchVariable+"="+scratch, slotVariable+"="+strconv.Itoa(slot))
	group, err := newGroup(p.command)
	if err != nil {
		return nil, errors.Join(err, os.Remove(scratch))
	}
	p.kill = sync.OnceFunc(group.kill)
	p.command.Cancel = func() error { p.kill(); return nil }
	if err := p.connect(group); err != nil {
		p.stop()
		if strings.Contains(err.Error(), "ncompatible API version") {
			return nil, schema.BadInput("%s speaks another protocol than this beamloom's version %d; rebuild it: %w",
				t.program, ProtocolVersion, err)
		}
		firstLine, _, _ := strings.Cut(err.Error(), "\n")
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("%s did not start as an adapter: %s%s",
			t.program, firstLine, p.output.quote()))
	}
	return p, nil
}

func (p *process) connect(group *group) error {
	var output io.Writer = &p.output
	if os.Getenv(logVariable) != "" {
		output = io.MultiWriter(output, os.Stderr)
	}
	p.client = goplugin.NewClient(&goplugin.ClientConfig{
		HandshakeConfig:  handshake,
		Plugins:          goplugin.PluginSet{serviceName: &binding{process: p}},
		AllowedProtocols: []goplugin.Protocol{goplugin.ProtocolGRPC},
		Cmd:              p.command,
		SkipHostEnv:      true,
		// Elsewhere the socket lies in a private folder; Windows uses a loopback port.
		AutoMTLS: runtime.GOOS == "windows",
		Logger:   hclog.NewNullLogger(),
		Stderr:   output,
		GRPCDialOptions: []grpc.DialOption{
			grpc.WithStaticStreamWindowSize(streamWindowBytes), grpc.WithStaticConnWindowSize(streamWindowBytes),
			grpc.WithReadBufferSize(socketBufferBytes),
		},
	})
	protocol, err := p.client.Client()
	if err != nil {
		return err
	}
	connection, err := protocol.Dispense(serviceName)
	if err != nil {
		return err
	}
	p.connection = connection.(*grpc.ClientConn)
	return group.started()
}

// stop kills the process and its children, and removes its files.
func (p *process) stop() {
	p.kill()
	reaped := make(chan struct{})
	go func() {
		p.client.Kill()
		close(reaped)
	}()
	select {
	case <-reaped:
		p.ending = fmt.Sprint(p.command.ProcessState)
	case <-time.After(closingTime): // a daemon that left the group holds the output open
		p.ending = "status unknown"
	}
	_ = os.RemoveAll(p.scratch) // nothing more can be done about a file that stays
}

// close lets the engine release its simulator first.
func (p *process) close() error {
	defer p.stop()
	c, err := p.call(context.Background(), closeMethod, nothing{}, closingTime)
	if err != nil {
		return err
	}
	defer c.cancel(nil)
	return c.end()
}

// discard ends a process whose call failed, and adds what is then known to the error.
func (p *process) discard(err error) error {
	if errors.Is(err, errLost) {
		p.stop()
		err = fmt.Errorf("its process ended (%s)", p.ending)
	} else if silence := new(silenceError); errors.As(err, &silence) {
		p.stop()
	} else {
		_ = p.close() // the first error is the one that explains
	}
	if schema.IsBadInput(err) {
		return err
	}
	return fmt.Errorf("%w%s", err, p.output.quote())
}
