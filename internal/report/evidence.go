package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/chaoslock/chaoslock/checkers"
	"github.com/chaoslock/chaoslock/harness/result"
)

// evidence writes the causes, each with its story, then the violations that they explain, and then any doubts.
func (p *sheet) evidence(r checkers.Report, d result.Diagnosis) {
	for i, c := range d.Causes {
		p.line("")
		p.folded("  %-4s ", map[bool]string{true: "why", false: "and"}[i == 0], c.Summary)
		if p.line(""); i == 0 {
			p.sketch(d.Sketch)
		}
		p.events(c.Story)
		if c.Remedy != "" || i == 0 && d.Harm != "" {
			p.line("")
		}
		if i == 0 {
			p.folded("  %-4s ", "harm", d.Harm)
		}
		p.folded("  %-4s ", "fix", c.Remedy)
		if c.Command != "" {
			p.line("  see  %s", c.Command)
		}
	}
	if len(r.Violations) > 0 {
		p.line("")
	}
	violations := firstOfEachKind(r.Violations)
	for _, v := range violations {
		p.line("  %s: %s (%s)", v.Kind, v.Message, proof(v))
	}
	if left := len(r.Violations) - len(violations); left > 0 {
		p.line("  and %d more of these kinds on other keys, which --json lists", left)
	}
	for _, text := range r.Reasons {
		p.line("  doubt: %s", text)
	}
	for _, text := range r.Warnings {
		p.line("  warning: %s", text)
	}
}

// firstOfEachKind shortens a list that would fill the screen.
func firstOfEachKind(all []checkers.Violation) (first []checkers.Violation) {
	const most = 10
	for _, v := range all {
		if len(all) <= most || !slices.ContainsFunc(first, func(w checkers.Violation) bool { return w.Kind == v.Kind }) {
			first = append(first, v)
		}
	}
	return first
}

// proof says where in the history a violation's witness is.
func proof(v checkers.Violation) string {
	var lines []string
	for _, e := range v.Witness {
		lines = append(lines, strconv.Itoa(e.Line))
	}
	text := "lines " + strings.Join(lines, ", ")
	if len(lines) == 1 {
		text = "line " + lines[0]
	}
	if v.Count > 1 {
		text += fmt.Sprintf("; the first of %d cases", v.Count)
	}
	return text
}

func (p *sheet) events(events []checkers.Event) {
	const widest = 72
	at, text := 0, 0
	for _, e := range events {
		at, text = max(at, len(e.At)), max(text, utf8.RuneCountInString(e.Text))
	}
	for _, e := range events {
		if e.Line == 0 {
			p.WriteString(bold.paint(fmt.Sprintf("    %*s  %s", at, e.At, e.Text)) + "\n")
		} else {
			p.WriteString(Plain(fmt.Sprintf("    %*s  %-*s  ", at, e.At, min(text, widest), e.Text)) + faint.paint(fmt.Sprint("line ", e.Line)) + "\n")
		}
	}
}

// folded writes a label in the format, and its text folded to fit a terminal.
func (p *sheet) folded(format, label, text string) {
	const width = 99
	for _, line := range fold(text, width) {
		p.line(format+"%s", label, line)
		label = ""
	}
}

// fold makes the text plain first, since escapes take room.
func fold(text string, width int) (lines []string) {
	for word := range strings.FieldsSeq(text) {
		word = Plain(word)
		if last := len(lines) - 1; last >= 0 && utf8.RuneCountInString(lines[last]+word) < width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}
