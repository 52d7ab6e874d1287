package serve

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"beamloom/internal/formats/numpy"
	"beamloom/internal/propagation/shadowing"
	"beamloom/scenarios"
	"beamloom/schema"
	"beamloom/schema/dataset"
)

// antennas are any number of devices of one design.
type antennas struct {
	// Keys are layers of a device's keys.
	Keys []string `json:"keys"`
	// Placements has a row for each: position, yaw and tilt in degrees, and velocity.
	Placements array `json:"placements"`
}

// end is one antenna with its design.
type end struct {
	schema.Antenna
	device *scenarios.Device
}

// readDevice is a design, with the checksums that its files had when it was read.
type readDevice struct {
	*scenarios.Device
	checksums string
}

func checksumsOf(device *scenarios.Device) (checksums string) {
	for _, file := range []string{device.PatternFile, device.Codebook.File} {
		if file != "" {
			sum, _ := dataset.Checksum(file) // if the file is gone, reading it again says so
			checksums += sum
		}
	}
	return checksums
}

// device reads a design again if one of its files has changed, as in a loop that improves a codebook.
func (o *openScene) device(name string, layers []string) (*scenarios.Device, error) {
	key := strings.Join(layers, "\n")
	if known, found := o.devices[key]; found && known.checksums != checksumsOf(known.Device) {
		delete(o.devices, key)
	}
	known, err := o.devices.get(key, func() (readDevice, error) {
		device := new(scenarios.Device)
		err := scenarios.ReadSection(device, who, name, layers...)
		return readDevice{device, checksumsOf(device)}, err
	})
	return known.Device, err
}

func (o *openScene) ends(name string, groups []antennas) (ends []end, err error) {
	for _, group := range groups {
		device, err := o.device(name, group.Keys)
		if err != nil {
			return nil, err
		}
		element := device.Element()
		for row := range slices.Chunk(numpy.View[float64](group.Placements.Bytes), 8) {
			at := placement{PositionM: [3]float64(row), YawDeg: row[3], TiltDeg: row[4]}
			if !inRange(at.pose().PositionM) {
				return nil, schema.BadInput("%s %d lies more than %g m from the origin", name, len(ends), farthestM)
			}
			velocityMps := schema.FromArray([3]float64(row[5:]))
			ends = append(ends, end{schema.Antenna{Pose: at.pose(), VelocityMps: velocityMps, Element: element}, device})
		}
	}
	return ends, nil
}

// linksRequest names a link from the first transmitter to each receiver, then from the second, and so on.
type linksRequest struct {
	Handle int        `json:"handle"`
	Radio  []string   `json:"radio"`
	Tx     []antennas `json:"tx"`
	Rx     []antennas `json:"rx"`
}

// linkSet is a linksRequest that has been read.
type linkSet struct {
	scene  *openScene
	radio  *scenarios.Radio
	tx, rx []end
	links  []schema.Link
}

func (s *server) linksOf(request linksRequest) (set linkSet, err error) {
	const mostLinks = 4 << 20
	set.scene, err = find[*openScene](s, request.Handle)
	if err != nil {
		return set, err
	}
	set.radio, err = set.scene.radio(request.Radio)
	if err != nil {
		return set, err
	}
	set.tx, err = set.scene.ends("tx", request.Tx)
	if err != nil {
		return set, err
	}
	set.rx, err = set.scene.ends("rx", request.Rx)
	if err != nil {
		return set, err
	}
	if len(set.tx)*len(set.rx) > mostLinks {
		return set, schema.BadInput("%d transmitters and %d receivers make more than the %d links that one call takes",
			len(set.tx), len(set.rx), mostLinks)
	}
	set.links = make([]schema.Link, 0, len(set.tx)*len(set.rx))
	for _, tx := range set.tx {
		for _, rx := range set.rx {
			set.links = append(set.links, schema.Link{Tx: tx.Antenna, Rx: rx.Antenna})
		}
	}
	return set, nil
}

type traceRequest struct {
	linksRequest
	// Sionna, if set, has what only Sionna RT's solver asks for.
	Sionna *sionnaRules `json:"sionna"`
}

type traceReply struct {
	Paths pathTable `json:"paths"`
	// Blockers has each link's, as a dataset's column has.
	Blockers []string `json:"blockers"`
	// Things numbers the thing that each interaction is on, in the order of Names. Only Sionna RT's solver gets them.
	Things array    `json:"things"`
	Names  []string `json:"names"`
}

func (s *server) trace(ctx context.Context, request *traceRequest) (*traceReply, error) {
	set, err := s.linksOf(request.linksRequest)
	if err != nil {
		return nil, err
	}
	o, settings := set.scene, set.radio.Settings()
	if request.Sionna != nil {
		request.Sionna.limit(&settings)
	}
	searched := settings
	if len(o.loaded.Plants) > 0 {
		searched = shadowing.Widened(settings)
	}
	if err := o.prepare(searched); err != nil {
		return nil, err
	}
	vehicles := o.vehicles()
	found, err := o.series.Trace(ctx, vehicles, set.links, 0)
	if err != nil {
		return nil, err
	}
	o.addMotion(set.links, found)
	reply := &traceReply{Things: arrayOf[int32](numpy.Int32, nil)}
	if request.Sionna != nil {
		request.Sionna.apply(o, set.links, found, reply)
	} else {
		shadows := o.shadows.At(nil, o.weather)
		for i := 0; i < len(set.links) && ctx.Err() == nil; i++ {
			txM, rxM := set.links[i].Tx.Pose.PositionM, set.links[i].Rx.Pose.PositionM
			shadows.Weaken(set.links[i], found[i])
			found[i] = settings.Kept(found[i])
			reply.Blockers = append(reply.Blockers, cmp.Or(o.geometry.Blocker(txM, rxM, vehicles), shadows.Blocker(txM, rxM)))
		}
	}
	reply.Paths = tabulate(set.links, found)
	return reply, ctx.Err()
}
