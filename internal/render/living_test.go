package render

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"beamloom/schema"
)

// crowd has one of each class near the origin, some of them leaning.
func crowd() []schema.Vehicle {
	at := func(id string, class schema.Class, xM, yM, aboveM, yawRad, pitchRad, rollRad float64) schema.Vehicle {
		sizeM := class.UsualSizeM()
		return schema.Vehicle{
			ID: id, Class: class, CenterM: schema.V(xM, yM, aboveM+sizeM.Z/2), SizeM: sizeM, YawRad: yawRad, PitchRad: pitchRad, RollRad: rollRad,
		}
	}
	return []schema.Vehicle{
		at("ann", schema.Pedestrian, 4.5, 2, 0, 3, 0, 0), at("bo", schema.Pedestrian, 5, 1, 0, 1.3, 0, 0),
		at("rider", schema.Cyclist, 5, -1.5, 0, 1.2, 0, 0.15), at("quad", schema.Drone, 2, 0.3, 1.3, 0.4, 0.3, -0.2),
		at("car", schema.RoadVehicle, 11, 5, 0.4, 2, -0.15, 0.1),
	}
}

func TestPitchLowersTheNoseAndRollTheRightSide(t *testing.T) {
	f := schema.Vehicle{PitchRad: 0.2, RollRad: 0.3}.Frame()
	if f.Forward.Z > -0.19 || f.Left.Z < 0.28 || f.Forward.Cross(f.Left).Sub(f.Up).Length() > 1e-12 {
		t.Errorf("the frame is %+v", f)
	}
}

func grove() trial {
	world := sheets(plain)
	world.Scene.Plants = []schema.Plant{
		{CenterM: schema.V(14, 3, 4), SizeM: schema.V(7, 3, 5), YawRad: 0.7, TrunkHeightM: 1.5},
		{CenterM: schema.V(-9, 0.5, 2.5), SizeM: schema.V(4, 4, 3), TrunkHeightM: 1},
		{CenterM: schema.V(9, -4, 0.7), SizeM: schema.V(5, 1, 1.4), YawRad: 1, Hedge: true},
	}
	return trial{"grove", world, nil, twoMetres}
}

// plantDepth is below 1 in a plant and 1 on its surface.
func plantDepth(plants []schema.Plant, pointM schema.Vec3) (least float64, onTrunk bool) {
	least = math.Inf(1)
	for _, p := range plants {
		at := schema.Pose{PositionM: p.CenterM, YawRad: p.YawRad}.Frame().LocalPoint(pointM)
		onTrunk = onTrunk || !p.Hedge && math.Hypot(at.X, at.Y) < p.TrunkWidthM()/2+1e-3
		at = schema.V(2*at.X/p.SizeM.X, 2*at.Y/p.SizeM.Y, 2*at.Z/p.SizeM.Z)
		if p.Hedge {
			least = min(least, max(math.Abs(at.X), math.Abs(at.Y), math.Abs(at.Z)))
		} else {
			least = min(least, at.Length())
		}
	}
	return least, onTrunk
}

