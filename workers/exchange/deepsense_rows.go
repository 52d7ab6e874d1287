package exchange

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"beamloom/internal/formats/bundle"
	"beamloom/internal/formats/deepsense"
	"beamloom/internal/formats/osm"
	"beamloom/internal/parallel"
	"beamloom/schema"
	"beamloom/schema/dataset"
)

// measurement is a row of a DeepSense index, with what its small files hold.
type measurement struct {
	*deepsense.Row
	index *deepsense.Index
	// files has a name for each part that is there.
	files     [deepsense.Parts]bundle.File
	powers    []float64
	location  *schema.GeoOrigin
	positionM schema.Vec3
	key       dataset.Key
}

func (m *measurement) has(part deepsense.Part) bool { return m.files[part].Name != "" }

func (m *measurement) String() string { return fmt.Sprintf("%s:%d", m.index.Name, m.Line) }

func (d *deepSenseSource) count(holds func(*measurement) bool) (rows int) {
	for _, m := range d.measurements {
		if holds(m) {
			rows++
		}
	}
	return rows
}

// findFiles settles which parts are there.
func (d *deepSenseSource) findFiles(download *deepsense.Download) {
	for _, index := range download.Indexes {
		for i := range index.Rows {
			m := &measurement{Row: &index.Rows[i], index: index}
			for part, cell := range m.Files {
				if cell != "" {
					m.files[part], _ = download.File(cell)
				}
			}
			if m.Files[deepsense.Station] == "" {
				m.files[deepsense.Station], _ = download.File(deepsense.StationFile)
			}
			d.measurements = append(d.measurements, m)
		}
	}
	var found [deepsense.Parts]int
	for part := range deepsense.Parts {
		found[part] = d.count(func(m *measurement) bool { return m.has(part) })
		d.has[part] = found[part] > 0
	}
	// The two kinds of position differ by metres, so they are never mixed.
	placedBy, unused := deepsense.Calibrated, deepsense.Position
	if !d.has[placedBy] || 10*found[placedBy] < 9*found[unused] {
		placedBy, unused = unused, placedBy
	}
	d.placedBy = placedBy
	var missing []string
	for part := range deepsense.Parts {
		if !d.has[part] && part != unused && d.count(func(m *measurement) bool { return m.Files[part] != "" }) > 0 {
			missing = append(missing, part.String())
		}
	}
	if len(missing) > 0 {
		d.note("The index names files that the source does not hold: " + strings.Join(missing, ", ") + ".")
	}
}

func (d *deepSenseSource) readNumbers(ctx context.Context) error {
	failures := make([]error, len(d.measurements)) // so that the first is the one reported
	err := parallel.Each(ctx, len(d.measurements), func(context.Context) func(int) error {
		return func(row int) error {
			m := d.measurements[row]
			if m.has(deepsense.Power) {
				m.powers, failures[row] = deepsense.ReadPowers(m.files[deepsense.Power])
			}
			if m.has(d.placedBy) && failures[row] == nil {
				m.location, failures[row] = deepsense.ReadLocation(m.files[d.placedBy])
			}
			return nil
		}
	})
	return cmp.Or(err, cmp.Or(failures...))
}

// leaveOut drops the rows that lack what the others have.
func (d *deepSenseSource) leaveOut(why string, lacks func(*measurement) bool) error {
	count := d.count(lacks)
	if count == 0 {
		return nil
	}
	first := d.measurements[slices.IndexFunc(d.measurements, lacks)]
	if count == len(d.measurements) {
		return schema.BadInput("every row has %s, as %s does", why, first)
	}
	d.note(fmt.Sprintf("Left out: %d of %d rows, with %s. The first has the index %d.", count, len(d.measurements), why, first.Number))
	d.measurements = slices.DeleteFunc(d.measurements, lacks)
	return nil
}

// settleBeams holds the index's best beams to the powers, which come first.
func (d *deepSenseSource) settleBeams() error {
	d.beams = deepsense.Beams
	named := d.count(func(m *measurement) bool { return m.Beam != deepsense.NoBeam })
	if !d.has[deepsense.Power] {
		d.namesBeams = named > 0
		for _, m := range d.measurements {
			if m.Beam != deepsense.NoBeam && (m.Beam < 1 || m.Beam > d.beams) {
				return schema.BadInput("%s: the best beam is %d, and beams count from 1 to %d", m, m.Beam, d.beams)
			}
		}
		return nil
	}
	err := d.leaveOut("powers that are missing or not a number", func(m *measurement) bool { return m.powers == nil })
	if err != nil {
		return err
	}
	first := d.measurements[0]
	d.beams = len(first.powers)
	for _, m := range d.measurements {
		if len(m.powers) != d.beams {
			return schema.BadInput("%s has %d powers, and %s has %d", m.files[deepsense.Power].Name, len(m.powers),
				first.files[deepsense.Power].Name, d.beams)
		}
	}
	differs := func(firstBeam int) func(*measurement) bool {
		return func(m *measurement) bool {
			beam := m.Beam - firstBeam
			return m.Beam != deepsense.NoBeam && (beam < 0 || beam >= d.beams || m.powers[beam] < floats.Max(m.powers))
		}
	}
	switch differing := min(d.count(differs(1)), d.count(differs(0))); {
	case 10*differing > named:
		m := d.measurements[slices.IndexFunc(d.measurements, differs(1))]
		return schema.BadInput("%s names beam %d, but beam %d is the strongest in %s, and %d of %d rows differ so: "+
			"the index and the powers are not of one download", m, m.Beam, floats.MaxIdx(m.powers)+1,
			m.files[deepsense.Power].Name, differing, named)
	case differing > 0:
		d.note(fmt.Sprintf("In %d rows the index names another beam than the strongest. The labels follow the powers.", differing))
	}
	return nil
}

