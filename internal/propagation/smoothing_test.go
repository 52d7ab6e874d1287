package propagation_test

import (
	"math"
	"math/cmplx"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"beamloom/internal/must"
	"beamloom/internal/propagation"
	"beamloom/internal/scene"
	"beamloom/schema"
)

const surveyM = 120

// surveyed is level ground in cells of a metre, whose corners are up to bumpM too high or too low.
func surveyed(bumpM float64) schema.Mesh {
	random, mesh := schema.Random(21, "survey"), sheet(vec{}, v(surveyM, 0, 0), v(0, surveyM, 0), surveyM)
	for i := range mesh.VerticesM {
		mesh.VerticesM[i].Z = bumpM * (2*random.Float64() - 1)
	}
	return mesh
}

func heightOn(mesh *schema.Mesh, xM, yM float64) float64 {
	corner := func(i, j int) float64 { return mesh.VerticesM[(int(xM)+i)*(surveyM+1)+int(yM)+j].Z }
	u, w := xM-math.Floor(xM), yM-math.Floor(yM)
	if u > w {
		return corner(0, 0) + u*(corner(1, 0)-corner(0, 0)) + w*(corner(1, 1)-corner(1, 0))
	}
	return corner(0, 0) + w*(corner(0, 1)-corner(0, 0)) + u*(corner(1, 1)-corner(0, 1))
}

// kirchhoff is the ground's echo over a flat ground's. It sums the wavelets of all points, and fades them out over many
// Fresnel zones.
func kirchhoff(mesh *schema.Mesh, link schema.Link, frequencyHz float64) complex128 {
	const stepM, fadedZones = 0.06, 6
	txM, rxM := link.Tx.Pose.PositionM, link.Rx.Pose.PositionM
	wayM := func(p vec) float64 { return p.Sub(txM).Length() + p.Sub(rxM).Length() }
	leastM, waveM := rxM.Sub(v(txM.X, txM.Y, -txM.Z)).Length(), schema.SpeedOfLightMps/frequencyHz
	var bumpy, flat complex128
	for xM := txM.X; xM < rxM.X+5; xM += stepM {
		for offM := -6.0; offM < 6; offM += stepM {
			p := v(xM, txM.Y+(rxM.Y-txM.Y)*(xM-txM.X)/(rxM.X-txM.X)+offM, 0)
			if zones := (wayM(p) - leastM) / (waveM / 2); zones < 3*fadedZones {
				size := math.Exp(-zones * zones / (fadedZones * fadedZones))
				flat += cmplx.Rect(size, -2*math.Pi*wayM(p)/waveM)
				p.Z = heightOn(mesh, p.X, p.Y)
				bumpy += cmplx.Rect(size, -2*math.Pi*wayM(p)/waveM)
			}
		}
	}
	return bumpy / flat
}

func TestBumpyGroundReflectsWhatKirchhoffsIntegralGives(t *testing.T) {
	random := schema.Random(22, "receivers")
	links := make([]schema.Link, 40)
	for i := range links {
		links[i] = between(v(10, 60, 5), v(30+70*random.Float64(), 45+30*random.Float64(), 1.5))
	}
	for _, c := range []struct{ frequencyHz, bumpM, medianError, worstError float64 }{
		{3.5e9, 0.003, 0.02, 0.1}, {3.5e9, 0.02, 0.1, 0.4}, {28e9, 0.003, 0.12, 0.5}, {28e9, 0.01, 0.35, 1.5},
	} {
		settings, mesh := defaults(), surveyed(c.bumpM)
		settings.FrequencyHz = c.frequencyHz
		echoes := func(ground schema.Mesh) (sums []complex128) {
			tracer := must.Get(propagation.New(scene.New(sceneOf(concrete, ground)), settings))
			for _, paths := range must.Get(tracer.Trace(t.Context(), nil, links, 0)) {
				sums = append(sums, sum(slices.DeleteFunc(paths, func(p schema.Path) bool { return p.Interactions == "" })))
			}
			return sums
		}
		bumpy, flat, errors := echoes(mesh), echoes(ground(500)), make([]float64, len(links))
		for i, link := range links {
			errors[i] = cmplx.Abs(bumpy[i]/flat[i] - kirchhoff(&mesh, link, c.frequencyHz))
		}
		slices.Sort(errors)
		median, worst := errors[len(errors)/2], errors[len(errors)-1]
		t.Logf("%g GHz, %g mm: errors of %.3f in the median and %.3f at worst", c.frequencyHz/1e9, c.bumpM*1e3, median, worst)
		if !(median < c.medianError && worst < c.worstError) {
			t.Errorf("want under %g and %g of the flat ground's echo", c.medianError, c.worstError)
		}
	}
}

