package propagation_test

import (
	"context"
	"errors"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"beamloom/internal/must"
	"beamloom/internal/propagation"
	"beamloom/internal/scene"
	"beamloom/schema"
)

// crown is a ball of loose triangles.
func crown(random *rand.Rand, centreM vec, radiusM, leafM float64, leaves int) schema.Mesh {
	mesh := schema.Mesh{Name: "crown"}
	within := func(sizeM float64) vec {
		return v(2*random.Float64()-1, 2*random.Float64()-1, 2*random.Float64()-1).Scale(sizeM)
	}
	for i := range int32(leaves) {
		atM := centreM.Add(within(radiusM))
		mesh.VerticesM = append(mesh.VerticesM, atM.Add(within(leafM)), atM.Add(within(leafM)), atM.Add(within(leafM)))
		mesh.Triangles = append(mesh.Triangles, [3]int32{3 * i, 3*i + 1, 3*i + 2})
	}
	return mesh
}

func pointsOf(link schema.Link, path schema.Path) []vec {
	return slices.Concat([]vec{link.Tx.Pose.PositionM}, path.PointsM, []vec{link.Rx.Pose.PositionM})
}

// A scene of this size is searched by tubes with the papers' settings, and by rays with the defaults.
func TestLaunchedRaysFindWhatTubesFindOnDetail(t *testing.T) {
	random := schema.Random(11, "crown")
	leaves := crown(random, v(0, 0, 4), 3, 0.4, 600) // twice, as exported meshes often are
	source := sceneOf(conductor, ground(60), sheet(v(-30, 8, 0), v(60, 0, 0), v(0, 0, 9), 1), leaves, leaves)
	var links []schema.Link
	for range 150 {
		links = append(links, between(v(-9, 1, 3), v(16*random.Float64()-8, 12*random.Float64()-5, 0.5)))
	}
	geometry, automatic := scene.New(source), upTo(3, 0)
	automatic.WithinDB = 60
	exact, launched := must.Get(propagation.New(geometry, upTo(3, 0))), must.Get(propagation.New(geometry, automatic))
	want, got := must.Get(exact.Trace(t.Context(), nil, links, 1)), must.Get(launched.Trace(t.Context(), nil, links, 2))
	onDetail, found := 0, 0
	for i := range links {
		for _, path := range got[i] {
			if _, isReal := counterpart(want[i], path); !isReal {
				t.Errorf("link %d: invented %v", i, path.PointsM)
			}
		}
		for _, path := range want[i] {
			_, isFound := counterpart(got[i], path)
			if slices.ContainsFunc(path.PointsM, func(p vec) bool { return p.Z > 1e-6 && p.Y < 7 }) {
				onDetail++
				if isFound {
					found++
				}
			} else if !isFound {
				t.Errorf("link %d: lost %v, off large faces", i, path.PointsM)
			}
		}
	}
	if onDetail < 50 || float64(found) < 0.9*float64(onDetail) {
		t.Errorf("found %d of the %d paths that touch detail", found, onDetail)
	}
	if alone := must.Get(launched.Trace(t.Context(), nil, links[3:4], 1)); !reflect.DeepEqual(alone[0], got[3]) {
		t.Error("a link's paths depend on the others")
	}
}

func TestDetailBlocksExactlyAndLeavesNoLinkEmpty(t *testing.T) {
	random := schema.Random(12, "crown")
	source := sceneOf(concrete, ground(60), crown(random, v(0, 0, 2), 1.9, 0.25, 3000))
	var links []schema.Link
	for range 10 {
		links = append(links, between(v(-9, 0, 2), v(9, 4*random.Float64()-2, 1+random.Float64())))
	}
	for i, paths := range must.Get(must.Get(propagation.New(scene.New(source), defaults())).Trace(t.Context(), nil, links, 0)) {
		if len(paths) == 0 {
			t.Errorf("link %d is empty", i)
		}
		for _, path := range paths {
			// A bent ray touches its edge, which the plain test would take for a hit.
			if !strings.Contains(path.Interactions, "D") && blocked(source, pointsOf(links[i], path)) {
				t.Errorf("link %d: %v passes through a leaf", i, path.PointsM)
			}
		}
	}
}

