package blob

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"

	"beamloom/schema"
)

// RangeStepM is the most that two neighbouring stored ranges differ by, so a range is within 2 mm of the true one.
const RangeStepM = 0.004

// A sweep is stored as a table of whole numbers, with a row for each azimuth step and a column for each laser from the
// lowest up. An entry is the return's distance from the scanner's axis, which is the same along a row on an upright
// wall, and the same down a column on level ground. Taking differences both ways therefore leaves mostly zeros, and
// only the other entries are kept: each as its distance in the table from the last, and its zigzag-coded value.
// Those pairs of 32-bit numbers are split into eight planes of bytes, lowest first, in one zstd frame.

const bytePlanes = 8

// sweepLayout returns the laser in each column, and the range that 1 stands for there.
func sweepLayout(lidar schema.Lidar) (lasers []int, stepsM []float64) {
	for laser := range lidar.ElevationsRad {
		lasers = append(lasers, laser)
	}
	slices.SortStableFunc(lasers, func(a, b int) int { return cmp.Compare(lidar.ElevationsRad[a], lidar.ElevationsRad[b]) })
	for _, laser := range lasers {
		const leastCosine = 0.1 // keeps a laser that points along the axis from spoiling the others
		stepsM = append(stepsM, 1/max(math.Cos(lidar.ElevationsRad[laser]), leastCosine))
	}
	scale := RangeStepM / slices.Max(stepsM)
	for column := range stepsM {
		stepsM[column] *= scale
	}
	return lasers, stepsM
}

type sweepWriter struct {
	entries            entries
	planes, compressed []byte
	zstd               *zstd.Encoder
}

// The zstd constructors below fail only for invalid options.

var sweepWriters = sync.Pool{New: func() any {
	compressor, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	return &sweepWriter{zstd: compressor}
}}

var sweepReader = sync.OnceValue(func() *zstd.Decoder {
	const mostBytes = 1 << 30
	decompressor, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecoderMaxMemory(mostBytes))
	return decompressor
})

// EncodeSweep packs one range for each of the LIDAR's rays. docs/sensors.md shows how to read it in Python.
func EncodeSweep(lidar schema.Lidar, rangesM []float32) []byte {
	w := sweepWriters.Get().(*sweepWriter)
	defer sweepWriters.Put(w)

	lasers, stepsM := sweepLayout(lidar)
	columns := columns{above: make([]int32, len(lasers))}
	for i, laser := range lasers {
		columns.lasers, columns.stepsPerM = append(columns.lasers, uint32(laser)), append(columns.stepsPerM, float32(1/stepsM[i]))
	}
	e := &w.entries
	e.places, e.values = e.places[:0], e.values[:0]
	findEntries(e, &columns, rangesM[:lidar.Rays()])
	// The last entry is always kept, which tells a reader the table's size.
	if last := uint32(lidar.Rays() - 1); len(e.places) == 0 || e.places[len(e.places)-1] != last {
		e.places, e.values = append(e.places, last), append(e.values, 0)
	}
	count := len(e.places)
	w.planes = slices.Grow(w.planes[:0], bytePlanes*count)[:bytePlanes*count]
	for i := count - 1; i > 0; i-- {
		e.places[i] -= e.places[i-1]
	}
	splitIntoPlanes(w.planes, e.places)
	splitIntoPlanes(w.planes[4*count:], e.values)
	w.compressed = w.zstd.EncodeAll(w.planes, w.compressed[:0])
	return slices.Clone(w.compressed)
}

func splitIntoPlanes(planes []byte, numbers []uint32) {
	count := len(numbers)
	first, second, third, fourth := planes[:count], planes[count:][:count], planes[2*count:][:count], planes[3*count:][:count]
	for i, number := range numbers {
		first[i], second[i], third[i], fourth[i] = byte(number), byte(number>>8), byte(number>>16), byte(number>>24)
	}
}

