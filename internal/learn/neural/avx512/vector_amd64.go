//go:build goexperiment.simd && amd64

package avx512

import (
	"simd/archsimd"
	"unsafe"
)

type vector = archsimd.Float32x16

const (
	lanes      = 16
	floatBytes = 4
)

func splat(x float32) vector { return archsimd.BroadcastFloat32x16(x) }

// load fills the lanes beyond the slice's end with zeros, and store leaves them out.
func load(values []float32) vector {
	if len(values) >= lanes {
		return archsimd.LoadFloat32x16(values)
	}
	x, _ := archsimd.LoadFloat32x16Part(values)
	return x
}

func store(values []float32, x vector) {
	if len(values) >= lanes {
		x.Store(values)
	} else {
		x.StorePart(values)
	}
}

// cursor is a place in an array whose bounds were checked before the loop that reads it.
type cursor struct{ pointer unsafe.Pointer }

// cursorOver checks that the slice has so many numbers.
func cursorOver(values []float32, count int) cursor {
	_ = values[count-1]
	return cursor{unsafe.Pointer(&values[0])}
}

func (c cursor) plus(count int) cursor { return cursor{unsafe.Add(c.pointer, count*floatBytes)} }

func (c cursor) array(at int) *[lanes]float32 {
	return (*[lanes]float32)(unsafe.Add(c.pointer, at*floatBytes))
}

func (c cursor) load(at int) vector     { return archsimd.LoadFloat32x16Array(c.array(at)) }
func (c cursor) store(at int, x vector) { x.StoreArray(c.array(at)) }

// aligned returns an array that starts a cache line, so that no vector in it lies across two.
func aligned(size int) []float32 {
	values := make([]float32, size+lanes)
	past := int(uintptr(unsafe.Pointer(&values[0])) / floatBytes % lanes)
	return values[(lanes-past)%lanes:][:size]
}

// scratch is an array that grows to the most that was asked of it. Its contents are arbitrary.
type scratch []float32

func (s *scratch) take(size int) []float32 {
	if len(*s) < size {
		*s = aligned(size)
	}
	return (*s)[:size]
}

// workspace is the memory that a program's steps use in passing.
type workspace struct {
	panel, turned               scratch
	band, halfway, tiles, mixed scratch
	nonzero                     sparseRows
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// evenShare is the size of the fewest equal parts, of at most this size, that cover a whole.
func evenShare(whole, most int) int { return ceilDiv(whole, ceilDiv(whole, most)) }

// endVectors spares the scalar code that follows a slow transition on Intel's CPUs.
func endVectors() { archsimd.ClearAVXUpperBits() }
