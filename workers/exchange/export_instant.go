package exchange

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"slices"
	"strconv"

	"beamloom/internal/files"
	"beamloom/internal/formats/insite"
	"beamloom/internal/formats/mitsuba"
	"beamloom/internal/formats/pcd"
	"beamloom/internal/formats/scenefile"
	"beamloom/internal/propagation/shadowing"
	"beamloom/internal/scene/body"
	"beamloom/internal/scene/material"
	"beamloom/scenarios"
	"beamloom/schema"
	"beamloom/schema/dataset"
	"beamloom/workers/labelled"
)

// instant returns the links of the chosen snapshot, which defaults to the first that has any.
func (e *export) instant(columns ...string) (samples []*dataset.Sample, err error) {
	if err := e.Dataset.Need(e.Format, columns...); err != nil {
		return nil, err
	}
	if e.Episode == nil && e.Snapshot != nil {
		return nil, schema.BadInput("--snapshot needs --episode")
	}
	first, last := -1, -1
	for link, err := range e.links(columns...) {
		if err != nil {
			return nil, err
		}
		if len(samples) > 0 && (link.Episode != samples[0].Episode || link.Snapshot != samples[0].Snapshot) {
			break
		}
		last = link.Snapshot
		if first < 0 {
			first = last
		}
		if e.Snapshot == nil || link.Snapshot == *e.Snapshot {
			samples = append(samples, link.Sample)
		}
	}
	e.result.Links = len(samples)
	switch {
	case first < 0:
		return nil, schema.BadInput("%s has no link in that episode; its episodes are 0 to %d", e.Dataset.Dir, e.Dataset.Episodes-1)
	case len(samples) == 0:
		return nil, schema.BadInput("episode %d has no link in snapshot %d; its links lie in snapshots %d to %d",
			*e.Episode, *e.Snapshot, first, last)
	}
	e.note("This is episode %d, snapshot %d.", samples[0].Episode, samples[0].Snapshot)
	return samples, nil
}

// loadScene reads the dataset's static scene, for whoever needs it.
func (e *export) loadScene(who string) (*schema.Scene, error) {
	scene, err := labelled.LoadScene(e.Dataset)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, schema.BadInput("%s needs the scene, %w", who, dataset.ErrAbsent)
	}
	return scene, err
}

// still is one instant, as a ray tracer takes it.
type still struct {
	scene                   *schema.Scene
	settings                schema.RadioSettings
	vehicles                []schema.Vehicle
	transmitters, receivers []schema.Antenna
}

func (e *export) loadStill() (*still, error) {
	scene, err := e.loadScene(e.Format)
	if err != nil {
		return nil, err
	}
	samples, err := e.instant("vehicles", "tx_position_m", "rx_position_m", "tx_yaw_rad", "rx_yaw_rad")
	if err != nil {
		return nil, err
	}
	s := &still{scene: scene, settings: e.Scenario.Radio.Settings()}
	var soft []schema.Vehicle
	s.vehicles, soft = shadowing.Split(samples[0].Vehicles)
	if len(soft) > 0 {
		e.note("Left out: %d pedestrians, cyclists and drones, which weaken the dataset's paths and reflect nothing.", len(soft))
	}
	if e.Scenario.Weather != nil && len(e.Scenario.Weather.RainMmPerH)+len(e.Scenario.Weather.VisibilityM) > 0 {
		e.note("Left out: the loss in rain and fog.")
	}
	add := func(to *[]schema.Antenna, name string, positionM schema.Vec3, yawRad float64) {
		device := e.Scenario.Receivers.Device
		if station, isStation := e.Scenario.Stations[name]; isStation && to == &s.transmitters {
			device = station.Device
		}
		antenna := schema.Antenna{
			Name: name, Pose: schema.Pose{PositionM: positionM, YawRad: yawRad, TiltRad: device.Pose().TiltRad},
			VelocityMps: samples[0].Vehicle(name).VelocityMps, Element: device.Element(),
		}
		if !slices.Contains(*to, antenna) {
			*to = append(*to, antenna)
		}
	}
	for _, sample := range samples {
		add(&s.transmitters, sample.Station, sample.TxPositionM, sample.TxYawRad)
		add(&s.receivers, sample.Receiver, sample.RxPositionM, sample.RxYawRad)
	}
	return s, nil
}

// antennaEntry is an antenna in antennas.json. Its first keys are the arguments of Sionna RT's radio devices.
type antennaEntry struct {
	Name         string     `json:"name"`
	PositionM    [3]float64 `json:"position"`
	Orientation  [3]float64 `json:"orientation"`
	VelocityMps  [3]float64 `json:"velocity"`
	Pattern      string     `json:"pattern"`
	Polarization string     `json:"polarization"`
	// Set and Point are the antenna's numbers in an InSite project.
	Set   int `json:"set,omitempty"`
	Point int `json:"point,omitempty"`
}

func antennaEntries(antennas []schema.Antenna, slots []insite.Slot) (entries []antennaEntry) {
	for i, a := range antennas {
		entries = append(entries, antennaEntry{
			Name: a.Name, PositionM: a.Pose.PositionM.Array(), Orientation: [3]float64{a.Pose.YawRad, a.Pose.TiltRad},
			VelocityMps: a.VelocityMps.Array(), Pattern: string(a.Element.Pattern), Polarization: string(a.Element.Polarization),
		})
		if slots != nil {
			entries[i].Set, entries[i].Point = slots[i].Set, slots[i].Point
		}
	}
	return entries
}

