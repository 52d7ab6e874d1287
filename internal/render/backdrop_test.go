package render

import (
	"reflect"
	"testing"

	"beamloom/schema"
)

func TestAStationsPictureIsTheSameWithItsBackdrop(t *testing.T) {
	renderer := NewStage(streetWorld(t)).NewRenderer()
	for number := range 12 {
		vehicles := streetTraffic(number, 4)
		renderer.SetVehicles(vehicles)
		station := presetCameras(vehicles[0])[0]
		station.Pose.YawRad += float64(number / 8) // a backdrop must not outlive its pose
		var kept, anew schema.Picture
		renderer.Photograph(truthCamera, station, &kept)
		renderer.Photograph(truthCamera, schema.Placement{Pose: station.Pose}, &anew)
		if len(renderer.backdrops) != 1 || !reflect.DeepEqual(kept, anew) {
			t.Fatalf("snapshot %d differs", number)
		}
	}
}
