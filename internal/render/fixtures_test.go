package render

import (
	"fmt"
	"math"
	"testing"

	"beamloom/internal/scene/street"
	"beamloom/schema"
)

var (
	smallCamera = schema.Camera{Width: 320, Height: 120, FieldOfViewRad: math.Pi / 2}
	truthCamera = schema.Camera{Width: 161, Height: 61, FieldOfViewRad: math.Pi / 2, Depth: true, Mask: true}
)

// streetWorld is the world of the preset vision-v2x.
func streetWorld(t testing.TB) *schema.World {
	t.Helper()
	road := &schema.Road{
		FromM: schema.V(11.99, -150, 0), ToM: schema.V(11.99, 150, 0), LaneWidthM: 3.5, ForwardLanes: 2, BackwardLanes: 2,
	}
	scene, err := street.Street(road, street.DefaultStreet())
	if err != nil {
		t.Fatal(err)
	}
	return &schema.World{Scene: *scene, Road: road}
}

var vehicleTypes = []schema.VehicleType{
	{Name: "car", SizeM: schema.V(3.71, 1.79, 1.55)}, {Name: "van", SizeM: schema.V(5.2, 2.61, 2.47)},
	{Name: "bus", SizeM: schema.V(11.08, 3.25, 3.33)}, {Name: "truck", SizeM: schema.V(12.5, 2.5, 4.3)},
}

func standing(id string, kind int, xM, yM, yawRad float64) schema.Vehicle {
	size := vehicleTypes[kind].SizeM
	return schema.Vehicle{
		ID: id, Type: vehicleTypes[kind].Name, CenterM: schema.V(xM, yM, size.Z/2), SizeM: size, YawRad: yawRad,
	}
}

// streetTraffic puts seven vehicles of the first few types in each lane. The first is a car near the station.
func streetTraffic(number, types int) []schema.Vehicle {
	random := schema.Random(1, "test traffic", number)
	var vehicles []schema.Vehicle
	for lane, xM := range []float64{13.74, 17.24, 10.24, 6.74} {
		offsetM := 28 * random.Float64()
		for _, slot := range []float64{0, 1, -1, 2, -2, 3, -3} {
			kind, yawRad := random.IntN(types)*min(len(vehicles), 1), math.Pi/2+math.Pi*float64(lane/2)
			yM := 24*slot - offsetM + 10*random.Float64()
			vehicles = append(vehicles, standing(fmt.Sprint(number, "-", len(vehicles)), kind, xM, yM, yawRad))
		}
	}
	return vehicles
}

func onRoof(carrier schema.Vehicle, heightM, yawRad float64) schema.Placement {
	mounting := schema.Pose{PositionM: schema.V(0, 0, heightM), YawRad: yawRad}
	return schema.Placement{Carrier: carrier.ID, Pose: carrier.Roof().Mount(mounting)}
}

// presetCameras are those of vision-v2x.
func presetCameras(receiver schema.Vehicle) []schema.Placement {
	placements := []schema.Placement{
		{Sensor: "rsu", Pose: schema.Pose{PositionM: schema.V(0, 0, 6), YawRad: schema.Radians(-30), TiltRad: schema.Radians(15)}},
	}
	for quarter := range 4 {
		placements = append(placements, onRoof(receiver, 0.5, float64(quarter)*math.Pi/2))
	}
	return placements
}
