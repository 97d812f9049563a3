//go:build chaos

package suites_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/chaoslock/chaoslock/checkers"
	"github.com/chaoslock/chaoslock/harness"
	"github.com/chaoslock/chaoslock/harness/lock"
	"github.com/chaoslock/chaoslock/harness/result"
	"github.com/chaoslock/chaoslock/harness/scenario"
	"github.com/chaoslock/chaoslock/internal/testpool"
	"github.com/chaoslock/chaoslock/suites"
	"github.com/chaoslock/chaoslock/suites/locks"
)

// planted is a Redis lock that releases with a bare DEL, and makes one more mistake if asked.
type planted struct {
	*redis.Client
	lock.Config
	acquire func(context.Context, planted, string) (lock.Grant, error)
}

func (l planted) Acquire(ctx context.Context, r lock.Request) (lock.Grant, error) {
	return l.acquire(ctx, l, r.Key)
}

func (l planted) set(ctx context.Context, key string, lease time.Duration) error {
	return refusal(l.SetNX(ctx, key, 1, lease).Result())
}

func (l planted) Release(ctx context.Context, key string) error {
	n, err := l.Del(ctx, key).Result()
	return refusal(n == 1, err)
}

func refusal(ok bool, err error) error {
	if err == nil && !ok {
		return lock.ErrRefused
	}
	return err
}

func plant(name string, acquire func(context.Context, planted, string) (lock.Grant, error)) lock.Kind {
	return lock.Kind{Name: name, Topologies: []string{"redis"}, Open: func(ctx context.Context, c lock.Config) (lock.Lock, error) {
		client := redis.NewClient(&redis.Options{Addr: c.Endpoints[0], MaxRetries: -1, ReadTimeout: time.Minute})
		return planted{client, c, acquire}, client.Ping(ctx).Err()
	}}
}

func plantedLocks() []lock.Kind {
	var trials, stalls, slowTries atomic.Int32
	var firstLease atomic.Int64
	return []lock.Kind{
		plant("bare-del", func(ctx context.Context, l planted, key string) (lock.Grant, error) {
			return lock.Grant{}, l.set(ctx, key, l.Lease)
		}),
		plant("no-expiry", func(ctx context.Context, l planted, key string) (lock.Grant, error) {
			return lock.Grant{}, l.set(ctx, key, 0)
		}),
		plant("no-expiry-once", func(ctx context.Context, l planted, key string) (lock.Grant, error) {
			if l.Config.Client == 0 && trials.Add(1) == 1 {
				return lock.Grant{}, l.set(ctx, key, 0)
			}
			return lock.Grant{}, l.set(ctx, key, l.Lease)
		}),
		plant("server-stalling-once", func(ctx context.Context, l planted, key string) (lock.Grant, error) {
			if l.Config.Client == 1 && stalls.Add(1) == 1 { // long enough to keep the rival out until the holder is done
				l.ClientPause(ctx, 2*l.Lease)
			}
			return lock.Grant{}, l.set(ctx, key, l.Lease)
		}),
		plant("late-by-little-steps-once", func(ctx context.Context, l planted, key string) (lock.Grant, error) {
			if l.Config.Client == 1 && slowTries.Add(1) == 1 {
				l.ClientPause(ctx, l.Lease/12) // too short to matter by itself
				defer time.Sleep(2 * l.Lease)
			}
			return lock.Grant{}, l.set(ctx, key, l.Lease)
		}),
		plant("slow-with-falling-tokens-once", func(ctx context.Context, l planted, key string) (lock.Grant, error) {
			if firstLease.CompareAndSwap(0, int64(l.Lease)); firstLease.Load() != int64(l.Lease) { // a slower attempt has a longer one
				return lock.Grant{}, l.set(ctx, key, l.Lease)
			}
			time.Sleep(l.Lease)
			return lock.Grant{Token: int64(time.Until(time.Unix(1<<32, 0)))}, l.set(ctx, key, l.Lease)
		}),
		plant("no-nx", func(ctx context.Context, l planted, key string) (lock.Grant, error) {
			return lock.Grant{}, l.Set(ctx, key, 1, l.Lease).Err()
		}),
		plant("falling-tokens", func(ctx context.Context, l planted, key string) (lock.Grant, error) {
			return lock.Grant{Token: int64(9 - l.Config.Client)}, l.set(ctx, key, l.Lease)
		}),
		plant("tokens-by-key", func(ctx context.Context, l planted, key string) (lock.Grant, error) {
			if err := l.set(ctx, key, l.Lease); err != nil {
				return lock.Grant{}, err
			}
			token, err := l.Incr(ctx, key+":token").Result()
			return lock.Grant{Token: token}, err
		}),
		plant("overpromising", func(ctx context.Context, l planted, key string) (lock.Grant, error) {
			return lock.Grant{ValidUntil: time.Now().Add(2 * l.Lease)}, l.set(ctx, key, l.Lease)
		}),
		plant("panicking", func(ctx context.Context, l planted, key string) (lock.Grant, error) {
			if l.Config.Client == 0 { // its end lets the other start, whose panic could then be the first to be reported
				panic("planted")
			}
			return lock.Grant{}, l.set(ctx, key, l.Lease)
		}),
		plant("server-stopping", func(ctx context.Context, l planted, key string) (lock.Grant, error) {
			if l.Config.Client == 1 {
				return lock.Grant{}, errors.Join(lock.ErrRefused, l.ShutdownNoSave(ctx).Err())
			}
			return lock.Grant{}, l.set(ctx, key, l.Lease)
		}),
	}
}