func TestAStreetOfTilesCarriesARayOnAfterACorner(t *testing.T) {
	const heightM, cells = 36, 24
	// The station's street ends at a corner, behind which another runs between two walls.
	walls := [][2]vec{{v(0, -30, 0), v(0, 0, 0)}, {v(0, 0, 0), v(60, 0, 0)}, {v(6, 9, 0), v(60, 9, 0)}}
	whole, tiled, random := sceneOf(concrete), sceneOf(concrete), schema.Random(23, "tiles")
	for _, ends := range walls {
		along := ends[1].Sub(ends[0])
		whole.Meshes = append(whole.Meshes, sheet(ends[0], along, v(0, 0, heightM), 1))
		mesh := sheet(ends[0], along, v(0, 0, heightM), cells)
		for i, p := range mesh.VerticesM {
			if p.Sub(ends[0]).Dot(along)*p.Sub(ends[1]).Dot(along) < 0 {
				mesh.VerticesM[i] = p.AddScaled(along.Cross(v(0, 0, 1)).Unit(), 1e-3*(random.Float64()-0.5))
			}
		}
		tiled.Meshes = append(tiled.Meshes, mesh)
	}
	settings := defaults()
	settings.FrequencyHz = 3.5e9
	links := []schema.Link{between(v(-0.5, -25, 4), v(40, 3, 1.5)), between(v(-0.5, -25, 4), v(52, 6, 1.5))}
	tracer := must.Get(propagation.New(scene.New(tiled), settings))
	got, afterTheCorner := must.Get(tracer.Trace(t.Context(), nil, links, 2)), 0
	for i, link := range links {
		want := trace(t, whole, settings, link)
		for _, path := range want {
			if path.Interactions[0] != 'D' || !slices.Contains([]string{"R", "RR"}, path.Interactions[1:]) || path.PowerDB() < want[0].PowerDB()-15 {
				continue
			}
			afterTheCorner++
			if same, _ := counterpart(got[i], path); !(math.Abs(same.PowerDB()-path.PowerDB()) < 1.5) {
				t.Errorf("link %d: %s has %.1f dB, want %.1f", i, path.Interactions, same.PowerDB(), path.PowerDB())
			}
		}
	}
	if afterTheCorner < 3 {
		t.Errorf("only %d paths were compared", afterTheCorner)
	}
	if alone := must.Get(tracer.Trace(t.Context(), nil, links[1:], 1)); !reflect.DeepEqual(alone[0], got[1]) {
		t.Error("a link's paths depend on the others")
	}
}

// tiledTown has sixteen blocks, whose sides are cut into cells² tiles with corners up to bumpM out of place.
func tiledTown(cells int, bumpM float64) *schema.Scene {
	plan, bumps, town := schema.Random(24, "plan"), schema.Random(24, "bumps"), sceneOf(concrete, ground(400))
	moved := map[[3]int]vec{} // so that two sides keep their common corners
	for i := range 16 {
		xM, yM := float64(i%4)*46-69+4*plan.Float64(), float64(i/4)*46-69+4*plan.Float64()
		c := cornersOf(block(xM, yM, 0.1*plan.NormFloat64(), v(30, 30, 12+9*plan.Float64())))
		for _, side := range boxSides[:5] {
			mesh := sheet(c[side[0]], c[side[1]].Sub(c[side[0]]), c[side[3]].Sub(c[side[0]]), cells)
			for k, p := range mesh.VerticesM {
				key := [3]int{int(math.Round(p.X * 1e3)), int(math.Round(p.Y * 1e3)), int(math.Round(p.Z * 1e3))}
				if _, known := moved[key]; !known {
					moved[key] = p.AddScaled(v(bumps.Float64()-0.5, bumps.Float64()-0.5, 0), 2*bumpM)
				}
				mesh.VerticesM[k] = moved[key]
			}
			town.Meshes = append(town.Meshes, mesh)
		}
	}
	return town
}

func TestATiledTownGivesThePowerOfAWholeOne(t *testing.T) {
	random, links := schema.Random(25, "streets"), make([]schema.Link, 100)
	for i := range links {
		acrossM, alongM := 46*float64(random.IntN(3)-1)+2+6*(random.Float64()-0.5), 170*(random.Float64()-0.5)
		links[i] = between(v(3, 20, 8), [2]vec{v(acrossM, alongM, 1.6), v(alongM, acrossM, 1.6)}[i%2])
	}
	powersDB := func(town *schema.Scene) (all []float64) {
		settings := schema.RadioSettings{FrequencyHz: carrierHz, Reflections: 6, Diffractions: 2, Paths: 1000, WithinDB: 48}
		for _, paths := range must.Get(must.Get(propagation.New(scene.New(town), settings)).Trace(t.Context(), nil, links, 0)) {
			power := 0.0
			for _, path := range paths {
				power += path.Power()
			}
			all = append(all, 10*math.Log10(power))
		}
		return all
	}
	gapsDB := floats.SubTo(make([]float64, len(links)), powersDB(tiledTown(15, 4e-4)), powersDB(tiledTown(1, 0)))
	slices.Sort(gapsDB)
	t.Logf("the tiles give %.1f dB in the median, %.1f at the tenth weakest link, and from %.1f to %.1f", gapsDB[50], gapsDB[9], gapsDB[0], gapsDB[99])
	if !(math.Abs(gapsDB[50]) < 0.3 && gapsDB[9] > -3 && gapsDB[0] > -13 && gapsDB[99] < 1.5) {
		t.Error("want 0 in the median, over -3 at the tenth, and -13 to 1.5 everywhere")
	}
}
