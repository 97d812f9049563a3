package scenario

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"reflect"
	"strings"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxFileSize = 256 << 10
	maxNesting  = 32
)

// Parse reads a scenario, and applies each PATH=VALUE in sets to it. The file's name is used in errors, and names
// the scenario if nothing else does. Every error is an *Error. Parse does not Validate.
func Parse(file string, r io.Reader, sets ...string) (Scenario, error) {
	s := New(strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)))
	s.places = map[string]string{"": file}

	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxFileSize+1))
	if err == nil && len(data) > maxFileSize {
		err = fmt.Errorf("a scenario may be at most %d KiB", maxFileSize>>10)
	}
	if err != nil {
		return s, &Error{file, err}
	}
	d := newDecoder(&s, func(t *token.Token) string { return fmt.Sprintf("%s:%d:%d", file, t.Position.Line, t.Position.Column) })
	root, err := d.parse(strings.ReplaceAll(string(data), "\r\n", "\n"))
	if err != nil {
		return s, err
	}
	if root == nil {
		return s, &Error{file, errors.New("the file is empty; `chaoslock show lease-expiry` prints one to start from")}
	}
	err = d.decode(root, reflect.ValueOf(&s).Elem(), "")
	if s.Version > Version { // the likely cause of any other error
		err = s.errorf("version", "the scenario has format %d, and this chaoslock reads up to %d; upgrade it", s.Version, Version)
	}
	for _, set := range sets {
		if err == nil {
			err = s.set(set)
		}
	}
	if s.Workload.Kind == Job && s.places["workload.steps"] == "" {
		s.Workload.Steps = []Step{{Do: Acquire}, {Do: Call}, {Do: Work}, {Do: Release}}
	}
	if s.Lock.Lease == 0 && s.Topology == "none" { // nothing expires there, but the time scale and the run's patience go by it
		s.Lock.Lease = 30 * time.Second
	}
	return s, err
}

// set applies one PATH=VALUE. The path is dotted, as in faults.0.by, and the value is YAML.
func (s *Scenario) set(assignment string) error {
	place := "--set " + assignment
	path, text, ok := strings.Cut(assignment, "=")
	if !ok {
		return &Error{place, errors.New("write PATH=VALUE, as in lock.lease=120s")}
	}
	d := newDecoder(s, func(*token.Token) string { return place })
	node, err := d.parse(text)
	if err != nil {
		return err
	}
	if node == nil {
		return &Error{place, errors.New("the value is missing; to clear a field, set it to null")}
	}
	path = strings.NewReplacer("[", ".", "]", "").Replace(strings.ToLower(strings.TrimSpace(path)))
	for given := range s.places {
		if strings.HasPrefix(given, path+".") {
			delete(s.places, given)
		}
	}
	err = d.descend(reflect.ValueOf(s).Elem(), strings.Split(path, "."), "", node)
	if placed := new(*Error); err != nil && !errors.As(err, placed) {
		return &Error{place, err}
	}
	return err
}

// parse returns the one document in text, or nil if there is none.
func (d *decoder) parse(text string) (ast.Node, error) {
	tokens := lexer.Tokenize(text)
	flow, block := 0, 0
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			flow++
		case token.SequenceEndType, token.MappingEndType:
			flow--
		case token.SequenceEntryType, token.MappingKeyType:
			block++
		default:
			block = 0
		}
		if flow+block > maxNesting {
			return nil, &Error{d.place(t), fmt.Errorf("nested more than %d deep", maxNesting)}
		}
	}
	file, err := parser.Parse(tokens, 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		return nil, &Error{d.place(syntax.GetToken()), errors.New("not valid YAML: " + syntax.GetMessage())}
	} else if err != nil {
		return nil, &Error{d.scenario.places[""], err}
	}
	var root ast.Node
	for _, doc := range file.Docs {
		switch {
		case doc.Body == nil || doc.Body.Type() == ast.DirectiveType:
		case root != nil:
			return nil, d.errorAt(doc.Body, errors.New("a second YAML document; a file holds one scenario"))
		default:
			root = doc.Body
		}
	}
	return root, nil
}
