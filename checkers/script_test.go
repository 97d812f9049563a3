package checkers_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chaoslock/chaoslock/checkers/history"
)

// script turns a short form into a history. The header's fields come first, then lines that are one of:
//
//	PROCESS F CALL-RETURN OUTCOME [JSON fields of the outcome]   times in ms; RETURN may be empty
//	nemesis F TIME [JSON fields]
func script(t *testing.T, header, text string) *history.History {
	t.Helper()
	out := []string{fmt.Sprintf(`{"chaoslock":1%s}`, fields(header))}
	for line := range strings.Lines(strings.TrimSpace(text)) {
		words := append(strings.Fields(line), "", "")
		event := func(ms, typ, rest string) {
			out = append(out, fmt.Sprintf(`{"time":%s,"process":%q,"type":%q,"f":%q%s}`,
				cmp.Or(strings.TrimLeft(ms+"000000", "0"), "0"), words[0], typ, words[1], fields(rest)))
		}
		if words[0] == "nemesis" {
			event(words[2], "info", strings.Join(words[3:], " "))
			continue
		}
		call, ret, _ := strings.Cut(words[2], "-")
		if slices.Contains([]string{"lost", "alive", "queued", "arrived", "started"}, words[1]) {
			event(call, "info", "")
			continue
		}
		rest := strings.Join(words[4:], " ")
		if event(call, "invoke", rest); ret != "" {
			event(ret, words[3], rest)
		}
	}
	h, err := history.Parse(t.Context(), strings.NewReader(strings.Join(out, "\n")))
	if err != nil {
		t.Fatal(err)
	}
	return h
}

func fields(text string) string {
	if text = strings.TrimSpace(text); text != "" {
		return "," + text
	}
	return ""
}