func TestSensorsMeetPlantsAtTheirSurfaces(t *testing.T) {
	trial, scanner := grove(), schema.HDL64E2()
	for _, eyeM := range []schema.Vec3{schema.V(0, 0, 2), schema.V(14, 3, 5)} {
		trial.placement.Pose.PositionM = eyeM
		start, _ := plantDepth(trial.world.Scene.Plants, eyeM)
		var leaves, trunks int
		check := func(ray schema.Vec3, distance float32) {
			for s := 0.25; start > 1 && s < 20 && (distance == 0 || s < float64(distance)); s += 0.25 {
				if depth, _ := plantDepth(trial.world.Scene.Plants, eyeM.AddScaled(ray, s)); depth < 0.99 {
					t.Fatalf("the ray %v passes through leaves", ray)
				}
			}
			endM := eyeM.AddScaled(ray, float64(distance))
			switch depth, onTrunk := plantDepth(trial.world.Scene.Plants, endM); {
			case math.Abs(depth-1) < 1e-3:
				leaves++
			case start > 1 && (distance == 0 || math.Abs(endM.Z) < 1e-3):
			case onTrunk && distance > 0:
				trunks++
			default:
				t.Fatalf("the ray %v from %v ends in the air at %v", ray, eyeM, endM)
			}
		}
		rangesM, directions := trial.renderer().Sweep(scanner, trial.placement, nil), scanner.Directions()
		for ray := 0; ray < len(rangesM); ray += 13 {
			check(directions[ray], rangesM[ray])
		}
		swept := leaves
		for i, depthM := range trial.photograph(truthCamera).DepthM {
			check(truthCamera.Ray(float64(i%truthCamera.Width)+0.5, float64(i/truthCamera.Width)+0.5), depthM)
		}
		if swept < 200 || leaves-swept < 200 || start > 1 && trunks == 0 {
			t.Errorf("from %v, %d rays and %d pixels met leaves, and %d a trunk", eyeM, swept, leaves-swept, trunks)
		}
	}
}

func (t trial) inWeather(weather schema.Weather, optics schema.Camera) *schema.Picture {
	renderer, picture := t.renderer(), &schema.Picture{}
	renderer.SetWeather(weather)
	renderer.Photograph(optics, t.placement, picture)
	return picture
}

var fromAbove = schema.Placement{Pose: schema.Pose{PositionM: schema.V(0, 0, 40), TiltRad: math.Pi / 2}}

// brightness is the red of a point on plain ground, seen from above.
func (t trial) brightness(weather schema.Weather, xM, yM float64) float64 {
	t.placement = fromAbove
	optics := schema.Camera{Width: 200, Height: 200, FieldOfViewRad: 1.2}
	return float64(colourAt(t.inWeather(weather, optics), optics, fromAbove.Pose, schema.V(xM, yM, 0))[0])
}

func TestAMorningShadowFallsWestAndAnAfternoonOneEast(t *testing.T) {
	tree := trial{world: sheets(plain)}
	tree.world.Scene.Plants = []schema.Plant{{CenterM: schema.V(0, 0, 5), SizeM: schema.V(4, 4, 4), TrunkHeightM: 3}}
	// At 45 degrees north, three hours from noon, the sun is at (±0.71, -0.5, 0.5).
	for hour, shadowXM := range map[float64]float64{9: -7, 15: 7} {
		weather := schema.Weather{Hour: &hour}
		if shaded, lit := tree.brightness(weather, shadowXM, 5), tree.brightness(weather, -shadowXM, 5); shaded > 0.8*lit {
			t.Errorf("at %g h the shadow has %g and the sunny ground %g", hour, shaded, lit)
		}
	}
}

func TestLampsAndHeadlightsLightTheNight(t *testing.T) {
	street := trial{world: sheets(plain), vehicles: []schema.Vehicle{standing("car", 0, 1, -21, 0)}}
	street.world.Scene.Lamps = []schema.Vec3{schema.V(0, 18, 8)}
	night := schema.Weather{Hour: new(23.0)}
	dark, day := street.brightness(night, -9, -21), street.brightness(schema.Weather{}, -9, -21)
	if lamp, ahead := street.brightness(night, 3, 19), street.brightness(night, 11, -21); dark > day/5 || min(lamp, ahead) < 3*dark {
		t.Errorf("the ground has %g by day, %g by night, %g under a lamp and %g before a car", day, dark, lamp, ahead)
	}
}