const (
	calm       = "faults=[]"
	killHolder = "faults={when: {client: 0, after: acquire}, do: kill, on: client-0}"
)

// Each case edits a scenario of the catalogue, and gives the verdict, the exact violations, and words that the report must have.
func TestTheVerdictFollowsTheFacts(t *testing.T) {
	pool, _ := testpool.Quickest(t, "redis", "zookeeper", "etcd", "mysql")
	fault := func(text string) string { return "faults={when: {client: 0, after: acquire}, " + text + "}" }
	for _, c := range []struct {
		name, base string
		sets       []string
		want, says string
	}{
		{"a longer lease", "lease-expiry", []string{"lock.lease=120s"}, "safe", "expected overlap, and found none"},
		{"a lease that only just lasts", "lease-expiry", []string{"lock.lease=42s"}, "safe", ""},
		{"a lease that only just does not", "lease-expiry", []string{"lock.lease=38s"}, "violated overlap lost-update", "The 38s lease ran out during a slow call"},
		{"a longer session", "zk-session-expiry", []string{"lock.lease=60s", "faults.0.direction=replies"}, "safe", ""},
		{"a failover with replication running", "redis-failover", []string{"lock.kind=redis-wait", "faults.0={do: delay, on: downstream, by: 1s}"}, "safe", ""},
		{"extending by hand", "lease-expiry", []string{calm, "workload.downstream=20s", "workload.steps=[acquire, read, call, extend, call, write, release]"}, "safe", ""},
		{"no lock around the write", "lease-expiry", []string{calm, "workload.stock=1", "workload.steps=[acquire, release, read, call, write]"}, "violated lost-update oversell", "The lock does not cover the work"},
		{"a crowd that buys it all", "lease-renewed", []string{calm, "workload={clients: 8, rounds: 3, stock: 20, downstream: 0s, start: together}"}, "safe", ""},
		{"waiting for an event", "lease-expiry", []string{calm, "workload.steps_of.0=[acquire, read, {do: wait, until: {client: 1, after: write}}, write, release]"}, "violated overlap lost-update", "does not show what kept it"},
		{"a live holder that only waits is not a stuck lock", "lease-renewed", []string{calm, "workload.steps_of.0=[acquire, {do: wait, until: {client: 1, after: write}}]"}, "inconclusive", "client 0 was still waiting for"},
		{"a holder that waits past its lease and then dies", "lease-expiry", []string{"workload.steps_of.0=[acquire, {do: wait, for: 40s}, release]", "faults={when: {client: 0, before: release}, do: kill, on: client-0}"}, "violated overlap", ""},
		{"a primary that is cut off and replaced", "redis-failover", []string{"faults.1={do: partition, for: 15s}", "faults.3={do: delay, on: downstream, by: 1s}"}, "violated overlap broken-promise not-linearizable lost-update", "in a failover"},

		{"a watchdog that is cut off", "lease-renewed", []string{"workload.downstream=45s", fault("do: partition, on: client-0, for: 40s")}, "violated overlap lost-update", "held traffic"},
		{"a watchdog that is reset", "lease-renewed", []string{"workload.downstream=45s", fault("do: reset, on: client-0")}, "safe", "connections reset: 1"},
		{"a watchdog whose client dies", "lease-renewed", []string{killHolder}, "safe", "client 0 has stopped"},
		{"a server that restarts empty", "lease-expiry", []string{fault("do: restart, on: server, lose_data: true")}, "violated overlap broken-promise not-linearizable lost-update", "came back without its data"},
		{"a ZooKeeper that is down for a while", "zk-holder-crash", []string{"faults={when: {client: 0, after: read}, do: kill, on: server, for: 1s}", "lock={kind: zk-protected, lease: 10s}", "workload.downstream=1s"}, "safe", "has exited"},
		{"a server that restarts with its data", "lease-expiry", []string{fault("do: restart, on: server")}, "safe", "with its data"},
		{"a server that is frozen past the lease", "lease-renewed", []string{"workload.downstream=45s", fault("do: pause, on: server, for: 35s")}, "violated overlap lost-update", "is frozen"},
		{"a server that is read-only past the lease", "lease-renewed", []string{"workload.downstream=45s", fault("do: error, on: server, with: readonly, for: 35s")}, "violated overlap lost-update", "with READONLY"},
		{"renewals that arrive, with their replies lost", "lease-renewed", []string{"lock.timeout=5m", "workload.downstream=25s", fault("do: partition, on: holder, direction: in, for: 15s")}, "safe", "held traffic"},
		{"renewals that do not arrive", "lease-renewed", []string{"workload.downstream=45s", fault("do: partition, on: holder, direction: out, for: 40s")}, "violated overlap lost-update", "did not get through"},
		{"a slow and uneven link", "lease-renewed", []string{"faults=[{do: delay, on: clients, by: 2s, jitter: 2s}, {do: bandwidth, on: server, rate: 500}]"}, "safe", "slowed traffic"},
		{"a fault that repeats", "lease-renewed", []string{"workload.rounds=3", fault("do: reset, on: client-0, times: 3")}, "safe", "3 of 3"},
		{"an old primary that lives on", "redis-failover-wait", []string{fault("do: promote, on: replica")}, "safe", "now answers as the primary"},
		{"Sentinels that replace a live primary", "sentinel-failover-wait", []string{"faults={when: {client: 0, before: acquire}, do: promote, on: replica}"}, "safe", "redis-1 answers as the primary"},
		{"an error that heals during a pause", "lease-renewed", []string{"lock.kind=redis-setnx", "faults=[{do: error, on: server, with: oom, for: 5s}, {do: pause, on: server, for: 10s}]"}, "safe", "OOM"},
		{"an error that outlasts another, and a restart", "lease-renewed", []string{"faults=[{do: error, on: server, with: oom, for: 3s}, {do: error, on: server, with: oom}, {do: restart, on: server}]"}, "inconclusive", "never granted"},
		{"a primary that is replaced while it is paused", "redis-failover-wait", []string{"faults=[{do: pause, on: primary, for: 5s}, {do: promote, on: replica}]"}, "safe", "is frozen"},
		{"an eviction with no lock to evict", "redis-failover", []string{"faults={do: evict, on: primary}"}, "inconclusive", "no key to evict"},
		{"a delay that outlasts its healing", "lease-renewed", []string{"lock.timeout=9m", "faults={do: delay, on: client-1, by: 7m, for: 3s}"}, "safe", ""},
		{"a pause of all, when one has finished", "lease-renewed", []string{"faults={when: {client: 1, after: call}, do: pause, on: clients, for: 3s}"}, "safe", "client 1 takes no step"},
		{"a false refusal on a slow link", "setnx-retried", []string{"faults=[{do: delay, on: clients, by: 500ms}, {when: {client: 0, reply: set}, do: drop}]"}, "violated false-refusal", "An unknown outcome was taken for a refusal"},
		{"a frozen etcd follower", "etcd-leader-loss", []string{"workload.rounds=2", "faults={when: {after: acquire, nth: 2}, do: pause, on: follower}"}, "safe", "is frozen"},
		{"Redlock on three nodes, one refusing", "redlock-minority-down", []string{"nodes=3", "faults={do: error, on: minority, with: oom}"}, "safe", "redis-2 answers a write with OOM"},
		{"Redlock keeps a hold when its holder asks again", "redlock-minority-down", []string{calm,
			"workload={clients: 2, steps: [acquire, release], steps_of: {0: [acquire, {do: acquire, for: 0s, else: go-on}, {do: call, for: 10s}, release, release]}}"}, "safe", ""},
		{"etcd keeps a hold when a wait for another ends", "etcd-lease-fenced", []string{calm, "workload={clients: 3, start: together, steps_of: {" +
			"0: [{do: acquire, key: a}, {do: wait, until: {client: 1, after: acquire}}, {do: acquire, key: b, for: 1s, else: go-on}, {do: call, for: 5s}, release, release]," +
			"1: [{do: acquire, key: b}, {do: wait, until: {client: 0, after: call}}, release]," +
			"2: [{do: wait, until: {client: 0, after: acquire}}, {do: acquire, key: a}, release]}}", "workload.fencing=false"}, "safe", ""},
		{"each key's data has its own lock's token", "lease-expiry", []string{calm, "lock.kind=tokens-by-key", "workload={clients: 2, steps_of: {" +
			"0: [{do: acquire, key: b}, release, {do: acquire, key: b}, release, {do: acquire, key: a}, {do: acquire, key: b}, {do: read, key: a}, {do: write, key: a}, release, release]," +
			"1: [{do: wait, until: {client: 0, after: write}}, {do: acquire, key: a}, {do: read, key: a}, {do: write, key: a}, release]}}"}, "safe", ""},
		{"a holder that is told in time", "zk-session-expiry", []string{"lock.kind=zk-protected", "workload.fencing=true"}, "violated overlap", ""},

		{"a release held until the next holder is in", "lease-expiry", []string{"lock.kind=bare-del", "lock.timeout=5m",
			"workload.steps_of.1=[acquire, call, release]", "faults={when: {client: 0, request: any, during: release}, do: hold, until: {client: 1, after: acquire}}"}, "violated foreign-release", "held the request del"},
		{"a grant that is delayed past its lease", "lease-expiry", []string{"workload.start=together", "workload.steps_of.1=[{do: wait, until: {fault: slow}}, acquire, call, call, release]",
			"faults={name: slow, when: {client: 0, reply: set}, do: delay, by: 38s}"}, "violated overlap broken-promise", "The grant to client 0 was held up"},
		{"a client that dies at its reply", "zk-holder-crash", []string{"faults.0.when={client: 0, reply: create, before: null}"}, "safe", "client 0 has stopped"},
		{"the second request of an acquire, and not a ping", "zk-holder-crash", []string{"faults={when: {client: 1, request: any, during: acquire, nth: 2}, do: delay, by: 1s}"}, "safe", "held the request getchildren"},
		{"a gRPC reply that is dropped", "etcd-lease-fenced", []string{"workload.steps_of=null", "faults={when: {client: 0, reply: txn}, do: drop}"}, "safe", "dropped the reply to txn"},
		{"a message that never comes", "setnx-not-retried", []string{"faults.0.when.reply=setnx"}, "inconclusive", "seen instead: eval during release ×1, hello ×1, ping ×1, set during acquire ×1"},

		{"a new MariaDB that restarts", "get-lock-versioned", []string{"faults={when: {client: 0, before: acquire}, do: restart, on: server}"}, "safe", "with its data"},
		{"a deadlock that the database breaks", "sql-deadlock", nil, "safe", "1 rolled back by the database"},
		{"every buyer is counted", "stock-pessimistic", nil, "safe", "100 done, 900 sold out"},
		{"a buyer that dies before its commit", "for-update-transaction", []string{"faults={when: {client: 0, before: commit}, do: kill, on: client-0}"}, "safe", ""},
		{"a commit whose reply is lost", "for-update-transaction", []string{"faults={when: {client: 0, reply: commit}, do: drop}"}, "safe", "1 done, 1 given up"},
		{"a database that is cut off", "for-update-transaction", []string{"faults={when: {client: 0, after: read}, do: partition, on: database, from: client-0, for: 20s}"}, "safe", "held traffic"},
		{"a wait that gives up is no deadlock", "lock-order-opposite", []string{"workload.steps_of.1.2.for=10s"}, "safe", "1 given up"},
		{"leases that run out are no deadlock either", "lock-order-opposite", []string{"lock.kind=redis-setnx", // Leases that began together would end together, and each client might get the other's.
			"workload.steps_of.0.1={do: wait, until: {client: 1, after: acquire}}",
			"workload.steps_of.1=[{do: wait, for: 20s}, {do: acquire, key: bob}, {do: acquire, key: alice}, release, release]"}, "violated overlap", ""},
		{"one client and no lock", "optimistic-read", []string{"workload.steps=[read, call]", "workload.steps_of=null", "workload.clients=1"}, "inconclusive", "fewer than two clients"},
		{"a fallback that ends in a refusal", "degrade-to-optimistic", []string{"workload.retries=0"}, "safe", "given up"},
		{"a fallback by everyone", "degrade-to-optimistic", []string{"faults.0.on=clients"}, "safe", "taken again"},
		{"a database that nobody reaches", "unlock-before-commit", []string{"faults={do: refuse, on: database}"}, "inconclusive", "no client reached the data"},
		{"workers that all die", "call-outside-lock", []string{"faults={when: {after: release}, do: kill, on: clients}"}, "violated backlog", "does not show why"},
		{"ticks that nobody lives to see", "cron-standby", []string{"workload.rounds=2", "faults={when: {after: record}, do: kill, on: clients}"}, "violated missed", "job:2"},
		{"named locks in opposite order", "lock-order-opposite", []string{"topology=mysql", "lock.kind=mysql-get-lock", "workload.steps_of.1.2.for=10s"}, "safe", ""},
		{"a record with no lock around it", "duplicate-submit-recorded", []string{"workload={steps_of: null, downstream: 5s, steps: [check, call, work, record]}"}, "violated duplicate", "Nothing guards the data"},

		{"a bare DEL", "lease-expiry", []string{"lock.kind=bare-del", "faults.0.until={client: 1, after: acquire}", "workload.steps_of.1=[acquire, {do: call, for: 20s}, release]"}, "violated overlap foreign-release", "A release was not the owner's"},
		{"no expiry", "lease-expiry", []string{"lock.kind=no-expiry", killHolder}, "violated stuck", "repeated alone"},
		{"stuck only once", "lease-expiry", []string{"lock.kind=no-expiry-once", killHolder}, "inconclusive", "not when run again"},
		{"a server that stalls unasked", "lease-expiry", []string{"lock.kind=server-stalling-once", "workload.steps_of.1=[acquire, release]"}, "violated overlap", "stalled for"},
		{"a server that stalls after a fault on it, once", "lease-expiry", []string{"lock.kind=server-stalling-once", "workload.steps_of.1=[acquire, release]", "workload.downstream=40s",
			"faults={do: pause, on: server, for: 3s}"}, "violated overlap", "a server stalled for"},
		{"a rival that misses its opening on a slow host, once", "compare-and-delete", []string{"lock.kind=late-by-little-steps-once", "workload.steps_of.1=[acquire, release]"}, "violated overlap", "stalled for"},
		{"a backlog with another violation, once", "call-outside-lock", []string{"lock.kind=slow-with-falling-tokens-once", "time_scale=50",
			"workload={clients: 2, arrivals: {every: 5s, for: 40s, backlog: 2}, steps: [acquire, release]}"}, "inconclusive", "attempt 1 showed token-order"},
		{"clients that each have a key to themselves", "lease-renewed", []string{"workload.items=2"}, "inconclusive", "nobody to keep out"},
		{"no NX", "lease-expiry", []string{"lock.kind=no-nx", calm, "workload.steps_of.1=[acquire, release]"}, "violated overlap broken-promise not-linearizable", "the mistake is in the lock itself"},
		{"a slow call by one that had waited long", "explicit-lease", []string{calm, "workload.clients=3",
			"workload.steps_of={0: [acquire, {do: call, for: 20s}, release], 1: [acquire, {do: call, for: 45s}, release], 2: [{do: wait, until: {client: 1, after: acquire}}, acquire, release]}"},
			"violated overlap", "The 30s lease ran out during a slow call: client 1"},
		{"a pause under a lease that is not renewed", "holder-paused", []string{"lock.kind=redis-setnx"}, "violated overlap lost-update", "ran out during a pause"},
		{"falling tokens", "lease-expiry", []string{"lock.kind=falling-tokens", calm}, "violated token-order stale-write", "does not show why"},
		{"a validity that is too long", "lease-expiry", []string{"lock.kind=overpromising", "workload.steps_of.1=[acquire, release]"}, "violated overlap broken-promise not-linearizable", ""},

		{"a trigger that never fires", "lease-renewed", []string{"faults.0.when.nth=2"}, "inconclusive", "never fired"},
		{"a fault that meets no traffic", "lease-renewed", []string{"faults.0.when={client: 1, after: write}"}, "inconclusive", "no traffic met it"},
		{"a fault that meets only a goodbye", "zk-holder-crash", []string{"lock.lease=10m", "workload.downstream=1m", "faults={when: {client: 0, after: release}, do: delay, on: client-0, by: 5s}"}, "inconclusive", "no traffic met it"},
		{"a reset of nothing", "lease-renewed", []string{fault("do: reset, on: downstream")}, "inconclusive", "no connection was open"},
		{"a single client", "lease-renewed", []string{"workload.clients=1"}, "inconclusive", "only one client"},
		{"a server that stays dead", "lease-renewed", []string{fault("do: kill, on: server")}, "inconclusive", "client 1 was still waiting for the lock"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if !strings.HasSuffix(c.name, "once") { // a stall would use up its one mistake
				t.Parallel()
			}
			r, err := run(t, &harness.Runner{Pool: pool}, c.base, c.sets...)
			got := r.Verdict.String()
			for _, v := range r.Violations {
				got += " " + string(v.Kind)
			}
			if err != nil || got != c.want || !strings.Contains(strings.Join(strings.Fields(describe(r)), " "), c.says) {
				t.Errorf("got %q, %v; want %q and the words %q\n%s", got, err, c.want, c.says, describe(r))
			}
		})
	}
}

