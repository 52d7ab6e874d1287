//go:build goexperiment.simd && amd64

package detect

import (
	"math/bits"
	"simd/archsimd"
	"unsafe"

	"beamloom/schema"
)

// These are the vector twins of the loops over pixels. Each returns how many it has done, or whether it has done them.

var hasVectors = archsimd.X86.AVX512()

type pixels = archsimd.Uint64x8

const pixelLanes = 8

func loadPixels(row []pixel) pixels {
	return archsimd.LoadUint64x8Array((*[pixelLanes]uint64)(unsafe.Pointer((*[pixelLanes]pixel)(row))))
}

func storePixels(row []pixel, x pixels) {
	x.StoreArray((*[pixelLanes]uint64)(unsafe.Pointer((*[pixelLanes]pixel)(row))))
}

func everyPixel(p pixel) pixels { return archsimd.BroadcastUint64x8(uint64(p)) }

func contrasts(a, b pixels) pixels { return a.ReshapeToUint8s().SumOf8AbsDiff(b.ReshapeToUint8s()) }

var (
	evenLanes   = [pixelLanes]uint64{0, 2, 4, 6, 8, 10, 12, 14}
	oddLanes    = [pixelLanes]uint64{1, 3, 5, 7, 9, 11, 13, 15}
	colourLanes = [4 * pixelLanes]uint16{0, 1, 2, 0, 3, 4, 5, 0, 6, 7, 8, 0, 9, 10, 11, 0, 12, 13, 14, 0, 15, 16, 17, 0, 18, 19, 20, 0, 21, 22, 23, 0}
)

func unzip(row []pixel) (even, odd pixels) {
	a, b := loadPixels(row), loadPixels(row[pixelLanes:])
	return a.ConcatPermute(b, archsimd.LoadUint64x8Array(&evenLanes)), a.ConcatPermute(b, archsimd.LoadUint64x8Array(&oddLanes))
}

func widenVectors(row []pixel, rgb []uint8) (x int) {
	if !hasVectors {
		return 0
	}
	order, used := archsimd.LoadUint16x32Array(&colourLanes), everyPixel(lowBytes)
	for ; x+pixelLanes <= len(row) && 3*x+4*pixelLanes <= len(rgb); x += pixelLanes {
		storePixels(row[x:], archsimd.LoadUint8x32(rgb[3*x:]).ExtendToUint16().Permute(order).ReshapeToUint64s().And(used))
	}
	archsimd.ClearAVXUpperBits()
	return x
}

func halveVectors(row, upper, lower []pixel) (x int) {
	if !hasVectors {
		return 0
	}
	half, used := everyPixel(2*eachLane), everyPixel(lowBytes)
	for ; x+pixelLanes <= len(row); x += pixelLanes {
		a, b := unzip(upper[2*x:])
		c, d := unzip(lower[2*x:])
		storePixels(row[x:], a.Add(b).Add(c).Add(d).Add(half).ShiftAllRight(2).And(used))
	}
	archsimd.ClearAVXUpperBits()
	return x
}

// describer picks sixteen of the values of eight places, and turns each number n into n·gain/(n·slope + unit) + offset.
type describer struct {
	// picks are of 16 bits, from the colours and then the contrasts. Every second is a zero.
	picks                     [32]uint16
	gain, slope, unit, offset [16]float32
}

// groupValues are those of four places, which lie together.
const groupValues = cellPlaces * placeValues

// describers give the first sixteen values of either group, and the last four of both.
var describers = func() (all [3]describer) {
	const contrastsAt, zeroAt = 32, 35
	for i := range 3 * 16 {
		d, lane := &all[i/16], i%16
		number := i/16*groupValues + lane
		if i >= 2*16 {
			number = lane/4%2*groupValues + 16 + lane%4
		}
		place, value := number/placeValues, number%placeValues
		d.picks[2*lane], d.picks[2*lane+1] = uint16(4*place+value), zeroAt
		d.gain[lane], d.unit[lane], d.offset[lane] = 1, shadeUnit, blackShade
		if value >= 3 {
			d.picks[2*lane] = uint16(contrastsAt + 4*place + value - 3)
			d.gain[lane], d.slope[lane], d.unit[lane], d.offset[lane] = mostEdge, 1, halfEdge, 0
		}
	}
	return all
}()

func (d *describer) of(colours, contrasts archsimd.Uint16x32) archsimd.Float32x16 {
	n := colours.ConcatPermute(contrasts, archsimd.LoadUint16x32Array(&d.picks)).ReshapeToUint32s().ConvertToFloat32()
	below := n.MulAdd(archsimd.LoadFloat32x16Array(&d.slope), archsimd.LoadFloat32x16Array(&d.unit))
	return n.Mul(archsimd.LoadFloat32x16Array(&d.gain)).Div(below).Add(archsimd.LoadFloat32x16Array(&d.offset))
}

func describeEight(first, second *[groupValues]float32, colours, across, down pixels) {
	a, b := colours.ReshapeToUint16s(), across.Or(down.ShiftAllLeft(16)).ReshapeToUint16s()
	describers[0].of(a, b).Store(first[:])
	describers[1].of(a, b).Store(second[:])
	rest := describers[2].of(a, b).GetLo()
	rest.GetLo().Store(first[16:])
	rest.GetHi().Store(second[16:])
}