func TestFogLeavesATwentiethOfAContrastAtTheVisibility(t *testing.T) {
	// Overcast in both, so that only the air between differs.
	contrast := func(visibilityM float64) float64 {
		car := trial{world: sheets(plain), vehicles: []schema.Vehicle{standing("car", 0, 0, 0, 0)}}
		car.vehicles[0].SizeM.Z, car.vehicles[0].CenterM.Z = 0.02, 0.01
		weather := schema.Weather{VisibilityM: visibilityM, RainMmPerH: 2}
		return math.Pow(car.brightness(weather, -0.5, 0), 2) - math.Pow(car.brightness(weather, 3, 1), 2)
	}
	if share := contrast(40) / contrast(0); !(share > 0.02 && share < 0.09) {
		t.Errorf("%g of the contrast is left", share)
	}
}

func TestWeatherChangesOnlyColoursAndLeavesNoTrace(t *testing.T) {
	trial := grove()
	trial.vehicles, trial.placement.Sensor = crowd(), "mast"
	renderer, clearDay := trial.renderer(), trial.photograph(truthCamera)
	for _, weather := range []schema.Weather{{Hour: new(8.0)}, {RainMmPerH: 20}, {Hour: new(1.0), VisibilityM: 80}, {Hour: new(16.0)}, {}} {
		var got schema.Picture
		renderer.SetWeather(weather)
		renderer.Photograph(truthCamera, trial.placement, &got)
		if !bytes.Equal(got.RGB, trial.inWeather(weather, truthCamera).RGB) || bytes.Equal(got.RGB, clearDay.RGB) != (weather == schema.Weather{}) {
			t.Errorf("%+v shows another weather", weather)
		}
		if !slices.Equal(got.DepthM, clearDay.DepthM) || !slices.Equal(got.Mask, clearDay.Mask) {
			t.Errorf("%+v changes the depth or the mask", weather)
		}
	}
}

func TestThickerAirLosesAndInventsMoreReturns(t *testing.T) {
	scanner := schema.HDL64E2()
	clearM := grove().renderer().Sweep(scanner, twoMetres, nil)
	var lastLost, lastFalse int
	for i, weather := range []schema.Weather{{Hour: new(0.0)}, {RainMmPerH: 50}, {VisibilityM: 200}, {VisibilityM: 50}} {
		rangesM, lost, invented := scanOf(grove().renderer(), scanner, twoMetres, weather).RangesM, 0, 0
		for ray, rangeM := range rangesM {
			switch {
			case rangeM == clearM[ray]:
			case rangeM == 0:
				lost++
			case clearM[ray] > 0 && rangeM > clearM[ray]:
				t.Fatalf("%+v has a return behind a surface", weather)
			default:
				invented++
			}
		}
		t.Logf("%+v: %d lost, %d false", weather, lost, invented)
		if i == 0 && lost+invented > 0 || i > 0 && (lost <= lastLost || invented <= lastFalse) {
			t.Errorf("%+v loses %d returns and invents %d", weather, lost, invented)
		}
		lastLost, lastFalse = lost, invented
	}
}

func TestSignalsShineTheirAspectForwards(t *testing.T) {
	world, optics := sheets(plain), schema.Camera{Width: 120, Height: 120, FieldOfViewRad: 0.5}
	world.Scene.Signals = []schema.Signal{{HeadM: schema.V(6, 0, 2), FacingRad: math.Pi}, {HeadM: schema.V(6, 1, 2)}}
	renderer, picture := NewStage(world).NewRenderer(), &schema.Picture{}
	renderer.SetWeather(schema.Weather{Hour: new(0.0)})
	for aspect, want := range map[schema.Aspect][2]bool{schema.Red: {true, false}, schema.Green: {false, true}, "": {}} {
		renderer.SetAspects([]schema.Aspect{aspect, aspect})
		renderer.Photograph(optics, twoMetres, picture)
		lit := func(yM, zM float64, channel int) bool {
			return colourAt(picture, optics, twoMetres.Pose, schema.V(6, yM, zM))[channel] > 200
		}
		if got := [2]bool{lit(0, 2.3, 0), lit(0, 1.7, 1)}; got != want || lit(1, 2.3, 0) || lit(1, 1.7, 1) {
			t.Errorf("%q lights red and green %v, or shows from behind", aspect, got)
		}
	}
}