func run(t *testing.T, runner *harness.Runner, base string, sets ...string) (result.Result, error) {
	t.Helper()
	s, err := suites.Load(base, sets...)
	if err != nil {
		t.Fatal(err)
	}
	runner.Locks, runner.Out = append(locks.All(), plantedLocks()...), t.ArtifactDir()
	return runner.Run(t.Context(), s)
}

func TestAFailureOfTheRunIsAnErrorAndKeepsTheHistory(t *testing.T) {
	pool, _ := testpool.Quickest(t, "redis")
	for kind, want := range map[string]string{"panicking": "client 0 panicked: planted", "server-stopping": "no fault was aimed at it"} {
		r, err := run(t, &harness.Runner{Pool: pool}, "lease-expiry", "lock.kind="+kind, calm, "workload.steps=[{do: acquire, for: 0s}, call, release]")
		if err == nil || !strings.Contains(err.Error(), want) || r.Verdict != checkers.Inconclusive {
			t.Errorf("%s: got %v, %v", kind, r.Verdict, err)
		}
		if saved, err := os.ReadFile(filepath.Join(r.Dir, result.HistoryFile)); err != nil || !strings.Contains(string(saved), want) {
			t.Errorf("%s: the history is %s, %v", kind, saved, err)
		}
	}
	for _, set := range []string{"workload.steps=[acquire, extend]", "workload.fencing=true"} {
		_, err := run(t, &harness.Runner{Pool: pool}, "lease-expiry", "lock.kind=bare-del", set)
		if _, badInput := errors.AsType[*scenario.Error](err); !badInput {
			t.Errorf("%s, on a lock that cannot: %v", set, err)
		}
	}
}