func (s *still) writeAntennas(dir string, originM schema.Vec3, txSlots, rxSlots []insite.Slot) error {
	text, err := json.MarshalIndent(map[string]any{
		"frequency_hz": s.settings.FrequencyHz, "reflections": s.settings.Reflections, "diffractions": s.settings.Diffractions,
		"origin_m": originM.Array(), "transmitters": antennaEntries(s.transmitters, txSlots),
		"receivers": antennaEntries(s.receivers, rxSlots),
	}, "", " ")
	return cmp.Or(err, writeFile(dir, "antennas.json", append(text, '\n')))
}

func (e *export) sionna(dir string) error {
	s, err := e.loadStill()
	if err != nil {
		return err
	}
	bodies, metalNumber, hasGlass := body.NewCatalog(s.scene.Bodies), len(s.scene.Materials), false
	for i, vehicle := range s.vehicles {
		metal, glass := bodies.RadioMeshes(vehicle)
		metal.Name, metal.Material = "vehicle-"+strconv.Itoa(i), metalNumber
		s.scene.Meshes = append(s.scene.Meshes, metal)
		if len(glass.Triangles) > 0 {
			glass.Name, glass.Material, hasGlass = metal.Name+"-glass", metalNumber+1, true
			s.scene.Meshes = append(s.scene.Meshes, glass)
		}
	}
	s.scene.Materials = append(s.scene.Materials, schema.Material{Name: "vehicle-metal", PerfectConductor: true})
	if hasGlass {
		s.scene.Materials = append(s.scene.Materials, material.OfVehicles()[material.Window])
	}
	e.result.Notes = append(e.result.Notes, mitsuba.Approximations(s.scene, s.settings.Scattering)...)
	_, err = scenefile.Save(s.scene, s.settings.FrequencyHz, dir)
	return cmp.Or(err, s.writeAntennas(dir, schema.Vec3{}, nil, nil))
}

func (e *export) insite(dir string) error {
	s, err := e.loadStill()
	if err != nil {
		return err
	}
	writer, err := insite.NewWriter(s.scene, s.settings, "3.3")
	if err != nil {
		return err
	}
	for _, antenna := range slices.Concat(s.transmitters, s.receivers) {
		if err := writer.CheckAntenna(antenna); err != nil {
			return err
		}
	}
	if plants := len(s.scene.Plants); plants > 0 {
		e.note("Left out: %d plants, which weaken the dataset's paths; the project has no foliage.", plants)
	}
	txSlots, rxSlots, err := writer.Write(dir, s.vehicles, s.transmitters, s.receivers)
	if err != nil {
		return err
	}
	return s.writeAntennas(dir, writer.OriginM, txSlots, rxSlots)
}

// choose returns the place of the wanted name, which may be left out if there is only one.
func choose(flag, wanted string, names []string) (int, error) {
	if i := slices.Index(names, wanted); i >= 0 || wanted == "" && len(slices.Compact(slices.Sorted(slices.Values(names)))) == 1 {
		return max(i, 0), nil
	}
	return 0, schema.BadInput("give --%s; %s", flag, scenarios.Choices(wanted, slices.Compact(slices.Sorted(slices.Values(names)))))
}

// pcd writes one sweep in the world's frame, as Raymobtime's clouds are.
func (e *export) pcd() error {
	lidars, names := e.sensorsWhere(func(s schema.Sensor) bool { return s.Lidar != nil }), []string{}
	for _, lidar := range lidars {
		names = append(names, lidar.Name)
	}
	if len(lidars) == 0 {
		return schema.BadInput("pcd needs a LIDAR's sweeps, %w", dataset.ErrAbsent)
	}
	at, err := choose("sensor", e.Sensor, names)
	if err != nil {
		return err
	}
	sample, carrier, err := e.carrierOf(lidars[at])
	if err != nil {
		return err
	}
	scan, err := dataset.NewScan(lidars[at], e.noise())
	if err != nil {
		return err
	}
	pointsM, err := scan(nil, sample)
	if err != nil {
		return err
	}
	intensities, err := dataset.PointIntensities(lidars[at], sample)
	if err != nil {
		return err
	}
	pose := carrier.Mount(lidars[at].Mounting)
	frame := pose.Frame()
	for i := range pointsM {
		pointsM[i] = frame.WorldPoint(pointsM[i])
	}
	e.result.Links = 1
	return files.WriteNew(e.Out, pcd.Encode(pointsM, intensities, pose))
}

func (e *export) carrierOf(lidar schema.Sensor) (*dataset.Sample, schema.Pose, error) {
	columns := []string{"vehicles", "lidar_" + lidar.Name}
	if lidar.Lidar.Intensity {
		columns = append(columns, dataset.IntensityColumn(lidar))
	}
	samples, err := e.instant(columns...)
	if err != nil {
		return nil, schema.Pose{}, err
	}
	if i := slices.IndexFunc(e.stations, func(s dataset.Station) bool { return s.Name == lidar.Station }); i >= 0 {
		return samples[0], e.stations[i].Carrier(), nil
	}
	var receivers []string
	for _, sample := range samples {
		receivers = append(receivers, sample.Receiver)
	}
	at, err := choose("receiver", e.Receiver, receivers)
	return samples[at], samples[at].Vehicle(receivers[at]).Roof(), err
}
