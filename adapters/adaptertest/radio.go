package adaptertest

import (
	"context"
	"iter"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"beamloom/adapters"
	"beamloom/schema"
)

const carrierHz = 28e9

// Radio checks a radio engine against closed forms: the direct path, the ground's reflection if it has the
// capability, and a bus in the way. Nil options mean the defaults.
func Radio(t *testing.T, driver adapters.RadioDriver, options any) {
	setup := adapters.RadioSetup{
		World: World(), Options: orDefaults(options, driver.Options), Elements: []schema.Element{{}},
		Settings: schema.RadioSettings{FrequencyHz: carrierHz, Reflections: min(1, driver.Capabilities.Reflections), Paths: 5},
	}
	Need(t, driver, setup.Options)
	request := adapters.RadioRequest{Episode: Episode()}
	for _, snapshot := range request.Episode.Snapshots {
		car := snapshot.Vehicles[1]
		rx := schema.Antenna{Name: car.ID, VelocityMps: car.VelocityMps}
		rx.Pose = car.Roof().Mount(schema.Pose{PositionM: schema.V(0, 0, 1)})
		request.Links = append(request.Links, []schema.Link{
			{Tx: schema.Antenna{Name: "near", Pose: schema.Pose{PositionM: schema.V(0, 0, 3), YawRad: 1}}, Rx: rx},
			{Tx: schema.Antenna{Name: "far", Pose: schema.Pose{PositionM: schema.V(40, 5, 6)}}, Rx: rx},
		})
	}
	request.Links[1] = nil // a snapshot need not have a receiver
	engine := open(t, driver, setup)
	frames := checkStream(t, engine, len(request.Links),
		func(ctx context.Context) iter.Seq2[schema.RadioFrame, error] { return engine.Trace(ctx, request) })
	for number, frame := range frames {
		wantSame(t, "the stamp", schema.Stamp{Episode: request.Episode.Number, Snapshot: number}, frame.Stamp)
		if len(frame.Links) != len(request.Links[number]) {
			t.Fatalf("snapshot %d has %d links, want %d", number, len(frame.Links), len(request.Links[number]))
		}
		for i, link := range frame.Links {
			asked := request.Links[number][i]
			wantSame(t, "the link's ends", []string{asked.Tx.Name, asked.Rx.Name}, []string{link.Tx.Name, link.Rx.Name})
			wantNear(t, "the transmitter's shift", link.Tx.Pose.PositionM.Sub(asked.Tx.Pose.PositionM).Length(), 0, 1e-3)
			wantNear(t, "the receiver's shift", link.Rx.Pose.PositionM.Sub(asked.Rx.Pose.PositionM).Length(), 0, 1e-3)
			checkPaths(t, asked, link.Paths, setup.Settings, number == 2 && i == 0)
		}
	}
}

func checkPaths(t *testing.T, link schema.Link, paths []schema.Path, settings schema.RadioSettings, blocked bool) {
	t.Helper()
	for i, path := range paths {
		if i >= settings.Paths || i > 0 && path.Power() > paths[i-1].Power() {
			t.Errorf("path %d from %s is one too many, or stronger than the one before", i, link.Tx.Name)
		}
		if len(path.PointsM) != len(path.Interactions) || len(path.Interactions) > settings.Reflections {
			t.Fatalf("the path %q has %d points", path.Interactions, len(path.PointsM))
		}
		checkGeometry(t, link, path)
	}
	direct := slices.IndexFunc(paths, func(path schema.Path) bool { return path.Interactions == "" })
	if blocked != (direct < 0) {
		t.Fatalf("the direct path from %s has the index %d, and blocked is %v", link.Tx.Name, direct, blocked)
	}
	if blocked {
		return
	}
	const wavelengthM = schema.SpeedOfLightMps / carrierHz
	apartM := link.Tx.Pose.PositionM.Sub(link.Rx.Pose.PositionM)
	ratio := paths[direct].Gain / cmplx.Rect(wavelengthM/(4*math.Pi*apartM.Length()), -2*math.Pi*apartM.Length()/wavelengthM)
	wantNear(t, "the direct gain against Friis, in dB,", 20*math.Log10(cmplx.Abs(ratio)), 0, 0.05)
	wantNear(t, "the direct phase against exp(-jkr)", cmplx.Phase(ratio), 0, 0.1)
	wantNear(t, "the direct Doppler", paths[direct].DopplerHz, link.Rx.VelocityMps.Dot(apartM.Unit())/wavelengthM, 1)
	if settings.Reflections > 0 && !slices.ContainsFunc(paths, func(path schema.Path) bool {
		return path.Interactions == "R" && math.Abs(path.PointsM[0].Z) < 1e-3
	}) {
		t.Errorf("no path from %s reflects off the ground", link.Tx.Name)
	}
}

// checkGeometry holds a path's delay and angles against its points.
func checkGeometry(t *testing.T, link schema.Link, path schema.Path) {
	t.Helper()
	pointsM := slices.Concat([]schema.Vec3{link.Tx.Pose.PositionM}, path.PointsM, []schema.Vec3{link.Rx.Pose.PositionM})
	last, lengthM := len(pointsM)-1, 0.0
	for i := range last {
		lengthM += pointsM[i+1].Sub(pointsM[i]).Length()
	}
	wantNear(t, "the length by the delay", path.DelayS*schema.SpeedOfLightMps, lengthM, 0.02)
	departure := schema.FromAngles(path.DepartureAzimuthRad, path.DepartureZenithRad)
	wantNear(t, "the departure's error", departure.Sub(pointsM[1].Sub(pointsM[0]).Unit()).Length(), 0, 1e-3)
	arrival := schema.FromAngles(path.ArrivalAzimuthRad, path.ArrivalZenithRad)
	wantNear(t, "the arrival's error", arrival.Sub(pointsM[last-1].Sub(pointsM[last]).Unit()).Length(), 0, 1e-3)
}
