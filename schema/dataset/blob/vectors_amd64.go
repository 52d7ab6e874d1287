//go:build goexperiment.simd

package blob

import (
	"math/bits"
	"simd/archsimd"
	"slices"
)

func init() {
	if archsimd.X86.AVX2() {
		subtract, adler = subtractVectors, adlerVectors
	}
	if archsimd.X86.AVX512() {
		findEntries = findEntriesWide
	}
}

const lanes = 16

var laneNumbers = [lanes]uint32{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}

func findEntriesWide(e *entries, c *columns, rangesM []float32) {
	width := len(c.lasers)
	if width%lanes != 0 {
		findEntriesPortable(e, c, rangesM)
		return
	}
	count, room := len(e.places), len(rangesM)+lanes
	places, values := slices.Grow(e.places, room)[:count+room], slices.Grow(e.values, room)[:count+room]
	one, half, farthest := archsimd.BroadcastInt32x16(1), archsimd.BroadcastFloat32x16(0.5), archsimd.BroadcastFloat32x16(farthestM)
	step, at := archsimd.BroadcastUint32x16(lanes), archsimd.LoadUint32x16Array(&laneNumbers)
	before := at.Add(archsimd.BroadcastUint32x16(lanes - 1)) // in the last vector and this one
	for first := 0; first < len(rangesM); first += width {
		row := rangesM[first:][:width]
		var left archsimd.Int32x16
		for column := 0; column < width; column += lanes {
			// Each column takes its laser's range from the last vector of the row that does not begin past it.
			lasers := archsimd.LoadUint32x16(c.lasers[column:])
			rangeM, start := archsimd.LoadFloat32x16(row).Permute(lasers), step
			for from := lanes; from < width; from, start = from+lanes, start.Add(step) {
				rangeM = archsimd.LoadFloat32x16(row[from:]).Permute(lasers).IfElse(lasers.GreaterEqual(start), rangeM)
			}
			steps := rangeM.Mul(archsimd.LoadFloat32x16(c.stepsPerM[column:])).Add(half).ConvertToInt32().Max(one).
				Masked(rangeM.Greater(archsimd.Float32x16{}).And(rangeM.Less(farthest)))
			down := steps.Sub(archsimd.LoadInt32x16(c.above[column:]))
			steps.Store(c.above[column:])
			value := down.Sub(left.ConcatPermute(down, before))
			kept := value.NotEqual(archsimd.Int32x16{})
			at.Compress(kept).Store(places[count:])
			value.ShiftAllLeft(1).Xor(value.ShiftAllRight(31)).ToBits().Compress(kept).Store(values[count:])
			count, at, left = count+bits.OnesCount16(kept.ToBits()), at.Add(step), down
		}
	}
	archsimd.ClearAVXUpperBits()
	e.places, e.values = places[:count], values[:count]
}

func subtractVectors(differences, from, taken []byte) {
	const size = 32
	for ; len(differences) >= size; differences, from, taken = differences[size:], from[size:], taken[size:] {
		archsimd.LoadUint8x32(from).Sub(archsimd.LoadUint8x32(taken)).Store(differences)
	}
	archsimd.ClearAVXUpperBits()
	subtractPortable(differences, from, taken)
}

// adlerVectors is RFC 1950's checksum: 1 plus the bytes' sum, and the sum of that after each byte. So a byte counts in the
// second once for itself and for each later one, be that in its own vector or in another.
func adlerVectors(data []byte) uint32 {
	const size, modulus, mostVectors = 32, 65521, 1024 // which keeps a lane's sum within 31 bits
	var countsInVector [size]int8
	for i := range countsInVector {
		countsInVector[i] = int8(size - i)
	}
	first, second := uint64(1), uint64(0)
	for len(data) >= size {
		vectors := min(len(data)/size, mostVectors)
		counts, ones := archsimd.LoadInt8x32Array(&countsInVector), archsimd.BroadcastInt16x16(1)
		var sum, earlier archsimd.Uint64x4
		var counted archsimd.Int32x8
		for at := range vectors {
			bytes := archsimd.LoadUint8x32(data[at*size:])
			earlier, sum = earlier.Add(sum), sum.Add(bytes.SumOf8AbsDiff(archsimd.Uint8x32{}))
			counted = counted.Add(bytes.DotProductPairsSaturated(counts).DotProductPairs(ones))
		}
		var sums, earliers [size / 8]uint64
		var counteds [size / 4]int32
		sum.StoreArray(&sums)
		earlier.StoreArray(&earliers)
		counted.StoreArray(&counteds)
		archsimd.ClearAVXUpperBits()
		second += first * uint64(vectors*size)
		for i := range sums {
			first, second = first+sums[i], second+size*earliers[i]+uint64(counteds[2*i])+uint64(counteds[2*i+1])
		}
		first, second, data = first%modulus, second%modulus, data[vectors*size:]
	}
	for _, value := range data {
		first += uint64(value)
		second += first
	}
	return uint32(second%modulus<<16 | first%modulus)
}
