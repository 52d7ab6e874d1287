package beams

import (
	"context"
	"errors"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"gonum.org/v1/gonum/cmplxs"

	"beamloom/internal/formats/numpy"
	"beamloom/internal/must"
	"beamloom/internal/propagation"
	"beamloom/internal/scene"
	"beamloom/internal/scene/body"
	"beamloom/internal/scene/material"
	"beamloom/schema"
	"beamloom/schema/dataset"
)

const carrierHz = 28e9

func spherical(tx, rx dataset.Codebook) *dataset.Recipe {
	recipe := recipeWith(tx, rx)
	recipe.Wavefront, recipe.CarrierHz = Spherical, carrierHz
	return recipe
}

func line(elements int) Array { return Array{[3]int{elements, 1, 1}, 0.5} }

// block is a metal box, turned about the y axis so that its edges may slope.
func block(centreM, sizeM vec, slopeRad float64) schema.Mesh {
	mesh := body.Box(schema.Vehicle{SizeM: sizeM})
	frame := schema.Pose{PositionM: centreM, TiltRad: slopeRad}.Frame()
	for i, vertexM := range mesh.VerticesM {
		mesh.VerticesM[i] = frame.WorldPoint(vertexM)
	}
	return mesh
}

func tracerOf(meshes []schema.Mesh, settings schema.RadioSettings) *propagation.Tracer {
	settings.FrequencyHz = carrierHz
	return must.Get(propagation.New(scene.New(&schema.Scene{Meshes: meshes, Materials: []schema.Material{material.Vehicle()}}), settings))
}

func sampleOf(link schema.Link, paths ...schema.Path) *dataset.Sample {
	s := linkWith(paths...)
	s.TxPositionM, s.RxPositionM = link.Tx.Pose.PositionM, link.Rx.Pose.PositionM
	s.TxYawRad, s.RxYawRad = link.Tx.Pose.YawRad, link.Rx.Pose.YawRad
	return s
}

func elementAt(a Array, pose schema.Pose, element int) schema.Pose {
	steps := schema.V(float64(element%a.Elements[0]), float64(element/a.Elements[0]%a.Elements[1]), float64(element/a.Elements[0]/a.Elements[1]))
	pose.PositionM = pose.Frame().WorldPoint(steps.Scale(a.SpacingWavelengths * schema.SpeedOfLightMps / carrierHz))
	return pose
}

func correlation(a, b []complex128) float64 {
	return cmplx.Abs(cmplxs.Dot(a, b)) / cmplxs.Norm(a, 2) / cmplxs.Norm(b, 2)
}

// coefficient is a path's gain without the phase of its length.
func coefficient(path *schema.Path) complex128 {
	return path.Gain * phasor(2*math.Pi*carrierHz*path.DelayS)
}

// sameWay finds a path that meets the same faces and edges from a nearby element.
func sameWay(paths []schema.Path, want *schema.Path) *schema.Path {
	var nearest *schema.Path
	leastM := 2.0
	for i, path := range paths {
		if path.Interactions != want.Interactions || !slices.EqualFunc(path.Edges, want.Edges, func(a, b vec) bool { return a.Cross(b).Length() < 1e-6 }) {
			continue
		}
		apartM, edges := 0.0, want.Edges
		for at, pointM := range path.PointsM {
			offM := pointM.Sub(want.PointsM[at])
			apartM = max(apartM, offM.Length())
			if path.Interactions[at] == schema.Diffraction {
				if offM.Cross(edges[0]).Length() > 1e-6 {
					apartM = math.Inf(1)
				}
				edges = edges[1:]
			}
		}
		if apartM < leastM {
			nearest, leastM = &paths[i], apartM
		}
	}
	return nearest
}

