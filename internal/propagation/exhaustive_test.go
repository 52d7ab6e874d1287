package propagation_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"beamloom/internal/must"

	"beamloom/internal/propagation"
	"beamloom/internal/scene"
	"beamloom/schema"
)

// exhaustive tries every sequence of a town's faces, with one edge anywhere or none. It shares no code with the tracer.
type exhaustive struct {
	boxes    []schema.Vehicle
	faces    []rectangle
	edges    [][2]vec
	txM, rxM vec
	found    []schema.Path
}

type rectangle struct{ cornerM, sideM, otherSideM vec }

func (r rectangle) heightM(pointM vec) float64 {
	return pointM.Sub(r.cornerM).Dot(r.sideM.Cross(r.otherSideM).Unit())
}

func (r rectangle) mirror(pointM vec) vec {
	return pointM.AddScaled(r.sideM.Cross(r.otherSideM).Unit(), -2*r.heightM(pointM))
}

func searchAll(t town, reflections int) []schema.Path {
	e := exhaustive{boxes: slices.Concat(t.houses, t.vehicles), txM: t.link.Tx.Pose.PositionM, rxM: t.link.Rx.Pose.PositionM}
	e.faces = []rectangle{{v(-townSizeM/2, -townSizeM/2, 0), v(townSizeM, 0, 0), v(0, townSizeM, 0)}}
	for _, box := range e.boxes {
		c := cornersOf(box)
		for _, s := range boxSides[:5] {
			e.faces = append(e.faces, rectangle{c[s[0]], c[s[1]].Sub(c[s[0]]), c[s[3]].Sub(c[s[0]])})
		}
		for _, s := range boxSides[:4] {
			e.edges = append(e.edges, [2]vec{c[s[1]], c[s[2]]}, [2]vec{c[s[2]], c[s[3]]})
		}
	}
	e.eachSequence(nil, e.txM, reflections, func(before []rectangle, txImageM vec) {
		if pointsM, solved := solve(before, txImageM, e.rxM); solved {
			e.try(pointsM, -1)
		}
		e.eachSequence(nil, e.rxM, reflections-len(before), func(after []rectangle, rxImageM vec) {
			for _, edge := range e.edges {
				e.tryEdge(edge, before, txImageM, after, rxImageM)
			}
		})
	})
	return e.found
}

func (e *exhaustive) eachSequence(faces []rectangle, imageM vec, more int, visit func([]rectangle, vec)) {
	visit(faces, imageM)
	for _, face := range e.faces {
		if more > 0 && face.heightM(imageM) > 1e-9 {
			e.eachSequence(append(faces, face), face.mirror(imageM), more-1, visit)
		}
	}
}

func (e *exhaustive) tryEdge(edge [2]vec, before []rectangle, txImageM vec, after []rectangle, rxImageM vec) {
	along := edge[1].Sub(edge[0])
	a, b := txImageM.Sub(edge[0]), rxImageM.Sub(edge[0])
	radiusA, radiusB := a.Cross(along).Length(), b.Cross(along).Length()
	share := (a.Dot(along)*radiusB + b.Dot(along)*radiusA) / (radiusA + radiusB) / along.Dot(along)
	if share < 0 || share > 1 {
		return
	}
	pointM := edge[0].AddScaled(along, share)
	first, solved := solve(before, txImageM, pointM)
	if !solved {
		return
	}
	if second, solved := solve(after, rxImageM, pointM); solved {
		slices.Reverse(second)
		e.try(slices.Concat(first, []vec{pointM}, second), len(first))
	}
}

// solve returns the reflection points from an antenna, given by its last image, to a target.
func solve(faces []rectangle, imageM, targetM vec) (pointsM []vec, solved bool) {
	for _, face := range slices.Backward(faces) {
		above, below := face.heightM(targetM), face.heightM(imageM)
		targetM = targetM.AddScaled(imageM.Sub(targetM), above/(above-below))
		for _, side := range []vec{face.sideM, face.otherSideM} {
			if share := targetM.Sub(face.cornerM).Dot(side) / side.Dot(side); above < 1e-9 || share < 0 || share > 1 {
				return nil, false
			}
		}
		pointsM, imageM = slices.Insert(pointsM, 0, targetM), face.mirror(imageM)
	}
	return pointsM, true
}

