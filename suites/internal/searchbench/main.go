// Command searchbench times the guided search against the random one, over faulty locks. docs/performance.md has its figures.
//
// Run it from the root of the checkout. Each search has servers of its own, and stops at its first defect.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"math"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/redis/go-redis/v9/logging"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/chaoslock/chaoslock/harness/cluster"
	"github.com/chaoslock/chaoslock/harness/driver"
	"github.com/chaoslock/chaoslock/harness/explore"
	"github.com/chaoslock/chaoslock/harness/lock"
	"github.com/chaoslock/chaoslock/harness/result"
	"github.com/chaoslock/chaoslock/suites/internal/mistaken"
)

var (
	only       = flag.String("locks", "", "take only the locks whose names match this regular expression")
	seeds      = flag.Int("seeds", 3, "searches of each lock by each strategy")
	budget     = flag.Duration("budget", time.Minute, "the budget of each, which a miss counts as")
	parallel   = flag.Int("random-parallel", 0, "trials at once in a random search (default: as in a guided one)")
	guidedJobs = flag.Int("guided-jobs", 1, "guided searches at once")
	jobs       = flag.Int("random-jobs", 1, "random searches at once; 0 leaves them out")
	shrink     = flag.Bool("shrink", false, "shrink what the guided search finds with its first seed")
	redisPy    = flag.String("redis-py", "", "a folder with the source of redis-py 2.10.6")
	kazoo      = flag.String("kazoo", "", "a folder with the source of kazoo 2.8.0")

	rates = []float64{0.25, 1, 4}
)

// subject is a faulty lock, and the seconds that each search took to see a defect, by rate. Rate 0 is the guided search.
type subject struct {
	name, topology string
	lock           lock.Kind
	seconds        map[float64][]float64
}

// weight is how many jobs a search of it counts as: five servers, or a process for each client, take twice the work.
func (s subject) weight() int {
	if s.topology == "redis-quorum" || s.lock.Name == driver.Name {
		return 2
	}
	return 1
}

func main() {
	flag.Parse()
	logging.Disable()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	dir, err := os.MkdirTemp("", "searchbench-")
	if err == nil {
		err = errors.Join(run(ctx, dir), os.RemoveAll(dir))
	}
	if stop(); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, dir string) error {
	all, err := subjects(ctx, dir)
	if err != nil {
		return err
	}
	// Each batch runs its searches side by side, as far as the slots allow.
	batch := func(slots int, rates []float64, firstSeed, lastSeed int) error {
		group, ctx := errgroup.WithContext(ctx)
		free := semaphore.NewWeighted(int64(slots))
		for _, s := range all {
			for n := range len(rates) * (lastSeed - firstSeed + 1) {
				width := int64(min(slots, s.weight()))
				if free.Acquire(ctx, width) != nil {
					return cmp.Or(group.Wait(), context.Cause(ctx))
				}
				group.Go(func() error {
					defer free.Release(width)
					return s.search(ctx, dir, rates[n%len(rates)], firstSeed+n/len(rates))
				})
			}
		}
		return group.Wait()
	}
	if err := batch(*guidedJobs, []float64{0}, 1, *seeds); err != nil {
		return err
	} else if *jobs == 0 {
		summarise(all, *seeds, 0)
		return nil
	}
	// The first seed picks the rate.
	if err := batch(*jobs, rates, 1, 1); err != nil {
		return err
	}
	summarise(all, 1, append([]float64{0}, rates...)...)
	best := slices.MinFunc(rates, func(a, b float64) int { return cmp.Compare(mean(all, 1, a), mean(all, 1, b)) })
	if err := batch(*jobs, []float64{best}, 2, *seeds); err != nil {
		return err
	}
	summarise(all, *seeds, 0, best)
	return nil
}

