package convex

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"beamloom/schema"
)

func randomCorners(random *rand.Rand, count int) (corners []Point) {
	centre, startRad := Point{random.NormFloat64() / 4, random.NormFloat64() / 4}, random.Float64()
	for i := range count {
		sin, cos := math.Sincos(startRad + 2*math.Pi*(float64(i)+0.8*random.Float64())/float64(count))
		corners = append(corners, Point{centre.U + cos/2, centre.V + sin/3})
	}
	return corners
}

func randomVec(random *rand.Rand) vec {
	return schema.V(random.NormFloat64(), random.NormFloat64(), random.NormFloat64())
}

func TestVectorAndPortableKernelsAgree(t *testing.T) {
	random := schema.Random(1, "kernels")
	for range 2000 {
		var p Polygon
		p.Set(randomCorners(random, 3+random.IntN(6)))
		frame := schema.Pose{PositionM: randomVec(random), YawRad: random.NormFloat64(), TiltRad: random.NormFloat64()}.Frame()
		camera := &Camera{frame.OriginM, frame.Left, frame.Up, frame.Forward}
		var cornersM []vec
		for _, corner := range randomCorners(random, 3+random.IntN(6)) {
			cornersM = append(cornersM, camera.Hit(corner, Line{0.1, -0.05, 0.3}))
		}
		var loop Loop
		loop.Set(cornersM)
		line, a, b := Line{random.NormFloat64(), random.NormFloat64(), random.NormFloat64()}, randomVec(random), randomVec(random)

		var fast, portable struct {
			Out, In, Apart, Below, Above bool
			Crossing, Upright            uint8
			Lowest, Enter, Leave         float64
			Inside, Outside, Widened     Polygon
			Facing, InLine               uint8
			Area                         float64
			Rect                         Rect
			LowM, HighM                  vec
			Cosine, Steepest             float64
			Seen                         map[int][2]float64
			Side                         Line
		}
		var rays Rays
		var segments Segments
		segments.Set(cornersM, append([]vec{a, b}, cornersM[:len(cornersM)-2]...))
		var enter, leave lanes
		stretches := func(seen uint8) map[int][2]float64 {
			found := map[int][2]float64{}
			for i := range enter {
				if seen>>i&1 != 0 {
					found[i] = [2]float64{enter[i], leave[i]}
				}
			}
			return found
		}
		var lines Lines
		loop.Project(camera, 1, &lines)
		fast.Upright, fast.Side = lines.Upright, lines.Line(loop.count-1)
		fast.Crossing, fast.Apart = p.Against(&lines)
		fast.Out, fast.In = p.Sides(line)
		fast.Below, fast.Above = loop.Sides(a, b.X, 0.1)
		fast.Enter, fast.Leave = p.Clip(a, b, 0.01)
		p.Split(line, &fast.Inside, &fast.Outside)
		fast.Facing, fast.InLine = p.facingFast(Point{a.X, a.Y})
		fast.Widened.Copy(&p)
		fast.Area = p.Area()
		fast.Widened.closeFast(2, p.count-1, Point{a.X, a.Y})
		fast.Lowest, fast.Rect = p.Lowest(line), p.Rect()
		fast.LowM, fast.HighM = p.Cast(camera, line)
		p.Rays(&rays)
		fast.Cosine, fast.Steepest = rays.LeastCosine(a), p.Steepest(camera)
		fast.Seen = stretches(p.ClipEach(camera, &segments, 0.01, 0.001, &enter, &leave))

		loop.project(camera, 1, &lines)
		portable.Upright, portable.Side = lines.Upright, lines.Line(loop.count-1)
		portable.Crossing, portable.Apart = p.against(&lines)
		portable.Out, portable.In = p.sides(line)
		portable.Below, portable.Above = loop.sides(a, b.X, 0.1)
		portable.Enter, portable.Leave = p.clip(a, b, 0.01)
		p.split(line, &portable.Inside, &portable.Outside)
		portable.Facing, portable.InLine = p.facing(Point{a.X, a.Y})
		portable.Widened, portable.Area = p, p.area()
		portable.Widened.close(2, p.count-1, Point{a.X, a.Y})
		portable.Lowest, portable.Rect = p.lowest(line), p.rect()
		portable.LowM, portable.HighM = p.cast(camera, line)
		p.rays(&rays)
		portable.Cosine, portable.Steepest = rays.leastCosine(a), p.steepest(camera)
		portable.Seen = stretches(p.clipEach(camera, &segments, 0.01, 0.001, &enter, &leave))
		if diff := cmp.Diff(portable, fast, cmp.AllowUnexported(p), cmpopts.EquateApprox(1e-8, 1e-12)); diff != "" {
			t.Fatal(diff)
		}
	}
}

func TestSplitKeepsTheArea(t *testing.T) {
	random := schema.Random(2, "split")
	for range 2000 {
		var p, inside, outside Polygon
		p.Set(randomCorners(random, 3+random.IntN(5)))
		line := Line{random.NormFloat64(), random.NormFloat64(), random.NormFloat64() / 4}
		if out, in := p.Split(line, &inside, &outside); !out || !in {
			continue
		}
		insideOut, _ := inside.Sides(line)
		_, outsideIn := outside.Sides(line)
		if insideOut || outsideIn || math.Abs(inside.Area()+outside.Area()-p.Area()) > 1e-12 {
			t.Fatalf("%v cut by %v gives %v and %v", p, line, inside, outside)
		}
	}
}

func TestIncludeGivesTheHull(t *testing.T) {
	random := schema.Random(4, "include")
	for range 2000 {
		var hull Polygon
		var points []Point
		for len(points) < 9 {
			var corners []Point
			for range 3 { // on a grid, so that many are in line
				corners = append(corners, Point{float64(random.IntN(5) - 2), float64(random.IntN(4) - 2)})
			}
			if Area(corners) <= 0 {
				continue
			}
			var triangle Polygon
			triangle.Set(corners)
			points = append(points, corners...)
			if hull.count == 0 {
				hull = triangle
			} else if !hull.Include(&triangle) {
				t.Fatalf("it gives up on %v", points)
			}
		}
		if want := AppendHull(nil, points); hull.count != len(want) || hull.Area() != Area(want) {
			t.Fatalf("got %v, want %v", hull, want)
		}
	}
}

func TestTooManyCornersGiveASlightlyLargerPolygon(t *testing.T) {
	random := schema.Random(3, "corners")
	for range 200 {
		corners := randomCorners(random, 9+random.IntN(20))
		var p Polygon
		p.Set(AppendHull(nil, append([]Point{}, corners...)))
		for _, corner := range corners {
			if enter, leave := p.Clip(schema.V(corner.U, corner.V, 1), schema.V(corner.U, corner.V, 1), 1e-12); enter > leave {
				t.Fatalf("%v is lost from %v", corner, p)
			}
		}
		if p.Area() > 1.15*Area(corners) {
			t.Fatalf("the area grows from %g to %g", Area(corners), p.Area())
		}
	}
}
