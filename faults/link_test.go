package faults_test

import (
	"errors"
	"io"
	"net"
	"os"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/chaoslock/chaoslock/faults"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// rig is a link in front of a listener whose connections the test takes by hand.
type rig struct {
	testing.TB
	*faults.Link
	server *net.TCPListener
}

func newRig(t testing.TB, config ...faults.LinkConfig) rig {
	server, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(t, err)
	c := append(config, faults.LinkConfig{})[0]
	c.Upstream = server.Addr().String
	link, err := faults.NewLink(c)
	must(t, err)
	t.Cleanup(func() {
		link.Close()
		server.Close()
	})
	return rig{t, link, server}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (r rig) ready(conn net.Conn, err error) net.Conn {
	must(r, err)
	must(r, conn.SetDeadline(time.Now().Add(time.Minute)))
	r.Cleanup(func() { conn.Close() })
	return conn
}

func (r rig) dial() net.Conn {
	return r.ready(new(net.Dialer).DialContext(r.Context(), "tcp", r.Addr()))
}
func (r rig) accept() net.Conn { return r.ready(r.server.Accept()) }

// connect returns both ends of a connection that has carried a byte.
func (r rig) connect() (caller, server net.Conn) {
	caller, server = r.dial(), r.accept()
	r.send(caller, "?")
	r.expect(server, "?")
	return caller, server
}

func (r rig) send(conn net.Conn, text string) {
	r.Helper()
	_, err := io.WriteString(conn, text)
	must(r, err)
}

func (r rig) expect(conn net.Conn, want string) {
	r.Helper()
	got := make([]byte, len(want))
	if _, err := io.ReadFull(conn, got); err != nil || string(got) != want {
		r.Fatalf("read %q, %v; want %q", got, err, want)
	}
}

func (r rig) expectError(conn net.Conn, want error) {
	r.Helper()
	if n, err := conn.Read(make([]byte, 1)); !errors.Is(err, want) {
		r.Fatalf("read %d bytes, %v; want %v", n, err, want)
	}
}

func (r rig) expectSilence(conn net.Conn) {
	r.Helper()
	must(r, conn.SetReadDeadline(time.Now().Add(30*time.Millisecond)))
	r.expectError(conn, os.ErrDeadlineExceeded)
	must(r, conn.SetReadDeadline(time.Now().Add(time.Minute)))
}

func (r rig) awaitHit(rule *faults.Rule) {
	for deadline := time.Now().Add(time.Minute); rule.Hits() == 0; runtime.Gosched() {
		if time.Now().After(deadline) {
			r.Fatal("nothing met the rule")
		}
	}
}

func TestAHoldKeepsBytesAndTheCloseUntilItIsLifted(t *testing.T) {
	r := newRig(t)
	caller, server := r.connect()
	rule := &faults.Rule{Hold: true}
	lift := r.Add(faults.Both, rule)
	if rule.Hits() != 0 || !(faults.Path{Link: r.Link}).Impaired() {
		t.Fatalf("hits %d, or not impaired", rule.Hits())
	}
	r.send(caller, "one")
	r.send(caller, "two")
	caller.Close()
	r.awaitHit(rule)
	r.expectSilence(server)
	lift()
	r.expect(server, "onetwo")
	r.expectError(server, io.EOF)
}

func TestAHoldInOneDirectionLeavesTheOther(t *testing.T) {
	r := newRig(t)
	caller, server := r.connect()
	lift := r.Add(faults.Replies, &faults.Rule{Hold: true})
	r.send(caller, "request")
	r.expect(server, "request")
	r.send(server, "reply")
	r.expectSilence(caller)
	lift()
	r.expect(caller, "reply")
}

func TestAHoldKeepsNewConnectionsFromTheServer(t *testing.T) {
	r := newRig(t)
	rule := &faults.Rule{Hold: true}
	lift := r.Add(faults.Both, rule)
	r.send(r.dial(), "hello")
	r.awaitHit(rule)
	must(t, r.server.SetDeadline(time.Now().Add(30*time.Millisecond)))
	if _, err := r.server.Accept(); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Fatalf("the server was reached: %v", err)
	}
	must(t, r.server.SetDeadline(time.Time{}))
	lift()
	r.expect(r.accept(), "hello")
}

func TestADelayOutlastsItsRuleAndKeepsOrder(t *testing.T) {
	r := newRig(t)
	caller, server := r.connect()
	rule := &faults.Rule{Delay: 80 * time.Millisecond}
	lift := r.Add(faults.Requests, rule)
	sent := time.Now()
	r.send(caller, "slow")
	r.awaitHit(rule)
	lift()
	r.send(caller, "fast")
	r.expect(server, "s")
	if took := time.Since(sent); took < rule.Delay {
		t.Errorf("it arrived after %v", took)
	}
	r.expect(server, "lowfast")
}

func TestResetSendsAnRSTToBothEnds(t *testing.T) {
	r := newRig(t)
	caller, server := r.connect()
	if n := (faults.Path{Link: r.Link}).Reset(); n != 1 {
		t.Errorf("reset %d connections", n)
	}
	r.expectError(caller, syscall.ECONNRESET)
	r.expectError(server, syscall.ECONNRESET)
	r.connect()
}

func TestSeverDeliversWhatWasSentAndNothingMore(t *testing.T) {
	r := newRig(t)
	caller, server := r.connect()
	rule := &faults.Rule{Hold: true}
	lift := r.Add(faults.Requests, rule)
	r.send(caller, "x")
	r.awaitHit(rule)
	r.Sever()
	r.expectError(r.dial(), io.EOF)
	lift()
	r.expect(server, "x")
	r.expectError(server, io.EOF)
}

func TestCloseEndsALinkThatHoldsMoreThanItCanKeep(t *testing.T) {
	r := newRig(t)
	caller, _ := r.connect()
	r.Add(faults.Both, &faults.Rule{Hold: true})
	must(t, caller.SetWriteDeadline(time.Now().Add(300*time.Millisecond)))
	if n, err := caller.Write(make([]byte, 256<<20)); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("the gate took %d bytes without pushing back: %v", n, err)
	}
}