func subjects(ctx context.Context, dir string) (all []subject, err error) {
	wanted, err := regexp.Compile(*only)
	if err != nil {
		return nil, err
	}
	add := func(name, topology string, kind lock.Kind) bool {
		if wanted.MatchString(name) {
			all = append(all, subject{name, topology, kind, map[float64][]float64{}})
			for _, rate := range append(rates, 0) {
				all[len(all)-1].seconds[rate] = make([]float64, *seeds)
			}
		}
		return wanted.MatchString(name)
	}
	for _, d := range mistaken.Designs() {
		for _, mistake := range slices.Sorted(maps.Keys(d.Mistakes)) {
			add(d.Name+"/"+mistake, d.Topology, lock.Kind{Name: "mistaken", Open: d.Open(mistake)})
		}
	}
	for i, release := range [][3]string{
		{"redsync-old", "v4.0.3.mod", "redis"}, {"redsync-old", "v4.4.4.mod", "redis-quorum"}, {"redislock", "v0.9.3.mod", "redis"}, {"etcd-old", "go.mod", "etcd"},
	} {
		binary := filepath.Join(dir, fmt.Sprint("driver-", i))
		if !add("real/"+release[0]+"/"+release[1], release[2], driver.Kind(binary)) {
			continue
		}
		if out, err := exec.CommandContext(ctx, "go", "build", "-C", "suites/drivers/"+release[0], "-modfile", release[1], "-o", binary, ".").CombinedOutput(); err != nil {
			return nil, fmt.Errorf("building %s: %w\n%s", release[0], err, out)
		}
	}
	for _, release := range [][3]string{{"redis-py", *redisPy, "redis"}, {"kazoo", *kazoo, "zookeeper"}} {
		if release[1] != "" {
			add("real/"+release[0], release[2], driver.Kind("env", "PYTHONPATH="+release[1], "/usr/bin/python3", "suites/drivers/"+release[0]+"/driver.py"))
		}
	}
	return all, nil
}

// search counts the guided search's finding only once it is confirmed, and the random one's at first sight, even if it never recurs.
func (s subject) search(ctx context.Context, dir string, rate float64, seed int) (err error) {
	pool, err := cluster.NewPool(cluster.Options{Runtime: cluster.Process})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, pool.Close()) }()
	search := explore.Search{
		Options: explore.Options{Lock: s.lock, Topology: s.topology, Pool: pool, Out: dir},
		Budget:  *budget, Seed: uint64(seed), FailFast: true, NoShrink: !*shrink || seed > 1 || rate > 0,
	}
	searching, stop := context.WithCancel(ctx)
	defer stop()
	if rate > 0 {
		search.Strategy, search.Rate, search.Parallel = explore.Random, rate, *parallel
		search.OnDefect = func(result.Probe) { stop() }
	}
	e, err := search.Run(searching)
	found := e.Findings
	if rate > 0 {
		found = append(found, e.Unconfirmed...)
	}
	if err != nil && len(found) == 0 {
		return fmt.Errorf("%s: %w", s.name, err) // it is no miss
	}
	first := result.Finding{Probe: result.Probe{Kind: "missed", Seconds: budget.Seconds()}}
	for _, f := range found {
		if f.Seconds < first.Seconds {
			first = f
		}
	}
	s.seconds[rate][seed-1] = first.Seconds
	line := fmt.Sprintf("%-42s %-9s seed %d  %5.2fs  %4d trials  %s %s", s.name, strategy(rate), seed, first.Seconds, e.Trials, first.Kind, first.Name)
	if shrunk := first.Shrunk; shrunk != nil {
		line += fmt.Sprintf("  shrunk to %+v, recurs %d/%d, %.0fs in all", shrunk.To, shrunk.Recurred, shrunk.Trials, e.Seconds)
	}
	fmt.Println(line)
	return cmp.Or(context.Cause(ctx), os.RemoveAll(e.Dir))
}

func strategy(rate float64) string {
	if rate == 0 {
		return "guided"
	}
	return fmt.Sprint("rate ", rate)
}

// mean is the geometric mean over the first few seeds.
func mean(all []subject, seeds int, rate float64) float64 {
	var logs float64
	for _, s := range all {
		for _, seconds := range s.seconds[rate][:seeds] {
			logs += math.Log(seconds)
		}
	}
	return math.Exp(logs / float64(len(all)*seeds))
}

func summarise(all []subject, seeds int, rates ...float64) {
	fmt.Printf("\n| %d locks, %d seeds | geometric mean | against guided | misses | never found |\n| --- | --- | --- | --- | --- |\n", len(all), seeds)
	for _, rate := range rates {
		var misses int
		var never []string
		for _, s := range all {
			found := slices.DeleteFunc(slices.Clone(s.seconds[rate][:seeds]), func(seconds float64) bool { return seconds >= budget.Seconds() })
			if misses += seeds - len(found); len(found) == 0 {
				never = append(never, s.name)
			}
		}
		m := mean(all, seeds, rate)
		fmt.Printf("| %s | %.2f s | %.1f× | %d | %s |\n", strategy(rate), m, m/mean(all, seeds, 0), misses, strings.Join(never, ", "))
	}
}
