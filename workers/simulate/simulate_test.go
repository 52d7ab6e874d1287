package simulate

import (
	"context"
	"iter"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"beamloom/adapters"
	"beamloom/adapters/builtin"
	"beamloom/adapters/registry"
	"beamloom/scenarios"
	"beamloom/schema"
	"beamloom/schema/dataset"
)

// Two cars in one lane, and a bus that hides the second from the station rsu until it drives off.
const poses = `episode,snapshot,id,type,x,y,yaw_deg,length,width,height,receiver
0,0,a,car,14,-20,90,4,2,1.5,1
0,0,b,car,14,0,90,4,2,1.5,1
0,0,bus,bus,10,0,90,11,3,3.3,0
0,1,a,car,14,-19,90,4,2,1.5,1
0,1,b,car,14,1,90,4,2,1.5,1
0,1,bus,bus,10,30,90,11,3,3.3,0
`

const twoStations = `extends: tiny
traffic: {engine: replay, file: poses.csv}
stations: {far: {position: [22, 0, 5]}}
receivers: {position: [1, 0, 0.5], yaw: 90}
sensors: {left: null, back: null, right: null}
`

const block = `<osm version="0.6">
<bounds minlat="47.999" minlon="10.999" maxlat="48.001" maxlon="11.001"/>
<node id="1" lat="48.0005" lon="11.0005"/><node id="2" lat="48.0005" lon="11.0008"/>
<node id="3" lat="48.0008" lon="11.0008"/><node id="4" lat="48.0008" lon="11.0005"/>
<way id="5"><nd ref="1"/><nd ref="2"/><nd ref="3"/><nd ref="4"/><nd ref="1"/><tag k="building" v="yes"/></way>
</osm>`

func settle(t *testing.T, sets ...string) (*Stage, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{"s.yaml": twoStations, "poses.csv": poses, "block.osm": block} {
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	scenario, err := scenarios.Load("s.yaml", sets, registry.Default().Catalog())
	if err != nil {
		t.Fatal(err)
	}
	return Settle(t.Context(), scenario, registry.Default())
}

func simulate(t *testing.T, engines *registry.Registry, sets ...string) (rows []dataset.Sample, err error) {
	t.Helper()
	stage, err := settle(t, sets...)
	if err != nil {
		t.Fatal(err)
	}
	return observe(t, stage, engines)
}

func observe(t *testing.T, stage *Stage, engines *registry.Registry) (rows []dataset.Sample, err error) {
	t.Helper()
	simulator, err := Open(t.Context(), stage, engines)
	if err != nil {
		t.Fatal(err)
	}
	defer simulator.Close()
	err = simulator.Episode(t.Context(), 0, func(row dataset.Sample) error {
		rows = append(rows, row)
		return nil
	})
	return rows, err
}

func TestRowsPairEveryLinkWithItsOwnData(t *testing.T) {
	rows, err := simulate(t, registry.Default(), "receivers.vehicle_to_vehicle=true")
	if err != nil {
		t.Fatal(err)
	}
	var links []string
	for _, row := range rows {
		links = append(links, row.Station+">"+row.Receiver+":"+row.Blocker)
		direct := len(row.Paths) > 0 && row.Paths[0].Interactions == ""
		if direct != row.LOS {
			t.Errorf("%+v: los is %v, and a direct path %v", row.Key, row.LOS, direct)
		}
		distanceM := row.TxPositionM.Sub(row.RxPositionM).Length()
		if direct && math.Abs(row.Paths[0].DelayS*schema.SpeedOfLightMps/distanceM-1) > 1e-3 {
			t.Errorf("%+v: the direct path is another link's", row.Key)
		}
	}
	want := "far>a: far>b: rsu>a: rsu>b:bus a>b: b>a: far>a: far>b: rsu>a: rsu>b: a>b: b>a:"
	if got := strings.Join(links, " "); got != want {
		t.Fatalf("links\n%s, want\n%s", got, want)
	}
	farA, farB, rsuA, later := rows[0], rows[1], rows[2], rows[6]
	if farA.RxPositionM.Sub(schema.V(14, -19, 2)).Length() > 1e-9 || math.Abs(farA.RxYawRad-math.Pi) > 1e-9 {
		t.Errorf("the antenna is at %v with yaw %v", farA.RxPositionM, farA.RxYawRad)
	}
	for _, c := range []struct {
		sensor string
		other  dataset.Sample
		same   bool
	}{{"front", rsuA, true}, {"front", farB, false}, {"roof", farB, false}, {"rsu", farB, true}, {"rsu", later, false}} {
		if cmp.Equal(farA.Readings[c.sensor], c.other.Readings[c.sensor]) != c.same {
			t.Errorf("sensor %s of %+v and of %+v: want the same to be %v", c.sensor, farA.Key, c.other.Key, c.same)
		}
	}
}

type tamperedSensors struct {
	adapters.Sensors
	tamper func(*schema.SensorFrame)
}

func (s tamperedSensors) Capture(
	ctx context.Context, request adapters.SensorRequest,
) iter.Seq2[schema.SensorFrame, error] {
	return func(yield func(schema.SensorFrame, error) bool) {
		for frame, err := range s.Sensors.Capture(ctx, request) {
			if s.tamper(&frame); !yield(frame, err) {
				return
			}
		}
	}
}

func withOtherSensors(tamper func(*schema.SensorFrame)) *registry.Registry {
	engines := registry.Default()
	engines.Sensors = append(engines.Sensors, adapters.SensorDriver{
		Name: "other",
		Open: func(ctx context.Context, setup adapters.SensorSetup) (adapters.Sensors, error) {
			honest, err := builtin.Sensors.Open(ctx, setup)
			return tamperedSensors{honest, tamper}, err
		},
	})
	return engines
}

func TestSensorsOfTwoEnginesArePairedAndChecked(t *testing.T) {
	run := func(tamper func(*schema.SensorFrame)) (rows []dataset.Sample, err error) {
		stage, err := settle(t)
		if err != nil {
			t.Fatal(err)
		}
		front := stage.Scenario.Sensors["front"]
		front.Engine = "other"
		stage.Scenario.Sensors["front"] = front
		return observe(t, stage, withOtherSensors(tamper))
	}
	want, err := simulate(t, registry.Default())
	if err != nil {
		t.Fatal(err)
	}
	if got, err := run(func(*schema.SensorFrame) {}); err != nil || !cmp.Equal(got, want) {
		t.Errorf("two engines give other rows than one (%v)", err)
	}
	for message, tamper := range map[string]func(*schema.SensorFrame){
		"snapshot 1 came when": func(f *schema.SensorFrame) { f.Snapshot++ },
		"1 captures came back": func(f *schema.SensorFrame) { f.More = false },
		"3 captures came back": func(f *schema.SensorFrame) { f.Captures = slices.Repeat(f.Captures, 3) },
		"snapshot 0 was due":   func(f *schema.SensorFrame) { f.More = true },
		`on "b", not on "a"`:   func(f *schema.SensorFrame) { f.Captures[0].Carrier = "b" },
		"it was made at":       func(f *schema.SensorFrame) { f.Captures[0].Pose.PositionM.Y += 0.02 },
		"no picture of":        func(f *schema.SensorFrame) { f.Captures[0].Picture = nil },
	} {
		if _, err := run(tamper); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("got %v, want %q", err, message)
		}
	}
}

