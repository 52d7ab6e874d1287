package shadowing

import (
	"math"
	"math/cmplx"
	"testing"

	"beamloom/schema"
)

func linkOf(fromM, toM vec) schema.Link {
	return schema.Link{Tx: schema.Antenna{Pose: schema.Pose{PositionM: fromM}}, Rx: schema.Antenna{Pose: schema.Pose{PositionM: toM}}}
}

func gain(m *Moment, link schema.Link, path schema.Path) complex128 {
	path.Gain = 1
	paths := []schema.Path{path}
	m.Weaken(link, paths)
	return paths[0].Gain
}

func lossDB(m *Moment, link schema.Link) float64 {
	_, zenithRad := link.Rx.Pose.PositionM.Sub(link.Tx.Pose.PositionM).Angles()
	return -20 * math.Log10(cmplx.Abs(gain(m, link, schema.Path{DepartureZenithRad: zenithRad})))
}

func walker(xM, yM float64) []schema.Vehicle {
	return []schema.Vehicle{{Class: schema.Pedestrian, CenterM: schema.V(xM, yM, 0.875), SizeM: schema.V(0.3, 0.5, 1.75), YawRad: math.Pi / 2}}
}

func TestAPersonCrossingGivesASmoothFadeWithRipples(t *testing.T) {
	for _, frequencyHz := range []float64{28e9, 39e9, 60e9} {
		model, link := New(nil, frequencyHz), linkOf(schema.V(0, 0, 1.2), schema.V(10, 0, 1.2))
		deepestDB, brightestDB, previous := 0.0, 0.0, complex(1, 0)
		for yM := -5.0; yM <= 5; yM += 0.001 {
			moment := model.At(walker(4, yM), schema.Weather{})
			field := gain(moment, link, schema.Path{})
			if cmplx.Abs(field-previous) > 0.02 {
				t.Fatalf("%g Hz: the field jumps from %v to %v at %.3f m", frequencyHz, previous, field, yM)
			}
			if back := gain(moment, schema.Link{Tx: link.Rx, Rx: link.Tx}, schema.Path{}); cmplx.Abs(back-field) > 1e-9 {
				t.Fatalf("%g Hz: %v one way and %v the other", frequencyHz, field, back)
			}
			previous, deepestDB, brightestDB = field, max(deepestDB, lossDB(moment, link)), min(brightestDB, lossDB(moment, link))
		}
		t.Logf("%g GHz: %.1f dB at the deepest, and ripples of %.1f dB", frequencyHz/1e9, deepestDB, -brightestDB)
		if deepestDB < 10 || deepestDB > 30 || brightestDB > -0.5 {
			t.Error("want 10 to 30 dB, and ripples")
		}
	}
}

// Kirchhoff's integral over the rectangle, summed point by point with exact distances.
func TestAScreenAgreesWithTheSumOverItsArea(t *testing.T) {
	const frequencyHz, stepM = 28e9, 0.002
	wavelengthM := schema.SpeedOfLightMps / frequencyHz
	link := linkOf(schema.V(0, 0, 20), schema.V(30, 0, 20))
	for _, offM := range []vec{{}, {Y: 0.2}, {Y: 0.35, Z: 0.1}, {Z: -0.3}} {
		drone := schema.Vehicle{ID: "quad", Class: schema.Drone, CenterM: schema.V(12, 0, 20).Add(offM), SizeM: schema.V(0.5, 0.5, 0.2)}
		want := complex(1, 0)
		for y := -0.25 + stepM/2; y < 0.25; y += stepM {
			for z := -0.1 + stepM/2; z < 0.1; z += stepM {
				pointM := drone.CenterM.Add(schema.V(0, y, z))
				one, other := pointM.Sub(link.Tx.Pose.PositionM).Length(), pointM.Sub(link.Rx.Pose.PositionM).Length()
				want -= cmplx.Rect(30*stepM*stepM/(wavelengthM*one*other), math.Pi/2-2*math.Pi*(one+other-30)/wavelengthM)
			}
		}
		if got := gain(New(nil, frequencyHz).At([]schema.Vehicle{drone}, schema.Weather{}), link, schema.Path{}); cmplx.Abs(got-want) > 0.005 {
			t.Errorf("at %v: got %v, want %v", offM, got, want)
		}
		own := link
		own.Rx.Name = drone.ID
		if got := gain(New(nil, frequencyHz).At([]schema.Vehicle{drone}, schema.Weather{}), own, schema.Path{}); got != 1 {
			t.Errorf("a drone leaves %v of its own link", got)
		}
	}
}

