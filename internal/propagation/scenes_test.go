package propagation_test

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"beamloom/internal/must"

	"beamloom/internal/propagation"
	"beamloom/internal/scene"
	"beamloom/schema"
)

type vec = schema.Vec3

const (
	carrierHz   = 28e9
	wavelengthM = schema.SpeedOfLightMps / carrierHz
	radPerM     = 2 * math.Pi / wavelengthM
)

var (
	v         = schema.V
	conductor = schema.Material{Name: "conductor", PerfectConductor: true}
	concrete  = schema.Material{Name: "concrete", Layers: []schema.Layer{{ITU: "concrete", ThicknessM: 0.3}}}
	glass     = schema.Material{Name: "glass", Layers: []schema.Layer{{ITU: "glass", ThicknessM: 0.006}}}
)

func sceneOf(material schema.Material, meshes ...schema.Mesh) *schema.Scene {
	return &schema.Scene{Materials: []schema.Material{material}, Meshes: meshes}
}

// sheet is a parallelogram cut into 2·cells² triangles.
func sheet(cornerM, sideM, otherSideM vec, cells int) (mesh schema.Mesh) {
	for i := range cells + 1 {
		for j := range cells + 1 {
			mesh.VerticesM = append(mesh.VerticesM,
				cornerM.AddScaled(sideM, float64(i)/float64(cells)).AddScaled(otherSideM, float64(j)/float64(cells)))
			if at, row := int32(len(mesh.VerticesM)-1), int32(cells+1); i > 0 && j > 0 {
				mesh.Triangles = append(mesh.Triangles, [3]int32{at - row - 1, at - 1, at}, [3]int32{at - row - 1, at, at - row})
			}
		}
	}
	return mesh
}

func ground(sizeM float64) schema.Mesh {
	return sheet(v(-sizeM/2, -sizeM/2, 0), v(sizeM, 0, 0), v(0, sizeM, 0), 1)
}

// block is a box that stands on the ground.
func block(xM, yM, yawRad float64, sizeM vec) schema.Vehicle {
	return schema.Vehicle{CenterM: v(xM, yM, sizeM.Z/2), SizeM: sizeM, YawRad: yawRad}
}

func cornersOf(box schema.Vehicle) (cornersM []vec) {
	frame := schema.Pose{PositionM: box.CenterM, YawRad: box.YawRad}.Frame()
	for i := range 8 {
		side := func(bit int) float64 { return float64(i>>bit&1) - 0.5 }
		cornersM = append(cornersM, frame.WorldPoint(v(side(0)*box.SizeM.X, side(1)*box.SizeM.Y, side(2)*box.SizeM.Z)))
	}
	return cornersM
}

var boxSides = [][4]int32{{0, 1, 5, 4}, {1, 3, 7, 5}, {3, 2, 6, 7}, {2, 0, 4, 6}, {4, 5, 7, 6}, {0, 2, 3, 1}}

func meshOf(box schema.Vehicle) schema.Mesh {
	mesh := schema.Mesh{Name: "house", VerticesM: cornersOf(box)}
	for _, s := range boxSides {
		mesh.Triangles = append(mesh.Triangles, [3]int32{s[0], s[1], s[2]}, [3]int32{s[0], s[2], s[3]})
	}
	return mesh
}

// town is a few houses and vehicles on a grid, each turned at random, with two antennas in the open.
type town struct {
	houses, vehicles []schema.Vehicle
	link             schema.Link
}

const townSizeM = 200

func randomTown(random *rand.Rand, houses, vehicles int) (t town) {
	between := func(low, high float64) float64 { return low + (high-low)*random.Float64() }
	plots := random.Perm(25)
	plot := func() (xM, yM float64) {
		at := plots[0]
		plots = plots[1:]
		return float64(at%5-2)*16 + between(-1, 1), float64(at/5-2)*16 + between(-1, 1)
	}
	for range houses {
		x, y := plot()
		t.houses = append(t.houses, block(x, y, between(0, 7), v(between(4, 9), between(4, 9), between(3, 15))))
	}
	for range vehicles {
		x, y := plot()
		vehicle := block(x, y, between(0, 7), v(between(4, 11), between(2, 3), between(1.4, 3.5)))
		vehicle.VelocityMps = v(between(-20, 20), between(-20, 20), 0)
		t.vehicles = append(t.vehicles, vehicle)
	}
	for _, end := range []*schema.Antenna{&t.link.Tx, &t.link.Rx} {
		x, y := plot()
		end.Pose.PositionM = v(x, y, between(1, 6))
	}
	if vehicles > 0 && random.IntN(2) == 0 {
		t.link.Rx.Pose = t.vehicles[0].Roof().Mount(schema.Pose{PositionM: v(0, 0, 0.05)})
	}
	return t
}