func TestABandwidthLimitSpreadsBytesOut(t *testing.T) {
	r := newRig(t)
	caller, server := r.connect()
	r.Add(faults.Requests, &faults.Rule{Rate: 1000})
	sent := time.Now()
	r.send(caller, strings.Repeat("x", 100))
	if r.expect(server, strings.Repeat("x", 100)); time.Since(sent) < 100*time.Millisecond {
		t.Errorf("100 bytes at 1,000 a second took %v", time.Since(sent))
	}
}

func TestARuleForOneCallerSparesAnother(t *testing.T) {
	r := newRig(t, faults.LinkConfig{Greet: func(conn net.Conn) (string, []byte) {
		name := make([]byte, 1)
		_, _ = conn.Read(name)
		return string(name), name
	}})
	lift := r.Add(faults.Both, &faults.Rule{Hold: true, Caller: "a"})
	r.send(r.dial(), "a!")
	r.send(r.dial(), "b!")
	r.expect(r.accept(), "b!")
	lift()
	r.expect(r.accept(), "a!")
}

func TestALinkThatRefusesHasNoPortUntilItReopens(t *testing.T) {
	r := newRig(t)
	caller, _ := r.connect()
	first, second := r.Refuse(), r.Refuse()
	if _, err := caller.Read(make([]byte, 1)); !errors.Is(err, syscall.ECONNRESET) {
		t.Errorf("the open connection got %v", err)
	}
	must(t, first())
	if _, err := new(net.Dialer).DialContext(t.Context(), "tcp", r.Addr()); !errors.Is(err, syscall.ECONNREFUSED) {
		t.Errorf("a new connection got %v", err)
	}
	must(t, second())
	r.connect()
}

func TestALinkKeepsConnectionsFromAServerThatIsNotReady(t *testing.T) {
	var ready atomic.Bool
	r := newRig(t, faults.LinkConfig{Ready: ready.Load})
	if _, err := r.dial().Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Errorf("an early connection got %v", err)
	}
	ready.Store(true)
	r.connect() // it would meet the early one first, had that been passed on
}

func TestACloseIsNoProofOfARule(t *testing.T) {
	r := newRig(t)
	caller, server := r.connect()
	rule := &faults.Rule{Delay: time.Millisecond}
	r.Add(faults.Both, rule)
	must(t, caller.Close())
	if _, err := io.ReadAll(server); err != nil || rule.Hits() != 0 {
		t.Errorf("%d hits, %v", rule.Hits(), err)
	}
}

func TestALinkRefusesABadConfig(t *testing.T) {
	upstream := func() string { return "" }
	for name, c := range map[string]faults.LinkConfig{
		"no upstream": {}, "a host's name": {Upstream: upstream, Host: "localhost"}, "no protocol": {Upstream: upstream, Tap: func(*faults.Message) {}},
	} {
		if l, err := faults.NewLink(c); err == nil {
			l.Close()
			t.Errorf("%s was accepted", name)
		}
	}
}
