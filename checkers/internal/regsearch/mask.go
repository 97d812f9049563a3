package regsearch

import "math/bits"

// slots is the most operations that can be in flight at once, leaving out those whose outcome is unknown.
const slots = 256

// mask is a set of slots. As a struct it lives in registers, which an array does not.
type mask struct{ a, b, c, d uint64 }

func bit(slot int) mask {
	n := uint(slot)
	return mask{1 << n, 1 << (n - 64), 1 << (n - 128), 1 << (n - 192)} // a shift out of range gives 0
}

func (m mask) or(o mask) mask     { return mask{m.a | o.a, m.b | o.b, m.c | o.c, m.d | o.d} }
func (m mask) and(o mask) mask    { return mask{m.a & o.a, m.b & o.b, m.c & o.c, m.d & o.d} }
func (m mask) andNot(o mask) mask { return mask{m.a &^ o.a, m.b &^ o.b, m.c &^ o.c, m.d &^ o.d} }

func (m mask) with(slot int) mask    { return m.or(bit(slot)) }
func (m mask) without(slot int) mask { return m.andNot(bit(slot)) }
func (m mask) has(slot int) bool     { return m.meets(bit(slot)) }
func (m mask) meets(o mask) bool     { return m.a&o.a|m.b&o.b|m.c&o.c|m.d&o.d != 0 }
func (m mask) within(o mask) bool    { return m.a&^o.a|m.b&^o.b|m.c&^o.c|m.d&^o.d == 0 }

func (m mask) count() int {
	return bits.OnesCount64(m.a) + bits.OnesCount64(m.b) + bits.OnesCount64(m.c) + bits.OnesCount64(m.d)
}

// firstClear returns slots if there is none.
func (m mask) firstClear() int {
	for i, word := range [...]uint64{m.a, m.b, m.c, m.d} {
		if ^word != 0 {
			return 64*i + bits.TrailingZeros64(^word)
		}
	}
	return slots
}