// entries lists the places in the table that are not 0, and their zigzag-coded values.
type entries struct{ places, values []uint32 }

type columns struct {
	lasers    []uint32
	stepsPerM []float32
	above     []int32 // the steps of the row before
}

// findEntries has a twin for AVX-512.
var findEntries = findEntriesPortable

func findEntriesPortable(e *entries, c *columns, rangesM []float32) {
	places, values, stepsPerM, above := e.places, e.values, c.stepsPerM[:len(c.lasers)], c.above[:len(c.lasers)]
	for first := 0; first < len(rangesM); first += len(c.lasers) {
		row, left := rangesM[first:][:len(c.lasers)], int32(0)
		for i, laser := range c.lasers {
			steps := int32(0)
			if rangeM := row[laser]; rangeM > 0 && rangeM < farthestM {
				steps = max(int32(rangeM*stepsPerM[i]+0.5), 1)
			}
			down := steps - above[i]
			if value := down - left; value != 0 {
				places, values = append(places, uint32(first+i)), append(values, uint32(value<<1^value>>31))
			}
			above[i], left = steps, down
		}
	}
	e.places, e.values = places, values
}

// farthestM is the range from which a ray counts as having no return. It keeps the table within 32 bits.
const farthestM = 100_000

// DecodeSweep is the inverse of EncodeSweep. A ray with no return has the range 0.
func DecodeSweep(lidar schema.Lidar, packed []byte) ([]float32, error) {
	return NewSweepDecoder(lidar).Decode(packed)
}

// SweepDecoder is DecodeSweep for many sweeps of one LIDAR. Each goroutine needs its own.
type SweepDecoder struct {
	columns []decodedColumn
	planes  []byte
	table   []int32
	rangesM []float32
}

type decodedColumn struct {
	stepM        float64
	laser, steps int32
}

// NewSweepDecoder prepares the buffers.
func NewSweepDecoder(lidar schema.Lidar) *SweepDecoder {
	d := &SweepDecoder{table: make([]int32, lidar.Rays()), rangesM: make([]float32, lidar.Rays())}
	lasers, stepsM := sweepLayout(lidar)
	for i, laser := range lasers {
		d.columns = append(d.columns, decodedColumn{stepM: stepsM[i], laser: int32(laser)})
	}
	return d
}

// Decode returns ranges that last until the next call.
func (d *SweepDecoder) Decode(packed []byte) (rangesM []float32, err error) {
	d.planes, err = sweepReader().DecodeAll(packed, d.planes[:0])
	if err != nil {
		return nil, fmt.Errorf("reading a sweep: %w", err)
	}
	table := d.table
	clear(table)
	count, at := len(d.planes)/bytePlanes, 0
	var planes [bytePlanes][]byte
	for number := range planes {
		planes[number] = d.planes[number*count:][:count]
	}
	for i := 0; i < count && at < len(table); i++ {
		at += int(uint32(planes[0][i]) | uint32(planes[1][i])<<8 | uint32(planes[2][i])<<16 | uint32(planes[3][i])<<24)
		zigzag := uint32(planes[4][i]) | uint32(planes[5][i])<<8 | uint32(planes[6][i])<<16 | uint32(planes[7][i])<<24
		if at < len(table) {
			table[at] = int32(zigzag>>1) ^ -int32(zigzag&1)
		}
	}
	if count == 0 || at != len(table)-1 {
		return nil, fmt.Errorf("the sweep does not have the %d rays of its LIDAR", len(table))
	}
	columns := d.columns
	for i := range columns {
		columns[i].steps = 0
	}
	for first := 0; first < len(table); first += len(columns) {
		row, down := d.rangesM[first:][:len(columns)], int32(0)
		for i, entry := range table[first:][:len(columns)] {
			c := &columns[i]
			down += entry
			c.steps += down
			row[c.laser] = float32(float64(c.steps) * c.stepM)
		}
	}
	return d.rangesM, nil
}
