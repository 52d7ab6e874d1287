package render

import (
	"math"
	"math/rand/v2"
	"testing"

	"beamloom/internal/scene/body"
	"beamloom/schema"
)

// caster is the plain way: every ray against every triangle (Möller and Trumbore 1997), in world coordinates.
type caster []casterTriangle

type casterTriangle struct {
	corner, edge1, edge2 schema.Vec3
	vehicle              int
}

func newCaster(scene *schema.Scene, vehicles []schema.Vehicle, carrier string) caster {
	var c caster
	add := func(mesh schema.Mesh, frame schema.Frame, vehicle int) {
		for _, triangle := range mesh.Triangles {
			corner := func(k int) schema.Vec3 { return frame.WorldPoint(mesh.VerticesM[triangle[k]]) }
			c = append(c, casterTriangle{corner(0), corner(1).Sub(corner(0)), corner(2).Sub(corner(0)), vehicle})
		}
	}
	for _, mesh := range scene.Meshes {
		add(mesh, schema.Pose{}.Frame(), 0)
	}
	for i, vehicle := range vehicles {
		if vehicle.ID != carrier {
			add(body.Catalog{}.ShapeOf(vehicle).Mesh(), vehicle.Frame(), i+1)
		}
	}
	return c
}

// cast returns the first hit in multiples of the direction, or 0.
func (c caster) cast(origin, direction schema.Vec3) (distance float64, vehicle int) {
	for i := range c {
		t := &c[i]
		across, offset := direction.Cross(t.edge2), origin.Sub(t.corner)
		scale := 1 / t.edge1.Dot(across)
		if u := offset.Dot(across) * scale; u >= 0 && u <= 1 {
			lifted := offset.Cross(t.edge1)
			v, d := direction.Dot(lifted)*scale, t.edge2.Dot(lifted)*scale
			if v >= 0 && u+v <= 1 && d > 1e-6 && (distance == 0 || d < distance) {
				distance, vehicle = d, t.vehicle
			}
		}
	}
	return distance, vehicle
}

type trial struct {
	name      string
	world     *schema.World
	vehicles  []schema.Vehicle
	placement schema.Placement
}

var concrete = []schema.Material{{Name: "concrete"}}

func randomPoint(random *rand.Rand, halfSizeM float64) schema.Vec3 {
	return schema.V(random.Float64()-0.5, random.Float64()-0.5, random.Float64()-0.5).Scale(2 * halfSizeM)
}

// hills is rolling terrain of 400 triangles.
func hills() schema.Mesh {
	mesh := schema.Mesh{Name: "terrain"}
	for row := range int32(21) {
		for column := range int32(11) {
			x, y := 20*float64(column)-90, 20*float64(row)-200
			mesh.VerticesM = append(mesh.VerticesM, schema.V(x, y, 2+2*math.Sin(y/35)*math.Cos(x/50)))
			if at := 11*row + column; row > 0 && column > 0 {
				mesh.Triangles = append(mesh.Triangles, [3]int32{at, at - 1, at - 12}, [3]int32{at, at - 11, at - 12})
			}
		}
	}
	return mesh
}

// moved returns the trial turned about the origin and then shifted.
func (t trial) moved(name string, by schema.Pose) trial {
	frame, road := by.Frame(), *t.world.Road
	road.FromM, road.ToM = frame.WorldPoint(road.FromM), frame.WorldPoint(road.ToM)
	out := trial{name, &schema.World{Scene: schema.Scene{Materials: t.world.Scene.Materials}, Road: &road}, nil, t.placement}
	out.placement.Pose = by.Mount(t.placement.Pose)
	for _, mesh := range t.world.Scene.Meshes {
		verticesM := mesh.VerticesM
		mesh.VerticesM = nil
		for _, vertex := range verticesM {
			mesh.VerticesM = append(mesh.VerticesM, frame.WorldPoint(vertex))
		}
		out.world.Scene.Meshes = append(out.world.Scene.Meshes, mesh)
	}
	for _, vehicle := range t.vehicles {
		vehicle.CenterM, vehicle.YawRad = frame.WorldPoint(vehicle.CenterM), vehicle.YawRad+by.YawRad
		out.vehicles = append(out.vehicles, vehicle)
	}
	return out
}

var mapCoordinates = schema.Pose{PositionM: schema.V(500000, 5690000, 0), YawRad: 2.2}

func trials(t *testing.T) []trial {
	vehicles := streetTraffic(4, 4)[:14]
	inStreet := trial{"street", streetWorld(t), vehicles, onRoof(vehicles[0], 1, 0.01)}
	hilly := streetWorld(t)
	hilly.Scene.Meshes[0] = hills()
	all := []trial{
		inStreet,
		inStreet.moved("map coordinates", mapCoordinates),
		{"tilted", inStreet.world, vehicles, presetCameras(vehicles[0])[0]},
		{"straight down", inStreet.world, vehicles, schema.Placement{
			Pose: schema.Pose{PositionM: schema.V(9, 1, 60), YawRad: 1, TiltRad: math.Pi / 2},
		}},
		{"inside a vehicle", inStreet.world, vehicles, schema.Placement{
			Pose: schema.Pose{PositionM: vehicles[1].CenterM, YawRad: 0.3},
		}},
		{"hills", hilly, vehicles[:3], schema.Placement{Pose: schema.Pose{PositionM: schema.V(12, 3, 6), YawRad: 1.4}}},
		{"crowd", sheets(plain), crowd(), twoMetres},
	}
	for number := range 4 {
		random, soup := schema.Random(1, "soup", number), schema.Mesh{}
		for i := range int32(60) {
			centre := randomPoint(random, 30)
			for range 3 {
				soup.VerticesM = append(soup.VerticesM, centre.Add(randomPoint(random, 14)))
			}
			soup.Triangles = append(soup.Triangles, [3]int32{3 * i, 3*i + 1, 3*i + 2}, [3]int32{3 * i, 3 * i, 0})
		}
		pose := schema.Pose{PositionM: randomPoint(random, 5), YawRad: 7 * random.Float64(), TiltRad: 2*random.Float64() - 1}
		world := &schema.World{Scene: schema.Scene{Materials: concrete, Meshes: []schema.Mesh{soup}}}
		all = append(all, trial{"loose triangles", world, nil, schema.Placement{Pose: pose}})
	}
	return all
}