// Each path that all elements see is held against tracing pairs of elements apart: the corners, and others at random.
func TestSphericalWavesFollowEachElementsOwnPath(t *testing.T) {
	ground, wall := block(schema.V(0, 0, -5), schema.V(400, 400, 10), 0), block(schema.V(0, 14, 10), schema.V(200, 10, 20), 0)
	for name, c := range map[string]struct {
		meshes   []schema.Mesh
		settings schema.RadioSettings
		rxM      vec
		kinds    []string
	}{
		"mirrors":      {[]schema.Mesh{ground, wall}, schema.RadioSettings{Reflections: 2}, schema.V(10, 1, 1.6), []string{"", "R", "RR"}},
		"a corner":     {[]schema.Mesh{ground, block(schema.V(16, -13, 10), schema.V(20, 20, 20), 0)}, schema.RadioSettings{Reflections: 1, Diffractions: 1}, schema.V(1, -14, 1.6), []string{"D", "DR"}},
		"a roof":       {[]schema.Mesh{block(schema.V(20, 0, 0), schema.V(26, 100, 12), 0), wall}, schema.RadioSettings{Reflections: 1, Diffractions: 1}, schema.V(14, 3, 7.5), []string{"D"}},
		"a slope":      {[]schema.Mesh{block(schema.V(5, 9, 0), schema.V(60, 10, 10), 0.5)}, schema.RadioSettings{Diffractions: 1}, schema.V(9, 10, 6), []string{"D"}},
		"over a block": {[]schema.Mesh{block(schema.V(8, 0, 0), schema.V(4, 100, 14), 0)}, schema.RadioSettings{Diffractions: 2}, schema.V(16, 4, 1.6), []string{"DD"}},
	} {
		c.settings.Paths = 40
		tracer := tracerOf(c.meshes, c.settings)
		for _, arrays := range [][2]Array{{line(256), line(64)}, {{[3]int{1, 16, 16}, 2}, {[3]int{8, 8, 1}, 2}}} {
			link := schema.Link{Tx: schema.Antenna{Pose: schema.Pose{PositionM: schema.V(0, 0, 3), YawRad: 1.2, TiltRad: 0.3}},
				Rx: schema.Antenna{Pose: schema.Pose{PositionM: c.rxM, YawRad: -2}}}
			var kinds []string
			for _, m := range compareElements(t, tracer, link, arrays, 60) {
				kinds = append(kinds, m.path.Interactions)
				if m.underDB < 60 && !(m.correlation >= 0.99 && cmplx.Abs(m.ratio-1) < 0.2) {
					t.Errorf("%s, %v: %+v", name, arrays, m)
				}
			}
			for _, kind := range c.kinds {
				if !slices.Contains(kinds, kind) {
					t.Errorf("%s: no path %q was compared, only %q", name, kind, kinds)
				}
			}
		}
	}
}

// Some of these paths graze a face or fade at a corner, and reach 0.99 only with their tapers. Run this with -v for the
// figures in docs/labels.md.
func TestSphericalWavesInAStreet(t *testing.T) {
	tracer := tracerOf(street(), schema.RadioSettings{Reflections: 1, Diffractions: 2, Paths: 60})
	for _, arrays := range [][2]Array{{line(256), line(1)}, {line(64), line(64)}} {
		random, byKind := schema.Random(1, "street"), map[bool][]float64{}
		for range 25 {
			link := schema.Link{Tx: schema.Antenna{Pose: schema.Pose{PositionM: schema.V(0, 0, 3), YawRad: 7 * random.Float64()}},
				Rx: schema.Antenna{Pose: schema.Pose{PositionM: schema.V(30*random.Float64(), 9+8*random.Float64(), 1.6), YawRad: 7 * random.Float64()}}}
			for _, m := range compareElements(t, tracer, link, arrays, 12) {
				if isDiffracted := len(m.path.Edges) > 0; m.underDB < 40 {
					byKind[isDiffracted] = append(byKind[isDiffracted], m.correlation)
				}
			}
		}
		mirrored, diffracted := slices.Sorted(slices.Values(byKind[false])), slices.Sorted(slices.Values(byKind[true]))
		t.Logf("%v: %d direct and reflected paths, at least %.5f; %d diffracted, median %.5f, at least %.3f",
			arrays, len(mirrored), mirrored[0], len(diffracted), diffracted[len(diffracted)/2], diffracted[0])
		if !(mirrored[0] >= 0.9999 && diffracted[0] >= 0.99) {
			t.Fail()
		}
	}
}