func TestStationByLatitudeAndLongitude(t *testing.T) {
	stage, err := settle(t, "scene.file=block.osm",
		"stations.rsu.location={latitude: 48.0006, longitude: 11.0006, height: 3}")
	if err != nil {
		t.Fatal(err)
	}
	// At 48° north on WGS 84, a degree of longitude is 74,625 m and one of latitude 111,190 m.
	want := schema.V(0.0006*74_625, 0.0006*111_190, 3)
	if got := stage.Scenario.Stations["rsu"].Pose().PositionM; got.Sub(want).Length() > 0.01 {
		t.Errorf("the station is at %v, want %v", got, want)
	}
	if warnings := stage.Warnings(); len(warnings) != 2 || !strings.Contains(warnings[0], "no height") ||
		!strings.Contains(warnings[1], "rsu is inside") {
		t.Errorf("warnings %q", warnings)
	}
}

func TestAnImpossibleWorldIsRefused(t *testing.T) {
	for want, sets := range map[string][]string{
		"place on Earth":     {"stations.rsu.location={latitude: 48, longitude: 11, height: 3}"},
		"far from the scene": {"scene.file=block.osm", "stations.rsu.location={latitude: 11, longitude: 48, height: 3}"},
		"concrete":           {"radio.frequency=100MHz"},
	} {
		if _, err := settle(t, sets...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAnAntennaStaysOnTheRoofOfABusThatClimbs(t *testing.T) {
	file := filepath.Join(t.TempDir(), "climb.csv")
	const climb = "episode,snapshot,id,type,x,y,yaw_deg,pitch_deg,length,width,height,receiver\n0,0,b,bus,14,0,90,-6,11,2.5,3.2,1\n"
	if err := os.WriteFile(file, []byte(climb), 0o666); err != nil {
		t.Fatal(err)
	}
	rows, err := simulate(t, registry.Default(), "traffic.file="+file, "radio.bodies=shaped", "receivers.position=[4,0,0.05]")
	if err != nil || len(rows) == 0 {
		t.Fatal(len(rows), err)
	}
	for _, row := range rows {
		if strings.HasPrefix(row.Blocker, "inside:") || math.Abs(row.RxPositionM.Z-3.659) > 0.001 {
			t.Errorf("the antenna is at %v, and blocked by %q", row.RxPositionM, row.Blocker)
		}
	}
}
