// Package driver puts a lock in another process, in any language, behind a protocol of JSON lines.
//
// Kind is the harness's end. Serve is the other, for a lock written in Go. docs/drivers.md describes the protocol.
package driver

import (
	"maps"
	"slices"
	"time"

	"github.com/chaoslock/chaoslock/harness/lock"
)

// maxLine bounds a request, a reply or a line of log.
const maxLine = 1 << 20

// request is a line to the driver.
type request struct {
	ID     int64  `json:"id"`
	Op     string `json:"op"`
	Key    string `json:"key,omitempty"`
	WaitMS *int64 `json:"wait_ms,omitempty"`
	Mode   string `json:"mode,omitempty"`
	Thread *int   `json:"thread,omitempty"`
	opening
}

// opening is what an open request carries.
type opening struct {
	Client     *int     `json:"client,omitempty"`
	Topology   string   `json:"topology,omitempty"`
	Endpoints  []string `json:"endpoints,omitzero"`
	MasterName string   `json:"master_name,omitempty"`
	DSN        string   `json:"dsn,omitempty"`
	LeaseMS    int64    `json:"lease_ms,omitempty"`
	TimeoutMS  int64    `json:"timeout_ms,omitempty"`
}

// reply is a line from the driver. Durations may have a fraction, as they often do in Python and JavaScript.
type reply struct {
	ID      *int64   `json:"id,omitempty"`
	Type    string   `json:"type"`
	Error   string   `json:"error,omitempty"`
	Key     string   `json:"key,omitempty"`
	ValidMS *float64 `json:"valid_ms,omitempty"`
	Token   int64    `json:"token,omitempty"`
	Thread  *int     `json:"thread,omitempty"`

	Features  []string `json:"features,omitempty"`
	LeaseMS   float64  `json:"lease_ms,omitempty"`
	MinHoldMS float64  `json:"min_hold_ms,omitempty"`
}

const (
	opOpen    = "open"
	opAcquire = "acquire"
	opExtend  = "extend"
	opRelease = "release"
	opCancel  = "cancel"

	typeOK   = "ok"
	typeFail = "fail"
	typeInfo = "info"
	typeLost = "lost"

	modeShared = "shared"
)

// byName gives each feature's name in the protocol.
func byName(a *lock.Abilities) map[string]*bool {
	return map[string]*bool{
		"extend": &a.Extend, "lost": &a.Lost, "threads": &a.Threads, "renews": &a.Renews, "reentrant": &a.Reentrant,
		"fair": &a.Fair, "shared": &a.Shared, "tokens": &a.Tokens, "cancel": &a.Cancel, "cleanup": &a.Cleanup,
	}
}

// Features returns the names by which a driver would declare a.
func Features(a lock.Abilities) []string {
	flags := byName(&a)
	maps.DeleteFunc(flags, func(_ string, set *bool) bool { return !*set })
	return slices.Sorted(maps.Keys(flags))
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

// duration keeps to a range that cannot overflow.
func duration(ms float64) time.Duration {
	const most = 1e12
	return time.Duration(min(max(ms, -most), most) * float64(time.Millisecond))
}
