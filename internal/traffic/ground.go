package traffic

import "beamloom/schema"

// Ground gives the height of the road's surface.
type Ground func(xM, yM float64) float64

// Lay puts both ends of a road on the ground. The road may be nil.
func (ground Ground) Lay(road *schema.Road) {
	if road != nil {
		road.FromM.Z, road.ToM.Z = ground(road.FromM.X, road.FromM.Y), ground(road.ToM.X, road.ToM.Y)
	}
}

// Stand puts each vehicle's box on the ground below its centre, and gives it the rate of climb of the slope between
// its bumpers.
func (ground Ground) Stand(snapshots []schema.Snapshot) {
	for _, snapshot := range snapshots {
		for i := range snapshot.Vehicles {
			vehicle := &snapshot.Vehicles[i]
			forward := heading(vehicle.YawRad)
			front := vehicle.CenterM.AddScaled(forward, vehicle.SizeM.X/2)
			rear := vehicle.CenterM.AddScaled(forward, -vehicle.SizeM.X/2)
			slope := (ground(front.X, front.Y) - ground(rear.X, rear.Y)) / vehicle.SizeM.X
			vehicle.CenterM.Z = ground(vehicle.CenterM.X, vehicle.CenterM.Y) + vehicle.SizeM.Z/2
			vehicle.VelocityMps.Z = slope * vehicle.VelocityMps.Dot(forward)
		}
	}
}

// Differentiate sets each velocity from the vehicle's places in the snapshots before and after, or from the one of
// them that it is in. A vehicle that is in neither keeps its velocity.
func Differentiate(snapshots []schema.Snapshot) {
	centers := make([]map[string]schema.Vec3, len(snapshots))
	for i, snapshot := range snapshots {
		centers[i] = make(map[string]schema.Vec3, len(snapshot.Vehicles))
		for _, vehicle := range snapshot.Vehicles {
			centers[i][vehicle.ID] = vehicle.CenterM
		}
	}
	neighbour := func(id string, at, step int) int {
		if other := at + step; other >= 0 && other < len(centers) {
			if _, present := centers[other][id]; present {
				return other
			}
		}
		return at
	}
	for at, snapshot := range snapshots {
		for i, vehicle := range snapshot.Vehicles {
			if before, after := neighbour(vehicle.ID, at, -1), neighbour(vehicle.ID, at, 1); before != after {
				movedM := centers[after][vehicle.ID].Sub(centers[before][vehicle.ID])
				snapshot.Vehicles[i].VelocityMps = movedM.Scale(1 / (snapshots[after].TimeS - snapshots[before].TimeS))
			}
		}
	}
}
