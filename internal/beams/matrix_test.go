package beams

import (
	"math"
	"math/cmplx"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"beamloom/internal/formats/numpy"
	"beamloom/schema"
	"beamloom/schema/dataset"
)

func storedAs(column string, values []byte) *dataset.Sample {
	return &dataset.Sample{Key: dataset.Key{Station: "rsu"}, Arrays: map[string][]byte{column: values}}
}

func raterFrom(recipe dataset.Recipe, column string) *Rater {
	recipe.From = column
	return NewRater(&recipe)
}

func matrixOf(r *Rater, link *dataset.Sample) []complex64 {
	shape := r.ChannelShape("rsu")
	matrix := slices.Repeat([]complex64{7}, shape[0]*shape[1]*shape[2]) // as a reused buffer is
	r.Channel(link, matrix)
	return matrix
}

// Up to 12 paths take the factored way, and more the table.
func TestAMatrixGivesTheLabelsOfItsPaths(t *testing.T) {
	recipe := recipeWith(build(t, Array{[3]int{5, 2, 3}, 0.5}, Design{Kind: DFT, Random: 3}), build(t, Array{[3]int{16, 1, 1}, 0.5}, paper))
	byPaths, byMatrix := NewRater(recipe), raterFrom(*recipe, dataset.ChannelColumn)
	for _, paths := range []int{0, 1, 2, 5, 12, 25, 3} {
		link := randomLink(schema.Random(1, "matrix", paths), paths)
		narrow := matrixOf(byPaths, link)
		wide := make([]complex128, len(narrow))
		for i, value := range narrow {
			wide[i] = complex128(value)
		}
		for dtype, stored := range map[string][]byte{numpy.Complex64: numpy.Bytes(narrow...), numpy.Complex128: numpy.Bytes(wide...)} {
			sample := storedAs(dataset.ChannelColumn, stored)
			if got, want := MatrixPower(dtype, stored)/16, byPaths.ChannelPower(link); math.Abs(got-want) > 1e-6*want {
				t.Errorf("%d paths: power %g, want %g", paths, got, want)
			}
			byPaths.Load(link)
			byMatrix.Load(sample)
			if tabulated := len(byMatrix.table) > 0; tabulated != (paths > mostFactors) {
				t.Errorf("%d paths: tabulated is %v", paths, tabulated)
			}
			if got, want := byMatrix.Best(10), byPaths.Best(10); !slices.Equal(got, want) {
				t.Errorf("%d paths: best pairs %v, want %v", paths, got, want)
			}
			rates := byMatrix.AppendRates(nil)
			for pair := range byPaths.Pairs() {
				if want := byPaths.Rate(pair); math.Abs(byMatrix.Rate(pair)-want) > 1e-5 || math.Abs(float64(rates[pair])-want) > 1e-5 {
					t.Fatalf("%d paths: pair %d has the rates %g and %g, want %g", paths, pair, byMatrix.Rate(pair), rates[pair], want)
				}
			}
		}
	}
}

func TestTablesOfGainsAndOfTheBestPair(t *testing.T) {
	recipe := *recipeWith(build(t, Array{[3]int{3, 1, 1}, 0.5}, paper), build(t, Array{[3]int{2, 1, 1}, 0.5}, paper))
	recipe.Subcarriers, recipe.PowerOverNoise = 1, 1
	r := raterFrom(recipe, dataset.PairGainsColumn)
	r.Load(storedAs(dataset.PairGainsColumn, numpy.Bytes[float64](1, 3, 0, 3, 2, 0.5)))
	if best := r.Best(4); !slices.Equal(best, []int{1, 3, 4, 0}) || r.Gain(4) != 2 || math.Abs(r.Rate(1)-math.Log2(10)) > 1e-12 {
		t.Errorf("best %v, gain %g, rate %g", best, r.Gain(4), r.Rate(1))
	}
	r = raterFrom(recipe, dataset.BestPairColumn)
	r.Load(storedAs(dataset.BestPairColumn, numpy.Bytes(int32(4))))
	if rates := r.AppendRates(nil); !slices.Equal(rates, []float32{0, 0, 0, 0, 1, 0}) {
		t.Errorf("rates %v", rates)
	}
	if r.Load(storedAs(dataset.BestPairColumn, nil)); r.Best(1) != nil {
		t.Error("a link without a label has a best pair")
	}
}