func (t trial) renderer() *Renderer {
	renderer := NewStage(t.world).NewRenderer()
	renderer.SetVehicles(t.vehicles)
	return renderer
}

func (t trial) photograph(optics schema.Camera) *schema.Picture {
	picture := &schema.Picture{}
	t.renderer().Photograph(optics, t.placement, picture)
	return picture
}

func TestSweepEqualsARayCast(t *testing.T) {
	scanner := schema.HDL64E2()
	directions := scanner.Directions()
	for _, trial := range trials(t) {
		rangesM := trial.renderer().Sweep(scanner, trial.placement, nil)
		plain, frame := newCaster(&trial.world.Scene, trial.vehicles, trial.placement.Carrier), trial.placement.Pose.Frame()
		returns := 0
		for ray := 0; ray < len(directions); ray += 1 + len(plain)/200*2 {
			wantM, _ := plain.cast(frame.OriginM, frame.WorldDirection(directions[ray]))
			if wantM > scanner.RangeM {
				wantM = 0
			} else if wantM > 0 {
				returns++
			}
			if !(math.Abs(float64(rangesM[ray])-wantM) < 0.001) {
				t.Fatalf("%s: ray %d has the range %g m, want %g m", trial.name, ray, rangesM[ray], wantM)
			}
		}
		if len(rangesM) != 133312 || returns < 500 {
			t.Errorf("%s: %d rays, of which %d were checked returns", trial.name, len(rangesM), returns)
		}
	}
}

func TestDepthMaskAndBoxesEqualARayCast(t *testing.T) {
	for _, trial := range trials(t) {
		picture := trial.photograph(truthCamera)
		plain, frame := newCaster(&trial.world.Scene, trial.vehicles, trial.placement.Carrier), trial.placement.Pose.Frame()
		pixels := map[string]int{}
		for i, gotM := range picture.DepthM {
			ray := truthCamera.Ray(float64(i%picture.Width)+0.5, float64(i/picture.Width)+0.5)
			wantM, vehicle := plain.cast(frame.OriginM, frame.WorldDirection(ray))
			if !(math.Abs(float64(gotM)-wantM) <= 1e-4*wantM) || int(picture.Mask[i]) != vehicle {
				t.Fatalf("%s: pixel %d shows vehicle %d at %g m, want %d at %g m",
					trial.name, i, picture.Mask[i], gotM, vehicle, wantM)
			}
			if vehicle > 0 {
				pixels[trial.vehicles[vehicle-1].ID]++
			}
		}
		for _, box := range picture.Boxes {
			if box.VisiblePixels != pixels[box.ID] {
				t.Errorf("%s: %s has %d visible pixels, want %d", trial.name, box.ID, box.VisiblePixels, pixels[box.ID])
			}
		}
		if len(picture.Boxes) != len(pixels) {
			t.Errorf("%s: %d boxes for %d visible vehicles", trial.name, len(picture.Boxes), len(pixels))
		}
	}
}

func TestShadowsOnTheSceneEqualARayCast(t *testing.T) {
	shaded := 0
	for _, trial := range trials(t) {
		renderer, picture := trial.renderer(), &schema.Picture{}
		renderer.Photograph(truthCamera, trial.placement, picture)
		plain, frame := newCaster(&trial.world.Scene, trial.vehicles, trial.placement.Carrier), trial.placement.Pose.Frame()
		toSun, sunward, wrong := renderer.stage.frame.WorldDirection(sun), 0, 0
		for i, label := range renderer.camera.labels {
			if p := renderer.camera.patches[label>>flagBits]; p.sunward < 0.1 || p.vehicle > 0 {
				continue
			}
			ray := truthCamera.Ray(float64(i%picture.Width)+0.5, float64(i/picture.Width)+0.5)
			pointM := frame.WorldPoint(ray.Scale(float64(picture.DepthM[i])))
			if distanceM, _ := plain.cast(pointM.AddScaled(toSun, 0.005), toSun); distanceM > 0 != (label&inShadow != 0) {
				wrong++
			} else if distanceM > 0 {
				shaded++
			}
			sunward++
		}
		// Wheels cast no shadow.
		if wrong > sunward/100 {
			t.Errorf("%s: the shadow is wrong in %d of %d pixels", trial.name, wrong, sunward)
		}
	}
	if shaded < 5000 {
		t.Errorf("only %d pixels were in shadow", shaded)
	}
}
