// Package poison overwrites scratch memory, so that a stage that reads what earlier work left there fails its test.
package poison

import (
	"encoding/binary"
	"math/rand/v2"
	"reflect"
	"slices"
	"unsafe"
)

// Slices fills with random values, to its capacity, each slice that is within what scratch points to. It follows no pointer
// or map. It spares the fields that are named as "type.field", whose old contents the stage relies on.
func Slices(rng *rand.Rand, scratch any, spared ...string) {
	// Large numbers are out of range as indices. Small ones pass for stamps and flags.
	p := poisoner{rng, []uint64{1<<64 - 1, 1<<10 - 1, 3}[rng.IntN(3)], spared}
	p.visit(reflect.ValueOf(scratch).Elem(), false)
}

type poisoner struct {
	rng    *rand.Rand
	mask   uint64
	spared []string
}

func (p *poisoner) visit(v reflect.Value, inSlice bool) {
	switch kind := v.Kind(); {
	case kind == reflect.Struct:
		for i := range v.NumField() {
			if field := v.Field(i); !slices.Contains(p.spared, v.Type().Name()+"."+v.Type().Field(i).Name) {
				p.visit(reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem(), inSlice) // which may be set, though unexported
			}
		}
	case kind == reflect.Slice && isNumbers(v.Type().Elem()):
		p.fill(unsafe.Slice((*byte)(v.UnsafePointer()), v.Cap()*int(v.Type().Elem().Size())))
	case kind == reflect.Slice || kind == reflect.Array:
		all := v.Slice(0, v.Cap())
		for i := range all.Len() {
			p.visit(all.Index(i), inSlice || kind == reflect.Slice)
		}
	case !inSlice:
	case kind == reflect.Bool:
		v.SetBool(p.rng.IntN(2) == 0)
	case v.CanInt():
		v.SetInt(int64(p.rng.Uint64() & p.mask))
	case v.CanUint():
		v.SetUint(p.rng.Uint64() & p.mask)
	case v.CanFloat():
		v.SetFloat(float64(int64(p.rng.Uint64() & p.mask)))
	}
}

// isNumbers reports whether any bytes are a value of a type.
func isNumbers(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return isNumbers(t.Elem())
	case reflect.Struct:
		for i := range t.NumField() {
			if !isNumbers(t.Field(i).Type) {
				return false
			}
		}
		return true
	}
	return reflect.Int <= t.Kind() && t.Kind() <= reflect.Float64
}

// fill repeats a pattern, since scratch may be megabytes.
func (p *poisoner) fill(memory []byte) {
	var pattern []byte
	for len(pattern) < min(len(memory), 4*257) {
		pattern = binary.LittleEndian.AppendUint32(pattern, uint32(p.rng.Uint64()&p.mask))
	}
	for done := copy(memory, pattern); done < len(memory); {
		done += copy(memory[done:], memory[:done])
	}
}
