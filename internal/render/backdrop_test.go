package render

import (
	"reflect"
	"slices"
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

func TestAStationsSweepIsTheSameWithItsBackdrop(t *testing.T) {
	renderer, scanner := NewStage(streetWorld(t)).NewRenderer(), schema.LidarModel("vlp16")
	for number := range 10 {
		vehicles := streetTraffic(number, 4)
		station := presetCameras(vehicles[0])[0]
		switch number { // a backdrop must outlive none of these
		case 2:
			scanner.Intensity = true
		case 4:
			scanner.RangeM = 30
		case 6:
			scanner.AzimuthStepRad /= 2
		}
		station.Pose.YawRad += float64(number / 8)
		renderer.SetVehicles(vehicles)
		kept, anew := schema.Capture{Placement: station}, schema.Capture{Placement: schema.Placement{Pose: station.Pose}}
		renderer.Scan(scanner, nil, &kept)
		renderer.Scan(scanner, nil, &anew)
		if len(renderer.sweptBackdrops) != 1 || !slices.Equal(kept.RangesM, anew.RangesM) || !slices.Equal(kept.Intensities, anew.Intensities) {
			t.Fatalf("snapshot %d differs", number)
		}
	}
}