func TestAPersonShadesAReflectedPathAsItsMirrorImageWould(t *testing.T) {
	moment := New(nil, 28e9).At(walker(3, 1.55), schema.Weather{})
	bounced := gain(moment, linkOf(schema.V(0, 0, 1), schema.V(20, 0, 1)), schema.Path{Interactions: "R", PointsM: []vec{schema.V(10, 5, 1)}})
	if straight := gain(moment, linkOf(schema.V(0, 0, 1), schema.V(20, 10, 1)), schema.Path{}); cmplx.Abs(bounced-straight) > 1e-9 || cmplx.Abs(bounced) > 0.5 {
		t.Errorf("got %v, want %v, which is a deep fade", bounced, straight)
	}
}

func TestLeavesWeakenByTheirDepth(t *testing.T) {
	plants := []schema.Plant{
		{Name: "oak", CenterM: schema.V(10, 0, 6), SizeM: schema.V(6, 6, 6), TrunkHeightM: 3},
		{Name: "hedge", CenterM: schema.V(10, 30, 1), SizeM: schema.V(20, 1, 2), YawRad: math.Pi / 2, Hedge: true},
	}
	random := schema.Random(1, "wood")
	for range 200 {
		plants = append(plants, schema.Plant{CenterM: schema.V(100*random.Float64(), 60+100*random.Float64(), 6), SizeM: schema.V(5, 5, 5)})
	}
	model := New(plants, 28e9)
	for _, c := range []struct {
		yM, zM, toM, depthM float64
		blocker             string
	}{{0, 8.4, 40, 3.6, "oak"}, {0, 8.4, 10, 1.8, "oak"}, {0, 9.5, 40, 0, ""}, {30, 1, 40, 1, "hedge"}, {30, 2.1, 40, 0, ""}} {
		link := linkOf(schema.V(0, c.yM, c.zM), schema.V(c.toM, c.yM, c.zM))
		const dBPerM, mostDB = 5.6, 101.04
		want := mostDB * (1 - math.Exp(-c.depthM*dBPerM/mostDB))
		got, blocker := lossDB(model.At(nil, schema.Weather{}), link), model.Blocker(link.Tx.Pose.PositionM, link.Rx.Pose.PositionM)
		if math.Abs(got-want) > 0.01 || blocker != c.blocker {
			t.Errorf("%+v: got %.2f dB behind %q, want %.2f", c, got, blocker, want)
		}
	}
	trunk := linkOf(schema.V(0, 0, 1.5), schema.V(20, 0, 1.5))
	if got := lossDB(model.At(nil, schema.Weather{}), trunk); got < 5 || model.Blocker(trunk.Tx.Pose.PositionM, trunk.Rx.Pose.PositionM) != "oak" {
		t.Errorf("the trunk takes %.1f dB", got)
	}
}

func TestLeavesAgreeWithTheRecommendationsTable(t *testing.T) {
	for megahertz, want := range map[float64]leaves{949: {0.17, 26.5}, 1852.2: {0.30, 29.0}, 2117.5: {0.34, 34.1}} {
		if got := leavesAt(megahertz * 1e6).lossDB(30); math.Abs(got-want.lossDB(30)) > 0.25*got {
			t.Errorf("%g MHz: 30 m take %.1f dB, want %.1f", megahertz, got, want.lossDB(30))
		}
	}
}

// The wanted values are those of the Python package itur 0.4.0, for 25 mm/h and for 15 °C.
func TestRainAndFogAgreeWithAnotherImplementation(t *testing.T) {
	for gigahertz, want := range map[float64][4]float64{
		3.5: {0.00916355, 0.01112007, 0.00908794, 0.00739333}, 28: {3.89107568, 4.62359296, 4.03657944, 0.45953018},
		60: {9.47640457, 10.11849495, 9.60663580, 1.91203192}, 140: {12.70163566, 12.75922285, 12.71345158, 6.96779977},
	} {
		model, level := New(nil, gigahertz*1e9), linkOf(vec{}, vec{X: 1000})
		horizontal := level
		horizontal.Tx.Element.Polarization = schema.Horizontal
		rainy := model.At(nil, schema.Weather{RainMmPerH: 25})
		got := [4]float64{
			lossDB(rainy, level), lossDB(rainy, horizontal), lossDB(rainy, linkOf(vec{}, schema.FromAngles(1, schema.Radians(50)).Scale(1000))),
			lossDB(model.At(nil, schema.Weather{VisibilityM: 50}), level) / 0.5,
		}
		for i := range got {
			if math.Abs(got[i]/want[i]-1) > 1e-5 {
				t.Errorf("%g GHz: got %v dB/km, want %v", gigahertz, got, want)
				break
			}
		}
	}
}