// match compares a path's wave with the traced one.
type match struct {
	path                 schema.Path
	underDB, correlation float64 // the former from the link's strongest path
	ratio                complex128
}

// compareElements passes over the paths that some element lacks, and those whose sign changes on the array, which shows
// a boundary where another path ends.
func compareElements(t *testing.T, tracer *propagation.Tracer, link schema.Link, arrays [2]Array, draws int) (matches []match) {
	txSize, rxSize, random := arrays[0].Size(), arrays[1].Size(), schema.Random(1, "elements")
	recipe := spherical(dataset.Codebook{Elements: arrays[0].Elements, SpacingWavelengths: arrays[0].SpacingWavelengths, TiltRad: link.Tx.Pose.TiltRad},
		dataset.Codebook{Elements: arrays[1].Elements, SpacingWavelengths: arrays[1].SpacingWavelengths})
	recipe.BandwidthHz, recipe.Subcarriers = 800e6, 8
	pairs := [][2]int{{0, 0}, {txSize - 1, 0}, {0, rxSize - 1}, {txSize - 1, rxSize - 1}}
	for range draws {
		pairs = append(pairs, [2]int{random.IntN(txSize), random.IntN(rxSize)})
	}
	var links []schema.Link
	for _, pair := range pairs {
		links = append(links, schema.Link{Tx: schema.Antenna{Pose: elementAt(arrays[0], link.Tx.Pose, pair[0]), Element: link.Tx.Element},
			Rx: schema.Antenna{Pose: elementAt(arrays[1], link.Rx.Pose, pair[1]), Element: link.Rx.Element}})
	}
	traced, rater := must.Get(tracer.Trace(t.Context(), nil, links, 1)), NewRater(recipe)
	matrix := make([]complex64, recipe.Subcarriers*txSize*rxSize)
	for _, path := range traced[0] {
		rater.FrequencyResponse(sampleOf(link, path), matrix)
		var got, want []complex128
		turnsSign := false
		for i, pair := range pairs {
			own := sameWay(traced[i], &path)
			turnsSign = turnsSign || own != nil && math.Abs(cmplx.Phase(coefficient(own)/coefficient(&path))) > 2
			for k, steps := range []float64{0, 1, 2, 3, -4, -3, -2, -1} {
				if own != nil {
					got = append(got, complex128(matrix[(k*rxSize+pair[1])*txSize+pair[0]]))
					want = append(want, own.Gain*cmplx.Rect(1, -2*math.Pi*steps*100e6*own.DelayS))
				}
			}
		}
		if len(want) == len(pairs)*recipe.Subcarriers && !turnsSign {
			matches = append(matches, match{path, traced[0][0].PowerDB() - path.PowerDB(), correlation(got, want),
				cmplxs.Dot(want, got) / cmplxs.Dot(want, want)})
		}
	}
	return matches
}

func directLink(txYawRad float64, rxM vec) *dataset.Sample {
	link := schema.Link{Tx: schema.Antenna{Pose: schema.Pose{YawRad: txYawRad}}, Rx: schema.Antenna{Pose: schema.Pose{PositionM: rxM, YawRad: 1}}}
	path := schema.Path{Gain: 1, DelayS: rxM.Length() / schema.SpeedOfLightMps}
	path.DepartureAzimuthRad, path.DepartureZenithRad = rxM.Angles()
	path.ArrivalAzimuthRad, path.ArrivalZenithRad = rxM.Scale(-1).Angles()
	return sampleOf(link, path)
}

