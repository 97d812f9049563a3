package checkers_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/chaoslock/chaoslock/checkers"
	"github.com/chaoslock/chaoslock/checkers/history"
)

// FuzzReadAndCheck takes any bytes through the readers, and whatever they accept through every model.
func FuzzReadAndCheck(f *testing.F) {
	for _, spec := range cases() {
		spec.Ops, spec.Clients, spec.Unknown, spec.Lease = 5, 2, 0.2, 9
		f.Add(encode(spec.Model, slices.Collect(spec.Events())))
	}
	f.Add([]byte(`{"chaoslock":1,"lease":"1s","renews":true,"fair":true,"stock":1,"run":true}
{"time":"2025-01-01T00:00:00Z","process":"a","type":"invoke","f":"acquire"}
{"time":"2025-01-01T00:00:01Z","process":"nemesis","type":"info","f":"kill","touched":["a"]}
{"time":"2025-01-01T00:00:02Z","process":"a","type":"ok","f":"acquire","token":1}`))
	f.Add([]byte(`[#op{:process 0 :type :invoke :f :cas :value [1 ["a" {:b \c}]]} #_x ; c` + "\n" + `{:process 0 :type :ok :f :cas}]`))
	f.Add([]byte("INFO jepsen.util - 0\t:invoke\t:read\tnil\n0\t:ok\t:read\t3\n"))
	f.Fuzz(func(t *testing.T, text []byte) {
		h, err := history.Parse(t.Context(), bytes.NewReader(text))
		if err != nil {
			return
		}
		for _, h.Header.Model = range append(checkers.Models(), "") {
			report := checkers.Check(t.Context(), h)
			if len(h.Ops) < 8 && report.Has(checkers.NotLinearizable) != checkers.CheckPlain(t.Context(), h).Has(checkers.NotLinearizable) {
				t.Fatalf("Porcupine disagrees with %+v", report)
			}
		}
	})
}