func TestASmallPlateReflectsItsShareOfAFresnelZone(t *testing.T) {
	const awayM, sideM = 20, 0.03
	link := between(v(0, -0.2, 0), v(0, 0.2, 0))
	reflected := func(sideM float64) (total complex128) {
		plate := sheet(v(awayM, -sideM/2, -sideM/2), v(0, sideM, 0), v(0, 0, sideM), 1)
		for _, path := range trace(t, sceneOf(conductor, plate), upTo(1, 2), link) {
			if path.Interactions == "R" {
				total += path.Gain
			}
		}
		return total
	}
	near(t, "the small plate's reflection", reflected(sideM), reflected(4)*complex(sideM*sideM/(wavelengthM*awayM/2), 0), 1e-3)
}

func TestARefusalNamesTheMeshAndTheLink(t *testing.T) {
	err := propagation.RefusalAfter(t.Context(), sceneOf(conductor, ground(60), crown(schema.Random(13, "crown"), v(0, 0, 4), 3, 0.4, 400)),
		upTo(3, 1), between(v(-9, 1, 3), v(7, 2, 1.5)))
	if _, isInput := errors.AsType[*schema.InputError](err); !isInput || !strings.Contains(err.Error(), `from -9,1,3 to 7,2,1.5`) ||
		!strings.Contains(err.Error(), `the mesh "crown"`) {
		t.Errorf("got %v", err)
	}
}