func TestVectorKernelsAgreeWithThePortableOnes(t *testing.T) {
	random := schema.Random(1, "kernels")
	noise := func(count int) (values []complex64) {
		for range count {
			values = append(values, complex(float32(random.NormFloat64()), float32(random.NormFloat64())))
		}
		return values
	}
	for _, columns := range []int{1, 7, 16, 30, 64, 320} {
		const rows, inner = 6, 37
		left, right, got, want := noise(rows*inner), noise(inner*columns), noise(rows*columns), noise(rows*columns)
		multiply(got, left, right, inner, columns)
		multiplyPortable(want, left, right, inner, columns)
		if !slices.EqualFunc(got, want, func(a, b complex64) bool { return cmplx.Abs(complex128(a-b)) < 1e-4 }) {
			t.Errorf("%d columns: product %v, want %v", columns, got, want)
		}
		excess, excessPortable := make([]float64, columns), make([]float64, columns)
		compound(excess, got)
		if compoundPortable(excessPortable, got); !floats.EqualApprox(excess, excessPortable, 1e-5) {
			t.Errorf("%d columns: compounded %v, want %v", columns, excess, excessPortable)
		}
		wide, widePortable := make([]complex128, len(got)), make([]complex128, len(got))
		widen(wide, got)
		widenPortable(widePortable, got)
		dots, dotsPortable := make([]complex128, rows), make([]complex128, rows)
		dotRows(dots, wide[:columns], wide)
		dotRowsPortable(dotsPortable, wide[:columns], wide)
		if !slices.Equal(wide, widePortable) ||
			!floats.EqualApprox(numpy.View[float64](numpy.Bytes(dots...)), numpy.View[float64](numpy.Bytes(dotsPortable...)), 1e-12) {
			t.Errorf("%d columns: dots %v, want %v", columns, dots, dotsPortable)
		}
	}
}

func TestTheLoopsOverElementsAgreeWithTheirPortableTwins(t *testing.T) {
	const count = 6 * elementBlock
	random := schema.Random(1, "elements")
	var placesM [3][]float64
	for i := range 3 * count {
		placesM[i%3] = append(placesM[i%3], random.NormFloat64())
	}
	sphere := front{originM: schema.V(30, 4, 2), lengthM: 7, amplitude: 2}
	bent := sphere
	bent.diffract(&turn{kind: schema.Diffraction, pointM: schema.V(8, 1, 1), axis: schema.V(0, 0, 1), normals: [2]vec{{X: 1}, {Y: 1}}}, 600)
	for _, f := range []*front{&sphere, &bent} {
		var got, want [2 * count]float64
		sampleFront(f, &placesM, got[:count], got[count:])
		sampleFrontPortable(f, &placesM, want[:count], want[count:])
		var wave, wavePortable [count]complex64
		formWave(wave[:], want[:count], want[count:], 35, want[count], 600)
		formWavePortable(wavePortable[:], want[:count], want[count:], 35, want[count], 600)
		if !floats.EqualApprox(got[:], want[:], 1e-12) || !floats.EqualApprox(widened(wave[:]), widened(wavePortable[:]), 1e-5) {
			t.Errorf("got %v and %v, want %v and %v", got, wave, want, wavePortable)
		}
		a, b, c := wave[:19], wave[2:21], wave[5:]
		if got, want := sumOfTriples(a, b, c), sumOfTriplesPortable(a, b, c); math.Abs(got-want) > 1e-4 {
			t.Errorf("the sum is %g, want %g", got, want)
		}
	}
}