func (t town) scene(material schema.Material) *schema.Scene {
	s := sceneOf(material, ground(townSizeM))
	for _, house := range t.houses {
		s.Meshes = append(s.Meshes, meshOf(house))
	}
	return s
}

func at(positionM vec) schema.Antenna { return schema.Antenna{Pose: schema.Pose{PositionM: positionM}} }

func between(txM, rxM vec) schema.Link { return schema.Link{Tx: at(txM), Rx: at(rxM)} }

// upTo asks for every path with at most these interactions, in vacuum.
func upTo(reflections, diffractions int) schema.RadioSettings {
	return schema.RadioSettings{FrequencyHz: carrierHz, Reflections: reflections, Diffractions: diffractions, Paths: propagation.MostPaths}
}

func trace(t testing.TB, s *schema.Scene, settings schema.RadioSettings, link schema.Link, vehicles ...schema.Vehicle) []schema.Path {
	t.Helper()
	return must.Get(must.Get(propagation.New(scene.New(s), settings)).Trace(t.Context(), vehicles, []schema.Link{link}, 1))[0]
}

func sum(paths []schema.Path) (total complex128) {
	for _, path := range paths {
		total += path.Gain
	}
	return total
}

// free is the gain over a distance in vacuum.
func free(lengthM float64) complex128 {
	return cmplx.Rect(wavelengthM/(4*math.Pi*lengthM), -radPerM*lengthM)
}

func near(t *testing.T, what string, got, want complex128, tolerance float64) {
	t.Helper()
	if !(cmplx.Abs(got-want) <= tolerance*cmplx.Abs(want)) {
		t.Errorf("%s is %.6g, want %.6g", what, got, want)
	}
}

// requireSame checks that two lists hold the same paths, once place has been applied to the first's points.
func requireSame(t *testing.T, got, want []schema.Path, place func(vec) vec, tolerance float64) {
	t.Helper()
	if len(got) != len(want) || len(want) == 0 {
		t.Fatalf("got %d paths, want %d", len(got), len(want))
	}
	for _, path := range got {
		moved := schema.Path{Interactions: path.Interactions}
		for _, pointM := range path.PointsM {
			moved.PointsM = append(moved.PointsM, place(pointM))
		}
		match, found := counterpart(want, moved)
		if !found {
			t.Fatalf("%s %v is not wanted", moved.Interactions, moved.PointsM)
		}
		near(t, "the gain of "+path.Interactions, path.Gain, match.Gain, tolerance)
	}
}

func inPlace(pointM vec) vec { return pointM }

// blocked tests a path against every triangle (Möller and Trumbore 1997), with none of the tracer's code. Surfaces
// within 2 mm of a leg's ends do not count.
func blocked(s *schema.Scene, pointsM []vec) bool {
	for i, fromM := range pointsM[:len(pointsM)-1] {
		step := pointsM[i+1].Sub(fromM)
		for _, mesh := range s.Meshes {
			for _, corners := range mesh.Triangles {
				a := mesh.VerticesM[corners[0]]
				side, other, offset := mesh.VerticesM[corners[1]].Sub(a), mesh.VerticesM[corners[2]].Sub(a), fromM.Sub(a)
				p, q := step.Cross(other), offset.Cross(side)
				scale := 1 / side.Dot(p)
				u, w, share := offset.Dot(p)*scale, step.Dot(q)*scale, other.Dot(q)*scale
				if u >= 0 && w >= 0 && u+w <= 1 && min(share, 1-share)*math.Abs(step.Dot(side.Cross(other).Unit())) > 2e-3 {
					return true
				}
			}
		}
	}
	return false
}