func TestProgressCountsLinksAndCancellingStopsALaunch(t *testing.T) {
	source := sceneOf(concrete, crown(schema.Random(14, "crown"), v(0, 0, 4), 3, 0.1, 600))
	series, last := must.Get(propagation.New(scene.New(source), defaults())).NewSeries(), 0
	series.Progress = func(done, _ int) { last = done }
	links := []schema.Link{between(v(-9, 1, 3), v(7, 2, 1.5)), between(v(-9, 1, 3), v(7, 5, 1.5))}
	if must.Get(series.Trace(t.Context(), nil, links, 1)); last != len(links) {
		t.Errorf("progress ended at %d", last)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := series.Trace(ctx, nil, links, 1); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestTheVersionChangesOnlyWhereThePathsHave(t *testing.T) {
	town, automatic := randomTown(schema.Random(15, "town"), 8, 0).scene(concrete), upTo(6, 1)
	automatic.WithinDB = 45
	fence := sceneOf(concrete, ground(60), sheet(v(0, 0, 0), v(9, 0, 0), v(0, 0, 2), 1))
	for name, c := range map[string]struct {
		source   *schema.Scene
		settings schema.RadioSettings
		want     string
	}{
		"the papers' settings": {town, upTo(6, 1), "2"}, "no diffraction": {town, upTo(6, 0), "2"}, "a fence": {fence, upTo(6, 1), "2"},
		"two diffractions": {town, upTo(6, 2), "3"}, "automatic paths": {town, automatic, "3"},
		"a fence without diffraction": {fence, upTo(6, 0), "3"},
		"a tree":                      {sceneOf(concrete, crown(schema.Random(15, "crown"), vec{}, 3, 0.07, 12000)), upTo(6, 1), "3"},
	} {
		if got := must.Get(propagation.New(scene.New(c.source), c.settings)).Version(); got != c.want {
			t.Errorf("%s: version %s, want %s", name, got, c.want)
		}
	}
}

func delaySpreadS(paths []schema.Path) float64 {
	var power, first, second float64
	for _, p := range paths {
		power, first, second = power+p.Power(), first+p.Power()*p.DelayS, second+p.Power()*p.DelayS*p.DelayS
	}
	return math.Sqrt(second/power - first*first/(power*power))
}

func TestAutomaticPathsKeepTheStrongOnesAndTheDelaySpread(t *testing.T) {
	geometry, episodes := loadStreet(t)
	all := schema.RadioSettings{FrequencyHz: carrierHz, Reflections: 6, Diffractions: 2, Paths: 1000}
	automatic := all
	automatic.WithinDB = 45
	var ratios []float64
	for _, episode := range episodes[:5] {
		snapshot := episode.Snapshots[0]
		paths := func(settings schema.RadioSettings) []schema.Path {
			return must.Get(must.Get(propagation.New(geometry, settings)).Trace(t.Context(), snapshot.Vehicles, streetLinks(snapshot), 1))[0]
		}
		want, got := paths(all), paths(automatic)
		requireSame(t, got[:5], want[:5], inPlace, 1e-6)
		if len(automatic.Kept(got)) != len(got) {
			t.Errorf("episode %d keeps a path %.1f dB under its strongest", episode.Number, got[0].PowerDB()-got[len(got)-1].PowerDB())
		}
		ratios = append(ratios, delaySpreadS(got)/delaySpreadS(want))
	}
	if slices.Sort(ratios); math.Abs(ratios[len(ratios)/2]-1) > 0.1 {
		t.Errorf("the delay spreads are %.2f of those of 1,000 paths", ratios)
	}
}

func TestAWallOfSmallFacesReflectsAsAWholeOne(t *testing.T) {
	const awayM, sideM, tiles = 60, 4.0, 20
	cornerM, across, up := v(awayM, -sideM/2, -sideM/2), v(0, sideM/tiles, 0), v(0, 0, sideM/tiles)
	whole := sheet(cornerM, across.Scale(tiles), up.Scale(tiles), tiles)
	var apart []schema.Mesh
	for i := range tiles * tiles {
		apart = append(apart, sheet(cornerM.AddScaled(across, float64(i/tiles)).AddScaled(up, float64(i%tiles)), across, up, 1))
	}
	poster := sheet(v(awayM-3e-4, 0, 0), across, up, 1)
	link := between(v(0, -0.2, 0.11), v(0, 0.34, 0.11))
	reflected := func(meshes ...schema.Mesh) float64 {
		paths := trace(t, sceneOf(conductor, meshes...), defaults(), link)
		return decibels(cmplx.Abs(sum(slices.DeleteFunc(paths, func(p schema.Path) bool { return p.Interactions != "R" }))))
	}
	for name, meshes := range map[string][]schema.Mesh{"a mesh for each tile": apart, "a poster": {whole, poster}} {
		if got, want := reflected(meshes...), reflected(whole); !(math.Abs(got-want) < 0.01) {
			t.Errorf("with %s the wall reflects %.2f dB, want %.2f", name, got, want)
		}
	}
}

func TestAStreetOfTilesGuidesWhatWholeWallsGuide(t *testing.T) {
	const lengthM, heightM, tileM = 60, 6, 0.5
	whole, tiled := sceneOf(concrete), sceneOf(concrete)
	for _, yM := range []float64{-5, 5} {
		whole.Meshes = append(whole.Meshes, sheet(v(0, yM, 0), v(lengthM, 0, 0), v(0, 0, heightM), 1))
		for xM := 0.0; xM < lengthM; xM += tileM {
			for zM := 0.0; zM < heightM; zM += tileM {
				tiled.Meshes = append(tiled.Meshes, sheet(v(xM, yM, zM), v(tileM, 0, 0), v(0, 0, tileM), 1))
			}
		}
	}
	link := between(v(1, 1.1, 4.2), v(58, -2.3, 1.6))
	got := trace(t, tiled, defaults(), link)
	for _, path := range trace(t, whole, defaults(), link) {
		if !strings.Contains(path.Interactions, "D") {
			same, _ := counterpart(got, path)
			near(t, path.Interactions, same.Gain, path.Gain, 1e-6)
		}
	}
}