func TestALongArrayLosesGainNearbyUnlessItFocuses(t *testing.T) {
	single, link := build(t, line(1), paper), directLink(math.Pi/2, schema.V(10, 0, 0))
	gainDB := func(recipe *dataset.Recipe) float64 {
		rater := NewRater(recipe)
		rater.Load(link)
		return 20 * math.Log10(rater.Gain(rater.Best(1)[0]))
	}
	far := build(t, line(256), Design{Kind: DFT})
	focused := build(t, line(256), Design{Kind: DFT, Beams: 1024, FocusWavelengths: []float64{500, 10 * carrierHz / schema.SpeedOfLightMps}})
	planeDB := gainDB(recipeWith(far, single))
	if lossDB := planeDB - gainDB(spherical(far, single)); math.Abs(lossDB-11) > 0.5 {
		t.Errorf("the best far beam loses %.1f dB, want 11", lossDB)
	}
	if lossDB := planeDB - gainDB(spherical(focused, single)); lossDB < 0 || lossDB > 0.3 {
		t.Errorf("the best focused beam loses %.2f dB", lossDB)
	}
}

// street has a bus between two buildings.
func street() []schema.Mesh {
	return []schema.Mesh{
		block(schema.V(0, 0, -5), schema.V(400, 400, 10), 0), block(schema.V(0, 24, 10), schema.V(60, 10, 20), 0),
		block(schema.V(10, -8, 6), schema.V(50, 10, 12), 0), block(schema.V(12, 5, 1.7), schema.V(11, 3, 3.4), 0),
	}
}

func streetLinks(elements [2]schema.Element, count int) (samples []*dataset.Sample) {
	tracer := tracerOf(street(), schema.RadioSettings{Reflections: 3, Diffractions: 1, Paths: 50, WithinDB: 40})
	for i := range count {
		link := schema.Link{Tx: schema.Antenna{Pose: schema.Pose{PositionM: schema.V(0, 0, 3), YawRad: 0.1}, Element: elements[0]},
			Rx: schema.Antenna{Pose: schema.Pose{PositionM: schema.V(30*float64(i)/float64(count), 12, 1.6)}, Element: elements[1]}}
		samples = append(samples, sampleOf(link, must.Get(tracer.Trace(context.Background(), nil, []schema.Link{link}, 1))[0]...))
	}
	return samples
}

func TestLabelsAreThoseOfTheExportedChannel(t *testing.T) {
	for _, polarizations := range [][2]schema.Polarization{
		{schema.Vertical, schema.Vertical}, {schema.Cross, schema.Dual}, {schema.Dual, schema.Horizontal}, {schema.Vertical, schema.Cross},
	} {
		elements := [2]schema.Element{{Polarization: polarizations[0]}, {Polarization: polarizations[1]}}
		recipe := spherical(build(t, line(32), Design{Kind: DFT, DualPolarized: elements[0].Ports() > 1, CoPhases: 2}),
			build(t, Array{[3]int{4, 2, 1}, 2}, Design{Kind: Angles, DualPolarized: elements[1].Ports() > 1}))
		recipe.PowerOverNoise, recipe.BandwidthHz = 1e10, 400e6
		byPaths, byMatrix := NewRater(recipe), raterFrom(*recipe, dataset.ChannelColumn)
		for _, link := range streetLinks(elements, 3) {
			matrix := matrixOf(byPaths, link)
			stored := numpy.Bytes(matrix...)
			if got, want := byPaths.ChannelPower(link), MatrixPower(numpy.Complex64, stored)/16; math.Abs(got/want-1) > 1e-5 {
				t.Errorf("%v: the power is %g, and the matrix's %g", polarizations, got, want)
			}
			byPaths.Load(link)
			byMatrix.Load(storedAs(dataset.ChannelColumn, stored))
			got, want, rates := byPaths.Best(10), byMatrix.Best(10), byPaths.AppendRates(nil)
			for i, pair := range want {
				if rate := byMatrix.Rate(pair); math.Abs(byPaths.Rate(got[i])-rate) > 1e-4 || math.Abs(float64(rates[pair])-rate) > 1e-4 {
					t.Fatalf("%v: the best pairs are %v, and the matrix's %v", polarizations, got, want)
				}
			}
		}
	}
}

