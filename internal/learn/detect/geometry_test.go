package detect

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"beamloom/schema"
)

// perfect turns rows of targets into the outputs of a network that has learnt them.
func perfect(fleet *Fleet, targets []float32) []float32 {
	outputs := slices.Clone(targets)
	for row := range slices.Chunk(outputs, fleet.outputs()) {
		heat := min(max(float64(row[heatAt]), 0.001), 0.999)
		row[heatAt], row[spreadAt], row[spreadAt+1] = float32(math.Log(heat/(1-heat))-emptyLogit), -3, -3
	}
	return outputs
}

func TestTargetsDecodeToTheirVehicles(t *testing.T) {
	for name, c := range map[string]struct {
		camera schema.Sensor
		boxes  []schema.Box
	}{
		"a bus half hidden by a car":   {camera(320, 120, 90, 0, 0), []schema.Box{vehicle("bus", 25, 0, 0), vehicle("car", 8, 0, 3)}},
		"a centre outside the picture": {camera(320, 120, 90, 90, 0), []schema.Box{vehicle("bus", 5.5, 3.5, 180)}},
		"a centre behind the camera":   {camera(320, 120, 120, 0, 0), []schema.Box{vehicle("bus", -1, 3.5, 0)}},
		"a large tilted camera":        {camera(1283, 721, 60, -130, 12), []schema.Box{vehicle("car", -9, -12, 70)}},
		"a small upright picture":      {camera(45, 71, 50, 180, -5), []schema.Box{vehicle("bus", -30, 1, -90)}},
	} {
		for _, size := range []string{Compact, Paper} {
			t.Run(name+", "+size, func(t *testing.T) {
				// The other camera makes the grid larger than the picture.
				v, fleet := &newViews(size, []schema.Sensor{c.camera, camera(100, 300, 40, 0, 0)})[0], testFleet()
				targets := make([]float32, v.cells()*fleet.outputs())
				new(marker).mark(v, fleet, c.boxes, targets)
				guesses := v.gather(fleet, perfect(fleet, targets))
				for _, box := range c.boxes {
					if len(guesses) != len(c.boxes) ||
						!slices.ContainsFunc(guesses, func(g guess) bool { return sameBox(g.Box, box, 1e-3) }) {
						t.Errorf("got %+v, want %+v among %d", guesses, box, len(c.boxes))
					}
				}
			})
		}
	}
}

func TestTheKeypointOfAWholeVehicleIsItsProjectedCentre(t *testing.T) {
	sensor, box, fleet := camera(640, 240, 90, 20, 8), vehicle("car", 12, 6, 26), testFleet()
	wantX, wantY := sensor.Camera.Project(sensor.Mounting.Frame().LocalPoint(box.CenterM))
	for _, size := range []string{Compact, Paper} {
		v := &newViews(size, []schema.Sensor{sensor})[0]
		targets := make([]float32, v.cells()*fleet.outputs())
		new(marker).mark(v, fleet, []schema.Box{box}, targets)
		peak := 0
		for targets[peak*fleet.outputs()+heatAt] != 1 {
			peak++
		}
		if x, y := v.middle(peak); max(math.Abs(x-wantX/2), math.Abs(y-wantY/2)) > 0.7*float64(v.cellPx) {
			t.Errorf("%s: the heat peaks at %g, %g, want %.1f, %.1f", size, x, y, wantX/2, wantY/2)
		}
	}
}

func TestTheRefinerSeesARightBoxFilledAndUndoesAWrongOne(t *testing.T) {
	for _, place := range [][3]float64{{12, 4, 0}, {-12, 4, 180}, {9, -5, 170}, {-3, -9, 40}, {0.5, 6, 0}, {10, 0, 0}} {
		t.Run(fmt.Sprint(place), func(t *testing.T) {
			truth, fleet := vehicle("car", place[0], place[1], place[2]), testFleet()
			sensor := camera(700, 500, 80, math.Atan2(place[1], place[0])*180/math.Pi+10, 9)
			var e exposure
			e.load(&newViews(Compact, []schema.Sensor{sensor})[0], photograph(sensor, truth).RGB)
			features := make([]float32, fleet.refinerInputs())
			e.unwrap(&e.picture, new(e.face(&guess{Box: truth, kind: 1})), features)
			isRed := func(column, row int) bool { return features[(column*faceRows+row)*placeValues] > shades[170] }
			for column := marginColumns + 2; column < faceColumns-marginColumns-2; column++ {
				// The near corner is on the outline where a face is turned away.
				if column != marginColumns+sideColumns && !isRed(column, faceRows/2) {
					t.Errorf("column %d of the body misses the vehicle", column)
				}
			}
			if isRed(1, faceRows/2) || isRed(faceColumns-1, faceRows/2) || isRed(marginColumns+sideColumns, faceRows-1) {
				t.Error("a margin lies on the vehicle")
			}

			wrong := e.face(&guess{Box: vehicle("bus", place[0]+1, place[1]-0.4, place[2]+7)})
			targets := make([]float32, fleet.outputs())
			wrong.encode(fleet, &truth, targets)
			if got := wrong.corrected(fleet, perfect(fleet, targets)); !sameBox(got.Box, truth, 1e-4) {
				t.Errorf("got %+v, want %+v", got.Box, truth)
			}
		})
	}
}

