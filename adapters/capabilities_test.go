package adapters

import (
	"strings"
	"testing"

	"beamloom/schema"
)

func TestAnEngineRefusesWhatItsSensorsWouldNotShow(t *testing.T) {
	camera := []schema.Sensor{{Name: "front", Camera: &schema.Camera{}}}
	wooded := &schema.World{Scene: schema.Scene{Plants: make([]schema.Plant, 1)}}
	for want, setup := range map[string]SensorSetup{
		"no weather": {Sensors: camera, Weather: true}, "no trees": {Sensors: camera, World: wooded},
		"no LIDAR": {Sensors: []schema.Sensor{{Lidar: &schema.Lidar{}}}}, "no such kind": {Sensors: []schema.Sensor{{}}},
		"no radar that gives echoes; take the engine builtin": {Sensors: []schema.Sensor{{Radar: &schema.Radar{}}}},
	} {
		if err := (Capabilities{Camera: true}).CheckSensors("plain", setup); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if err := (Capabilities{Camera: true, Weather: true, Plants: true}).CheckSensors("able",
		SensorSetup{Sensors: camera, Weather: true, World: wooded}); err != nil {
		t.Error(err)
	}
}