// The wanted values follow from Yaguang Zhang's MATLAB model of P.833-9 (Purdue, 2021), for 1, 4 and 10 m of leaves. It takes
// the most loss from the recommendation's other wood, which tells only at depth.
func TestLeavesAgreeWithAnotherImplementation(t *testing.T) {
	for gigahertz, wantDB := range map[float64][3]float64{3.5: {0.6937, 2.7004, 6.3995}, 28: {5.4364, 19.9302, 42.1877}, 60: {11.4644, 40.1572, 78.4477}} {
		for i, depthM := range []float64{1, 4, 10} {
			model := New([]schema.Plant{{Hedge: true, CenterM: vec{X: 50}, SizeM: schema.V(depthM, 9, 9)}}, gigahertz*1e9)
			if got := lossDB(model.At(nil, schema.Weather{}), linkOf(vec{}, vec{X: 100})); math.Abs(got/wantDB[i]-1) > 0.003*depthM {
				t.Errorf("%g m at %g GHz take %.3f dB, want %.3f", depthM, gigahertz, got, wantDB[i])
			}
		}
	}
}

func TestAPersonOnABridgeLeavesTheLinkUnderIt(t *testing.T) {
	above := walker(4, 0)
	above[0].CenterM.Z += 5
	if got := lossDB(New(nil, 28e9).At(above, schema.Weather{}), linkOf(schema.V(0, 0, 1.2), schema.V(10, 0, 1.2))); got != 0 {
		t.Errorf("the link loses %.1f dB", got)
	}
}

func TestADroneShadesAlikeHoweverItAndTheLinkAreTurned(t *testing.T) {
	model := New(nil, 28e9)
	field := func(drone schema.Vehicle, alongM, asideM vec) complex128 {
		f := drone.Frame()
		link := linkOf(f.WorldPoint(asideM.AddScaled(alongM, -4)), f.WorldPoint(asideM.AddScaled(alongM, 6)))
		return gain(model.At([]schema.Vehicle{drone}, schema.Weather{}), link, schema.Path{})
	}
	level := schema.Vehicle{ID: "quad", Class: schema.Drone, CenterM: vec{Z: 20}, SizeM: schema.V(1.2, 0.8, 0.2)}
	leaning := level
	leaning.YawRad, leaning.PitchRad, leaning.RollRad = 1, 0.4, 0.7
	for _, alongM := range []vec{{X: 1}, {Z: 1}, schema.V(1, 2, 2).Unit()} {
		for _, asideM := range []vec{{}, {Y: 0.3}, {Y: 0.5, Z: 0.2}} {
			if got, want := field(leaning, alongM, asideM), field(level, alongM, asideM); !(cmplx.Abs(got-want) < 1e-9) {
				t.Errorf("along %v and %v aside: %v when it leans, and %v when level", alongM, asideM, got, want)
			}
		}
	}
	if left := cmplx.Abs(field(level, vec{Z: 1}, vec{})); left > 0.3 {
		t.Errorf("a drone overhead leaves %.2f of the field", left)
	}
}

func TestTheLineOfSightEndsWhereTheFadeBegins(t *testing.T) {
	link := linkOf(schema.V(0, 0, 1.2), schema.V(10, 0, 1.2))
	for _, body := range []schema.Vehicle{
		{Class: schema.Cyclist, CenterM: schema.V(4, 0, 0.85), SizeM: schema.V(1.8, 0.6, 1.7), YawRad: math.Pi / 2},
		{Class: schema.Pedestrian, CenterM: schema.V(4, 0, 0.875), SizeM: schema.V(0.3, 0.5, 1.75), YawRad: 0.7},
		{Class: schema.Drone, CenterM: schema.V(4, 0, 1.4), SizeM: schema.V(1.2, 1.2, 0.3), RollRad: 0.8},
	} {
		body.ID = body.Class.String()
		blocked := 0
		for body.CenterM.Y = -1; body.CenterM.Y < 1; body.CenterM.Y += 0.01 {
			moment := New(nil, 28e9).At([]schema.Vehicle{body}, schema.Weather{})
			isBlocked, fadeDB := moment.BodyInTheWay(link) == body.ID, lossDB(moment, link)
			if isBlocked && fadeDB < 2 || !isBlocked && fadeDB > 9 {
				t.Errorf("a %s at %.2f m takes %.1f dB, but blocked is %v", body.ID, body.CenterM.Y, fadeDB, isBlocked)
			}
			if isBlocked {
				blocked++
			}
		}
		if blocked == 0 {
			t.Errorf("a %s never cuts the link", body.ID)
		}
	}
}