func TestPackedColoursFollowTheirDefinitions(t *testing.T) {
	random := schema.Random(1, "colours")
	for range 2000 {
		var a, b, mixed pixel
		share, apart := random.IntN(257), 0
		for lane := range 3 {
			one, other := min(random.IntN(300), 255), max(random.IntN(300)-44, 0)
			a, b, apart = a|pixel(one)<<(16*lane), b|pixel(other)<<(16*lane), apart+max(one-other, other-one)
			mixed |= pixel((one*(256-share)+other*share+128)/256) << (16 * lane)
		}
		if contrast(a, b) != apart || blend(a, b, pixel(share)) != mixed {
			t.Fatalf("%x and %x give %d and %x, want %d and %x", a, b, contrast(a, b), blend(a, b, pixel(share)), apart, mixed)
		}
	}
}

func TestOverlapTurnsWithTheBoxes(t *testing.T) {
	bus := vehicle("bus", 0, 0, 45)
	for want, car := range map[bool]schema.Box{true: vehicle("car", 4, 4, 0), false: vehicle("car", 3, -3, 45)} {
		if Overlap(&bus, &car, 1) != want || Overlap(&car, &bus, 1) != want {
			t.Errorf("the car at %v: want %t", car.CenterM, want)
		}
	}
}

var frontAndLeft = []schema.Sensor{camera(320, 120, 90, 0, 10), camera(320, 120, 90, 90, 0)}

func seen(camera int, box schema.Box, alongSpreadM, acrossSpreadM float64) Found {
	l := newLens(frontAndLeft[camera])
	return Found{Camera: camera, Box: l.toCamera(box), Score: 1, SpreadM: [2]float64{alongSpreadM, acrossSpreadM}}
}

func TestMergeKeepsEachVehicleOnceAndItsNeighboursApart(t *testing.T) {
	merged := Merge(frontAndLeft, [][]Found{
		{seen(0, vehicle("bus", 6, 3.7, 0), 0.2, 0.1), seen(0, vehicle("bus", 17, 3.5, 0), 0.3, 0.1)},
		{seen(1, vehicle("bus", 5, 3.5, 0), 0.1, 0.1), seen(1, vehicle("bus", 5, 7, 180), 0.4, 0.1)},
	})
	want := []schema.Box{
		vehicle("bus", 5.2, 3.6, 0), vehicle("bus", 6, 3.7, 0), vehicle("bus", 17, 3.5, 0), vehicle("bus", 5, 7, 180),
	}
	for i, box := range want {
		if got := merged[i].OnRoof(frontAndLeft); !sameBox(got, box, 1e-9) || merged[i].Duplicate != (i == 1) {
			t.Errorf("box %d is %+v, duplicate %t; want %+v", i, got, merged[i].Duplicate, box)
		}
	}
}

func TestScoresCountEachVehicleOnce(t *testing.T) {
	truth := func(camera int, id string, box schema.Box, pixels int) schema.Box {
		box.ID, box.VisiblePixels = id, pixels
		return seen(camera, box, 0, 0).Box
	}
	bus, duplicate := vehicle("bus", 5, 3.5, 0), seen(0, vehicle("bus", 5, 3.5, 0), 1, 1)
	duplicate.Duplicate = true
	var scorer Scorer
	scorer.Add(frontAndLeft, [][]schema.Box{
		{truth(0, "a", bus, 60), truth(0, "b", vehicle("car", 30, 0, 0), 20), truth(0, "c", vehicle("car", 50, 7, 0), 9),
			truth(0, "too far", vehicle("car", 70, 0, 0), 5)},
		{truth(1, "a", bus, 60)},
	}, []Found{
		seen(1, vehicle("bus", 6.5, 3.5, 0), 1, 1), seen(1, vehicle("bus", 5.3, 3.9, 182), 1, 1), duplicate,
		seen(0, vehicle("car", 32.5, 0, 0), 1, 1), seen(0, vehicle("car", 51.5, 7, 0), 1, 1),
	})
	scores := scorer.Scores()
	got := func(q Quality) string {
		return fmt.Sprintf("%d %d %.2f %.2f %.2f %.2f %.2f %.1f", q.Vehicles, q.Boxes, q.Precision, q.Recall, q.ClearRecall,
			q.PositionM.Median, q.AcrossM.Mean, q.YawDeg.Mean)
	}
	for want, q := range map[string]Quality{
		"3 4 0.50 0.67 1.00 1.00 0.20 1.0": scores.All,
		"2 3 0.33 0.50 1.00 0.50 0.40 2.0": scores.Near,
		"1 1 1.00 1.00 0.00 1.50 0.00 0.0": scores.ByDistance[3],
		"1 1 0.00 0.00 0.00 0.00 0.00 0.0": scores.ByType[1],
	} {
		if got(q) != want {
			t.Errorf("%s: got %s, want %s", q.Name, got(q), want)
		}
	}
}
