package observe

import (
	"slices"

	"beamloom/schema"
	"beamloom/schema/dataset"
	"beamloom/workers/labelled"
)

// locator gives the position that a receiver reports: that of its GNSS receiver, or without one the stored position.
type locator struct {
	gnss *schema.Sensor
	seed uint64
}

func newLocator(d *dataset.Dataset) locator { return locator{labelled.ReceiverGnss(d.Sensors), d.Seed} }

func (l locator) columns() []string {
	if l.gnss == nil {
		return []string{"rx_position_m"}
	}
	return append(dataset.GnssColumns(*l.gnss), "rx_position_m")
}

// errorM is level. A receiver on the ground knows its height better from the road than from the satellites.
func (l locator) errorM(sample *dataset.Sample) schema.Vec3 {
	if l.gnss == nil {
		return schema.Vec3{}
	}
	reportedM, found := dataset.ReportedPosition(*l.gnss, l.seed, sample)
	if !found {
		return schema.Vec3{}
	}
	errorM := reportedM.Sub(*sample.Readings[l.gnss.Name].TruePositionM)
	return schema.V(errorM.X, errorM.Y, 0)
}

// believed is the sample with the receiver where it reports to be. The other vehicles move with it, unless a station sees them.
func (o *Observer) believed(sample *dataset.Sample) *dataset.Sample {
	if o.locator.gnss == nil {
		return sample
	}
	moved, errorM := *sample, o.locator.errorM(sample)
	moved.RxPositionM, moved.Vehicles = sample.RxPositionM.Add(errorM), slices.Clone(sample.Vehicles)
	for i := range moved.Vehicles {
		if v := &moved.Vehicles[i]; v.ID == sample.Receiver || !o.Inputs.StationsBoxes {
			v.CenterM = v.CenterM.Add(errorM)
		}
	}
	return &moved
}

// positionErrorM is a normal error of this deviation in each horizontal axis. It is the same draw for every model
// and station.
func positionErrorM(sample *dataset.Sample, deviationM float64) schema.Vec3 {
	if deviationM == 0 {
		return schema.Vec3{}
	}
	random := schema.Random(0, "position error of "+sample.Receiver, sample.Episode, sample.Snapshot)
	return schema.V(random.NormFloat64(), random.NormFloat64(), 0).Scale(deviationM)
}

// withoutOwn drops the box that a station's camera has found for the receiver itself: the nearest to where the receiver
// reports to be, of those about as high. A receiver knows its own body, on which the antenna may sit low or far back.
func withoutOwn(vehicles []schema.Vehicle, sample *dataset.Sample) []schema.Vehicle {
	const heightErrorM = 0.6
	topM := sample.RxPositionM
	if body, found := sample.FindVehicle(sample.Receiver); found {
		topM = body.CenterM.Add(schema.Vec3{Z: body.SizeM.Z / 2})
	}
	own, nearestM := -1, 4.0
	for i, v := range vehicles {
		offsetM := v.Roof().PositionM.Sub(topM)
		if apartM := offsetM.Length(); apartM < nearestM && max(offsetM.Z, -offsetM.Z) < heightErrorM {
			own, nearestM = i, apartM
		}
	}
	if own < 0 {
		return vehicles
	}
	return slices.Delete(vehicles, own, own+1)
}