// placeRows gives positions in metres east and north of the station.
func (d *deepSenseSource) placeRows() (err error) {
	const furthestM = 10e3
	if d.has[deepsense.Station] {
		first := slices.IndexFunc(d.measurements, func(m *measurement) bool { return m.has(deepsense.Station) })
		d.station, err = deepsense.ReadLocation(d.measurements[max(first, 0)].files[deepsense.Station])
	}
	if err != nil || !d.has[d.placedBy] {
		return err
	}
	if err := d.leaveOut("no position", func(m *measurement) bool { return m.location == nil }); err != nil {
		return err
	}
	if d.station == nil {
		d.station = d.measurements[0].location
		d.note("The source does not give the station's position, so it is put at the vehicle's first. Directions and " +
			"distances from it are wrong.")
	}
	for _, m := range d.measurements {
		m.positionM.X, m.positionM.Y = osm.Project(*d.station, m.location.LatitudeDeg, m.location.LongitudeDeg)
		if distanceM := m.positionM.Length(); !(distanceM <= furthestM) {
			return schema.BadInput("%s lies %.0f km from the station, at %v and %v degrees", m.files[d.placedBy].Name,
				distanceM/1e3, d.station.LatitudeDeg, d.station.LongitudeDeg)
		}
	}
	return nil
}

// orderRows sorts the rows by pass and time, and refuses one that is there twice.
func (d *deepSenseSource) orderRows() error {
	d.hasPasses = d.count(func(m *measurement) bool { return !m.index.HasPasses }) == 0
	if !d.hasPasses || len(d.indexes) > 1 { // each split may count its own rows
		for _, m := range d.measurements {
			m.key.Snapshot = m.Serial()
		}
	} else {
		for _, m := range d.measurements {
			m.key.Snapshot = m.Number
		}
	}
	slices.SortStableFunc(d.measurements, func(a, b *measurement) int {
		return cmp.Or(cmp.Compare(a.Pass, b.Pass), cmp.Compare(a.key.Snapshot, b.key.Snapshot))
	})
	seen := map[[deepsense.Parts]string]*measurement{}
	for _, m := range d.measurements {
		if other := seen[m.Files]; other != nil {
			return schema.BadInput("%s and %s name the same files, and a sample may be there once", other, m)
		}
		seen[m.Files] = m
	}
	return nil
}

// findPasses works them out for an index that names none.
func (d *deepSenseSource) findPasses() {
	sightings := make([]deepsense.Sighting, len(d.measurements))
	for i, m := range d.measurements {
		sightings[i] = deepsense.Sighting{Serial: m.key.Snapshot, Beam: m.Beam - 1, PositionM: m.positionM}
		if m.powers != nil {
			sightings[i].Beam = floats.MaxIdx(m.powers)
		}
	}
	var passes []int
	if d.has[d.placedBy] || d.has[deepsense.Power] || d.namesBeams {
		passes = deepsense.FindPasses(sightings)
	}
	d.hasPasses = passes != nil
	for i, m := range d.measurements {
		m.Pass = i
		if d.hasPasses {
			m.Pass = passes[i]
		}
	}
	if d.hasPasses {
		d.note(fmt.Sprintf("The index names no passes. %d were found, from the numbers of the files and the jumps between them.",
			passes[len(passes)-1]+1))
	} else {
		d.note("The index names no passes and none could be found, so each row is an episode, and intervals are too narrow.")
	}
}

// numberRows makes each pass an episode. A missing row, or a pause in the time stamps, leaves a gap in its snapshots.
func (d *deepSenseSource) numberRows() {
	const pauseIntervals, longestGap = 2.5, 10000
	rows := make([]*deepsense.Row, len(d.measurements))
	for i, m := range d.measurements {
		rows[i] = m.Row
	}
	d.intervalS = deepsense.IntervalS(rows)
	if d.intervalS == 0 {
		d.intervalS = deepsense.NominalIntervalS
		d.note("The index has no usable time stamps, so samples are taken to be 100 ms apart.")
	}
	key, serial := dataset.Key{Episode: -1, Receiver: "ue"}, 0
	for i, m := range d.measurements {
		if i == 0 || m.Pass != rows[i-1].Pass {
			key.Episode, key.Snapshot = key.Episode+1, 0
		} else {
			steps := m.key.Snapshot - serial
			if intervals := deepsense.StepS(rows[i-1], m.Row) / d.intervalS; intervals > pauseIntervals || intervals > 0 && steps > 1 {
				steps = int(math.Round(intervals))
			}
			key.Snapshot += min(max(steps, 1), longestGap)
		}
		serial, m.key = m.key.Snapshot, key
		d.episodes = append(d.episodes, key.Episode)
	}
}
