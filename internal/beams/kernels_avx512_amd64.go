//go:build goexperiment.simd && amd64

package beams

import "simd/archsimd"

type singles = archsimd.Float32x16

// swapped exchanges the parts of eight complex numbers.
func swapped(z singles) singles { return z.ConcatPermuteScalarsGrouped(1, 0, 3, 2, z) }

// multiplyWide rounds as multiplyVectors does. It takes four rows at a time, and the last one again where they run out.
func multiplyWide(product, left, right []complex64, inner, columns int) {
	rows := len(product) / max(columns, 1)
	if columns%columnBlock != 0 || inner == 0 {
		multiplyVectors(product, left, right, inner, columns)
		return
	}
	const most = 2 * mostInner
	var storage [2 * most][2 * columnBlock]float32 // a part of right, with each row followed by j times it
	signs := archsimd.LoadFloat32x16Array(&realSigns)
	for first := 0; first < columns; first += columnBlock {
		for start := 0; start < inner; start += most {
			count := min(most, inner-start)
			for i := range count {
				z := parts[float32](right[(start+i)*columns+first:][:columnBlock])
				a, b := archsimd.LoadFloat32x16(z), archsimd.LoadFloat32x16(z[16:])
				storeBoth(&storage[2*i], a, b)
				storeBoth(&storage[2*i+1], swapped(a).Mul(signs), swapped(b).Mul(signs))
			}
			for row := 0; row < rows; row += 4 {
				var sums [4]*[2 * columnBlock]float32
				var factors [4][]float32
				for i := range sums {
					at := min(row+i, rows-1)
					sums[i] = (*[2 * columnBlock]float32)(parts[float32](product[at*columns+first:]))
					factors[i] = parts[float32](left[at*inner+start:])
				}
				multiplyTile(&sums, &factors, storage[:2*count], start > 0)
			}
		}
	}
	archsimd.ClearAVXUpperBits()
}

// multiplyTile is a product of real matrices. A longer step would run the compiler out of registers.
func multiplyTile(sums *[4]*[2 * columnBlock]float32, left *[4][]float32, right [][2 * columnBlock]float32, adds bool) {
	left0, left1, left2, left3 := left[0][:len(right)], left[1][:len(right)], left[2][:len(right)], left[3][:len(right)]
	var a0, b0, a1, b1, a2, b2, a3, b3 singles
	if adds {
		a0, b0 = loadBoth(sums[0])
		a1, b1 = loadBoth(sums[1])
		a2, b2 = loadBoth(sums[2])
		a3, b3 = loadBoth(sums[3])
	}
	for i := range right {
		a, b := archsimd.LoadFloat32x16Array((*[16]float32)(right[i][:16])), archsimd.LoadFloat32x16Array((*[16]float32)(right[i][16:]))
		by0, by1 := archsimd.BroadcastFloat32x16(left0[i]), archsimd.BroadcastFloat32x16(left1[i])
		by2, by3 := archsimd.BroadcastFloat32x16(left2[i]), archsimd.BroadcastFloat32x16(left3[i])
		a0, b0, a1, b1 = by0.MulAdd(a, a0), by0.MulAdd(b, b0), by1.MulAdd(a, a1), by1.MulAdd(b, b1)
		a2, b2, a3, b3 = by2.MulAdd(a, a2), by2.MulAdd(b, b2), by3.MulAdd(a, a3), by3.MulAdd(b, b3)
	}
	storeBoth(sums[0], a0, b0)
	storeBoth(sums[1], a1, b1)
	storeBoth(sums[2], a2, b2)
	storeBoth(sums[3], a3, b3)
}

func loadBoth(from *[32]float32) (a, b singles) {
	return archsimd.LoadFloat32x16(from[:]), archsimd.LoadFloat32x16(from[16:])
}

func storeBoth(to *[32]float32, a, b singles) {
	a.Store(to[:])
	b.Store(to[16:])
}