func describeCellVectors(values []float32, colours, upper, lower, below []pixel) (x int) {
	if !hasVectors {
		return 0
	}
	for ; x+pixelLanes <= len(colours); x += pixelLanes {
		a, right := unzip(upper[2*x:])
		_, further := unzip(upper[2*x+1:])
		b, _ := unzip(lower[2*x:])
		c, _ := unzip(below[2*x:])
		cells := values[x/cellPlaces*cellValues:]
		describeEight((*[groupValues]float32)(cells), (*[groupValues]float32)(cells[cellValues:]), loadPixels(colours[x:]),
			contrasts(a, right).Add(contrasts(right, further)), contrasts(a, b).Add(contrasts(b, c)))
	}
	archsimd.ClearAVXUpperBits()
	return x
}

func describePlumbVectors(values []float32, colours, beside *plumb) bool {
	if !hasVectors {
		return false
	}
	outside := everyPixel(unseen)
	// The last eight overlap those before them.
	for _, j := range [...]int{0, pixelLanes, faceRows - pixelLanes} {
		own, right, below, places := loadPixels(colours[j:]), loadPixels(beside[j:]), loadPixels(colours[j+1:]), values[j*placeValues:]
		describeEight((*[groupValues]float32)(places), (*[groupValues]float32)(places[groupValues:]), own,
			contrasts(own, right).Masked(right.NotEqual(outside)), contrasts(own, below).Masked(below.NotEqual(outside)))
		for lanes := own.Equal(outside).ToBits(); lanes != 0; lanes &= lanes - 1 {
			*(*[placeValues]float32)(places[bits.TrailingZeros8(lanes)*placeValues:]) = unseenValues
		}
	}
	archsimd.ClearAVXUpperBits()
	return true
}

func blends(a, b, share pixels) pixels {
	share = share.Or(share.ShiftAllLeft(16)).Or(share.ShiftAllLeft(32))
	from, to := a.ReshapeToUint16s(), b.ReshapeToUint16s()
	// The difference may wrap round, but the sum does not.
	sum := from.ShiftAllLeft(8).Add(to.Sub(from).Mul(share.ReshapeToUint16s()))
	return sum.Add(everyPixel(128 * eachLane).ReshapeToUint16s()).ShiftAllRight(8).ReshapeToUint64s()
}

var plumbRows = [len(plumb{})]float64{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23}

func (l *lens) sampleVectors(colours *plumb, scaled *level, scale float64, topM, downM schema.Vec3) bool {
	if !hasVectors || l.distorts() {
		return false
	}
	every := archsimd.BroadcastFloat64x8
	var firsts, acrossShares, downShares plumb
	var zero archsimd.Float64x8
	stride, fineness := scaled.width+1, every(256*scale)
	for j := 0; j < len(colours); j += pixelLanes {
		rows := archsimd.LoadFloat64x8(plumbRows[j:])
		depthM := rows.Mul(every(downM.X)).Add(every(topM.X))
		pxPerM := every(l.focalPx).Div(depthM)
		x := every(l.middleX).Sub(rows.Mul(every(downM.Y)).Add(every(topM.Y)).Mul(pxPerM))
		y := every(l.middleY).Sub(rows.Mul(every(downM.Z)).Add(every(topM.Z)).Mul(pxPerM))
		seen := depthM.Greater(zero).And(x.GreaterEqual(zero)).And(x.Less(every(float64(l.width)))).
			And(y.GreaterEqual(zero)).And(y.Less(every(float64(l.height))))
		column := x.Mul(fineness).Masked(seen).ConvertToUint64().Max(everyPixel(128)).Sub(everyPixel(128))
		row := y.Mul(fineness).Masked(seen).ConvertToUint64().Max(everyPixel(128)).Sub(everyPixel(128))
		storePixels(firsts[j:], row.ShiftAllRight(8).Mul(everyPixel(pixel(stride))).Add(column.ShiftAllRight(8)))
		storePixels(acrossShares[j:], column.And(everyPixel(255)))
		storePixels(downShares[j:], row.And(everyPixel(255)))
		storePixels(colours[j:], pixels{}.IfElse(seen, everyPixel(unseen)))
	}
	var upper, lower [2 * len(colours)]pixel
	for j, first := range firsts[:faceRows+1] {
		square := scaled.pixels[first:][:stride+2]
		upper[2*j], upper[2*j+1], lower[2*j], lower[2*j+1] = square[0], square[1], square[stride], square[stride+1]
	}
	for j := 0; j < len(colours); j += pixelLanes {
		a, b := unzip(upper[2*j:])
		c, d := unzip(lower[2*j:])
		across, marks := loadPixels(acrossShares[j:]), loadPixels(colours[j:])
		blended := blends(blends(a, b, across), blends(c, d, across), loadPixels(downShares[j:]))
		storePixels(colours[j:], blended.IfElse(marks.Equal(pixels{}), marks))
	}
	archsimd.ClearAVXUpperBits()
	return true
}