// A label set's fingerprint holds the noise level to the last digit, so these twins must round alike.
func TestTheLoopsOverPathsGiveWhatTheirPortableTwinsGive(t *testing.T) {
	random := schema.Random(1, "paths")
	reals := func(count int) []float64 {
		values := make([]float64, count)
		for i := range values {
			values[i] = random.Float64()
		}
		return values
	}
	noise := func(count int) []complex128 { return numpy.View[complex128](numpy.Bytes(reals(2 * count)...)) }
	for _, paths := range []int{1, 5, 8, 27, 100} {
		const elements, subcarriers, rows = 12, 32, 7
		var steps, spans []complex128
		delays := reals(paths)
		for i := range paths {
			rad := 0.7 + float64(i%3)*random.Float64() // a third of the series have no closed form
			steps, spans = append(steps, phasor(rad)), append(spans, phasor(elements*rad))
			delays[i] *= 40
			if i%7 == 6 { // a tap falls on a singular point
				delays[i] = math.Round(2*delays[i]) / 2
			}
		}
		a, b, matrix, strengths, table := noise(paths), noise(paths), noise(paths*subcarriers), reals(paths), reals(rows*paths)
		type results struct {
			Products, Sums          []complex128
			Narrowed                []complex64
			Taps, Magnitudes, Peaks []float64
			Dots                    [rows]float64
		}
		var got, want results
		for _, r := range []*results{&got, &want} {
			*r = results{Products: slices.Clone(a), Sums: noise(subcarriers), Narrowed: make([]complex64, paths),
				Taps: reals(paths * subcarriers), Magnitudes: reals(paths), Peaks: slices.Clone(table[:paths])}
		}
		timesSeries(got.Products, steps, spans, phasor(-0.7), phasor(-0.7*elements), elements)
		timesSeriesPortable(want.Products, steps, spans, phasor(-0.7), phasor(-0.7*elements), elements)
		formPulses(got.Taps, delays, 0.2, 56)
		formPulsesPortable(want.Taps, delays, 0.2, 56)
		sumRows(got.Sums, a, b, matrix)
		sumRowsPortable(want.Sums, a, b, matrix)
		measureGains(got.Magnitudes, got.Peaks, a, strengths)
		measureGainsPortable(want.Magnitudes, want.Peaks, a, strengths)
		narrowProducts(got.Narrowed, a, b)
		narrowProductsPortable(want.Narrowed, a, b)
		dotRealRows(got.Dots[:], strengths, table)
		dotRealRowsPortable(want.Dots[:], strengths, table)
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%d paths: got %v, want %v", paths, got, want)
		}
	}
}

func widened(values []complex64) (parts []float64) {
	for _, z := range values {
		parts = append(parts, float64(real(z)), float64(imag(z)))
	}
	return parts
}

func BenchmarkMatrix(b *testing.B) {
	recipe := recipeWith(build(b, line64, paper), build(b, line64, paper))
	byPaths, byMatrix, link := NewRater(recipe), raterFrom(*recipe, dataset.ChannelColumn), randomLink(schema.Random(1, "bench"), 5)
	matrix := matrixOf(byPaths, link)
	sample := storedAs(dataset.ChannelColumn, numpy.Bytes(matrix...))
	for _, job := range []struct {
		name string
		run  func()
	}{
		{"from paths", func() { byPaths.Channel(link, matrix) }},
		{"power", func() { MatrixPower(numpy.Complex64, numpy.Bytes(matrix...)) }},
		{"ten best", func() { byMatrix.Load(sample); byMatrix.Best(10) }},
		{"all rates", func() { byPaths.Load(link); byPaths.AppendRates(nil) }},
	} {
		b.Run(job.name, func(b *testing.B) {
			for b.Loop() {
				job.run()
			}
		})
	}
}
