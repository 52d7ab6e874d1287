//go:build goexperiment.simd && amd64

package render

import "simd/archsimd"

var hasAVX512 = archsimd.X86.AVX512()

func splat16(value float32) archsimd.Float32x16 { return archsimd.BroadcastFloat32x16(value) }

func splatInt16(value int32) archsimd.Int32x16 { return archsimd.BroadcastInt32x16(value) }

// halves has one value in its lower lanes and another in its upper ones.
func halves(u, v float32) archsimd.Float32x16 { return splat16(u).SetHi(splat(v)) }

// locateAVX512 is locateAVX2 for both axes at once, which unlike sixteen pixels at once wastes little on a short run.
func (s *shader) locateAVX512(x, y int, located []locatedGroup) {
	eight := splat(float32(x)).Add(archsimd.LoadFloat32x8Array(&laneNumbers))
	column, row := archsimd.Float32x16{}.SetLo(eight).SetHi(eight), float32(y)
	perX, perY, ownRow := halves(s.u.perX, s.v.perX), halves(s.u.perY, s.v.perY), halves(s.u.inRow(row), s.v.inRow(row))
	nearnessPerX, nearnessPerY, nearnessRow := splat16(s.nearness.perX), splat16(s.nearness.perY), splat16(s.nearness.inRow(row))
	lastLevel, lastTexel := splatInt16(s.u.lastLevel).SetHi(splatInt(s.v.lastLevel)), splatInt16(s.u.texels-1).SetHi(splatInt(s.v.texels-1))
	one, half, exponentBias := splat16(1), splat16(0.5), splatInt16(127)
	for i := range located {
		depth := one.Div(nearnessPerX.Mul(column).Add(nearnessRow))
		position := perX.Mul(column).Add(ownRow).Mul(depth)
		footprint := depth.Mul(perX.Sub(position.Mul(nearnessPerX)).Abs().Max(perY.Sub(position.Mul(nearnessPerY)).Abs()))
		level := footprint.Mul(splat16(levelBias)).ToBits().BitsToInt32().ShiftAllRight(23).Sub(exponentBias).
			Max(archsimd.Int32x16{}).Min(lastLevel)
		shrink := exponentBias.Sub(level).ShiftAllLeft(23).ToBits().BitsToFloat32()
		position = position.Mul(shrink).Sub(half)
		whole := position.FloorScaled(0)
		straddle := footprint.Mul(shrink).Max(splat16(finestFootprint)).Min(one)
		position.Sub(whole).Sub(half).Mul(splat16(filterSteps)).Div(straddle).Add(splat16(filterSteps/2 + 0.5)).
			ConvertToInt32().Max(archsimd.Int32x16{}).Min(splatInt16(filterSteps)).StoreArray(&located[i].shares)
		level.StoreArray(&located[i].levels)
		whole.ConvertToInt32().And(lastTexel.ShiftRight(level.ToBits())).StoreArray(&located[i].texels)
		column = column.Add(splat16(lanes))
	}
}