func (e *exhaustive) try(pointsM []vec, diffraction int) {
	way := slices.Concat([]vec{e.txM}, pointsM, []vec{e.rxM})
	for _, box := range e.boxes {
		frame := schema.Pose{PositionM: box.CenterM, YawRad: box.YawRad}.Frame()
		for i := range way[1:] {
			from, to := frame.LocalPoint(way[i]).Array(), frame.LocalPoint(way[i+1]).Array()
			enter, leave := 0.0, 1.0
			for axis, sizeM := range box.SizeM.Array() {
				one, other := (1e-9-sizeM/2-from[axis])/(to[axis]-from[axis]), (sizeM/2-1e-9-from[axis])/(to[axis]-from[axis])
				enter, leave = math.Max(enter, math.Min(one, other)), math.Min(leave, math.Max(one, other))
			}
			if enter < leave {
				return
			}
		}
	}
	letters := slices.Repeat([]byte{schema.Reflection}, len(pointsM))
	if diffraction >= 0 {
		letters[diffraction] = schema.Diffraction
	}
	e.found = append(e.found, schema.Path{Interactions: string(letters), PointsM: pointsM})
}

func TestFindsExactlyWhatAnExhaustiveSearchFinds(t *testing.T) {
	total := 0
	for seed := range 40 {
		town := randomTown(schema.Random(1, "town", seed), 3, 4)
		want, got := searchAll(town, 3), trace(t, town.scene(concrete), upTo(3, 1), town.link, town.vehicles...)
		total += len(want)
		// Without diffraction the search takes another way.
		if mirrored := trace(t, town.scene(concrete), upTo(3, 0), town.link, town.vehicles...); !slices.EqualFunc(mirrored,
			slices.DeleteFunc(slices.Clone(got), func(p schema.Path) bool { return strings.Contains(p.Interactions, "D") }),
			func(a, b schema.Path) bool { return a.Gain == b.Gain }) {
			t.Errorf("town %d: the reflections differ without diffraction", seed)
		}
		for _, pair := range []struct {
			fault      string
			paths, all []schema.Path
		}{{"lost", want, got}, {"invented", got, want}} {
			for _, path := range pair.paths {
				if _, found := counterpart(pair.all, path); !found {
					t.Errorf("town %d: %s %s %v", seed, pair.fault, path.Interactions, path.PointsM)
				}
			}
		}
		if len(got) != len(want) {
			t.Errorf("town %d: got %d paths, want %d", seed, len(got), len(want))
		}
	}
	if t.Log(total, "paths"); total < 1000 {
		t.Error("the towns are too empty to show anything")
	}
}

// In a box every image is a path, and those of up to n reflections fill an octahedron of the lattice.
func TestFindsEveryImageInARoom(t *testing.T) {
	const n = propagation.MostReflections
	room := sceneOf(conductor, meshOf(block(0, 0, 0.3, v(7, 5, 3))))
	for diffractions := range 2 {
		paths := trace(t, room, upTo(n, diffractions), between(v(1.13, 0.71, 2.03), v(-2.29, -0.37, 1.21)))
		if want := (2*n + 1) * (2*n*n + 2*n + 3) / 3; len(paths) != want {
			t.Errorf("got %d paths, want %d", len(paths), want)
		}
	}
}

// requirePrefix checks that the power bounds skip nothing: asking for few paths gives the first of all.
func requirePrefix(t *testing.T, geometry *scene.Geometry, settings schema.RadioSettings, vehicles []schema.Vehicle, links []schema.Link) {
	t.Helper()
	settings.Paths = propagation.MostPaths
	all := must.Get(must.Get(propagation.New(geometry, settings)).Trace(t.Context(), vehicles, links, 1))[0]
	for _, settings.Paths = range []int{1, 2, 5, 25} {
		few := must.Get(must.Get(propagation.New(geometry, settings)).Trace(t.Context(), vehicles, links, 1))[0]
		if len(few) != min(len(all), settings.Paths) {
			t.Fatalf("got %d paths of %d", len(few), len(all))
		}
		for i, path := range few {
			near(t, fmt.Sprintf("path %d of %d", i, settings.Paths), path.Gain, all[i].Gain, 1e-9)
		}
	}
}