// The block of each pair of ports is the channel of single-polarised arrays, which are traced apart.
func TestDualPolarisedChannelsHoldThoseOfEachPolarisation(t *testing.T) {
	single, dual := build(t, line(8), paper), build(t, line(8), Design{Kind: Angles, DualPolarized: true})
	polarizations := []schema.Polarization{schema.Vertical, schema.Horizontal}
	for _, recipeOf := range []func(tx, rx dataset.Codebook) *dataset.Recipe{recipeWith, spherical} {
		both := streetLinks([2]schema.Element{{Polarization: schema.Dual}, {Polarization: schema.Dual}}, 1)[0]
		whole, part := make([]complex64, 16*16*16), make([]complex64, 16*8*8)
		NewRater(recipeOf(dual, dual)).FrequencyResponse(both, whole)
		for pair := range 4 {
			tx, rx := pair%2, pair/2
			apart := streetLinks([2]schema.Element{{Polarization: polarizations[tx]}, {Polarization: polarizations[rx]}}, 1)[0]
			NewRater(recipeOf(single, single)).FrequencyResponse(apart, part)
			miss := 0.0
			for i, want := range part {
				miss += schema.Power(complex128(whole[(i/64*16+rx*8+i/8%8)*16+tx*8+i%8] - want))
			}
			if share := miss / MatrixPower(numpy.Complex64, numpy.Bytes(whole...)); share > 2e-3 {
				t.Errorf("ports %d to %d miss by %g of the power", tx, rx, share)
			}
		}
	}
}

func TestAnEdgeThatAPathDoesNotNameIsUprightOrLevel(t *testing.T) {
	rater := NewRater(spherical(build(t, line(64), paper), build(t, line(64), paper)))
	for _, link := range streetLinks([2]schema.Element{}, 2) {
		want := matrixOf(rater, link)
		for i := range link.Paths {
			link.Paths[i].Edges = nil
		}
		miss := 0.0
		for i, got := range matrixOf(rater, link) {
			miss += schema.Power(complex128(got - want[i]))
		}
		if share := miss / MatrixPower(numpy.Complex64, numpy.Bytes(want...)); share > 1e-4 {
			t.Errorf("the channel changes by %g of its power", share)
		}
	}
}

func TestARaterHaltsAtAWaveTooLargeAndOnCancelling(t *testing.T) {
	huge := dataset.Codebook{Elements: [3]int{1024, 1, 1}, SpacingWavelengths: 0.5}
	recipe := spherical(huge, huge)
	recipe.BandwidthHz, recipe.Subcarriers = 2e9, 256
	rater := NewRater(recipe).Until(t.Context())
	rater.Load(directLink(math.Pi/2, schema.V(10, 0, 0)))
	if _, bad := errors.AsType[*schema.InputError](rater.Err()); !bad || cap(rater.spectra) > 0 {
		t.Errorf("got %v, after room for %d numbers", rater.Err(), cap(rater.spectra))
	}
	ctx, cancel := context.WithCancel(t.Context())
	rater = NewRater(recipeWith(build(t, line64, paper), build(t, line64, paper))).Until(ctx).Clone()
	cancel()
	if rater.Load(linkWith(levelPath(1, 2))); rater.Best(1) != nil || !errors.Is(rater.Err(), context.Canceled) {
		t.Errorf("a cancelled rater went on (%v)", rater.Err())
	}
}

// BenchmarkStreetLink finds the ten best of 4,096 pairs on links of up to 50 paths.
func BenchmarkStreetLink(b *testing.B) {
	links, codebook := streetLinks([2]schema.Element{}, 16), build(b, line64, paper)
	for name, recipe := range map[string]*dataset.Recipe{"plane": recipeWith(codebook, codebook), Spherical: spherical(codebook, codebook)} {
		recipe.PowerOverNoise = 5e10
		b.Run(name, func(b *testing.B) {
			rater, terms, paths := NewRater(recipe), 0, 0
			for i := 0; b.Loop(); i++ {
				rater.Load(links[i%len(links)])
				rater.Best(10)
				terms, paths = terms+rater.tx.terms, paths+len(links[i%len(links)].Paths)
			}
			b.ReportMetric(float64(terms)/float64(b.N), "terms")
			b.ReportMetric(float64(paths)/float64(b.N), "paths")
		})
	}
}