func TestBoundsSkipNoStrongPath(t *testing.T) {
	rough := concrete
	rough.Scattering = schema.Scattering{Coefficient: 0.5, ForwardExponent: 4, CrossPolarized: 0.3}
	for seed := range 48 {
		random := schema.Random(2, "town", seed)
		town, settings := randomTown(random, 8, 12), upTo(4, 1)
		for _, end := range []*schema.Antenna{&town.link.Tx, &town.link.Rx} {
			end.Element.Pattern = []schema.Pattern{schema.Isotropic, schema.Dipole, schema.TR38901}[random.IntN(3)]
			end.Element.Polarization = []schema.Polarization{schema.Vertical, schema.Horizontal}[random.IntN(2)]
			end.Pose.TiltRad = float64(random.IntN(4)/3) * 0.4
		}
		material := []schema.Material{concrete, glass, rough, conductor}[seed%4]
		settings.Scattering, settings.ScatteringReflections = material.Scattering.Coefficient > 0, 1
		if material.Name == glass.Name {
			settings.Reflections, settings.Transmissions = 2, 2
		}
		requirePrefix(t, scene.New(town.scene(material)), settings, town.vehicles, []schema.Link{town.link})
	}
}

// The corridor's walls give many strong paths at once, beside which any ray that climbs looks useless.
func TestBoundsSkipNoPathThatComesDownAgain(t *testing.T) {
	wall := func(yM float64) schema.Mesh { return sheet(v(-50, yM, 0), v(100, 0, 0), v(0, 0, 20), 1) }
	link := []schema.Link{between(v(-30, 0.3, 2), v(30, -0.4, 2.2))}
	for name, c := range map[string]struct {
		meshes   []schema.Mesh
		vehicles []schema.Vehicle
	}{
		"a fence":             {meshes: []schema.Mesh{sheet(v(-5, -3, 0), v(0, 6, 0), v(0, 0, 3), 1)}},
		"a bridge":            {meshes: []schema.Mesh{sheet(v(-20, -3, 4), v(40, 0, 0), v(0, 6, 0), 1)}},
		"a roof over all":     {meshes: []schema.Mesh{sheet(v(-900, -900, 4), v(1800, 0, 0), v(0, 1800, 0), 1)}},
		"a vehicle in flight": {vehicles: []schema.Vehicle{{CenterM: v(0, 0, 5), SizeM: v(40, 5.9, 2)}}},
	} {
		t.Run(name, func(t *testing.T) {
			source := sceneOf(conductor, append(c.meshes, ground(200), wall(-3), wall(3))...)
			requirePrefix(t, scene.New(source), upTo(6, 1), c.vehicles, link)
		})
	}
}

func TestBoundsSkipNoStrongPathAmongSlopes(t *testing.T) {
	for seed := range 16 {
		town := randomTown(schema.Random(3, "town", seed), 8, 12)
		source := town.scene(conductor)
		for i, house := range town.houses { // they become pyramids without a tip
			for j, cornerM := range source.Meshes[1+i].VerticesM[4:] {
				top := v(house.CenterM.X, house.CenterM.Y, cornerM.Z)
				source.Meshes[1+i].VerticesM[4+j] = top.AddScaled(cornerM.Sub(top), 0.7)
			}
		}
		requirePrefix(t, scene.New(source), upTo(4, 1), town.vehicles, []schema.Link{town.link})
	}
}

func TestBoundsSkipNoStrongPathOnTheStreet(t *testing.T) {
	geometry, episodes := loadStreet(t)
	for _, episode := range episodes {
		snapshot := episode.Snapshots[len(episode.Snapshots)/3]
		requirePrefix(t, geometry, streetSettings, snapshot.Vehicles, streetLinks(snapshot))
	}
}
