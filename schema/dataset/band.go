package dataset

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"beamloom/schema"
)

const pathsColumn = "paths"

// PathsColumn names the column of a band's paths, or of the main carrier's for the empty name.
func PathsColumn(band string) string {
	if band == "" {
		return pathsColumn
	}
	return pathsColumn + "_" + band
}

// InBand returns the dataset as if it had been traced at a band's carrier: its samples' Paths are that band's, and so is
// its scenario's frequency. That is for reading only. The empty name gives the dataset itself.
func (d *Dataset) InBand(band string) (*Dataset, error) {
	if band == "" {
		return d, nil
	}
	frequencyHz, found := d.BandsHz[band]
	if !found {
		return nil, schema.BadInput("%s has no band %q", d.Dir, band)
	}
	var sections, radio map[string]json.RawMessage
	if json.Unmarshal(d.Scenario, &sections) != nil || json.Unmarshal(sections["radio"], &radio) != nil || radio == nil {
		return nil, schema.BadInput("the scenario of %s has no radio", d.Dir)
	}
	view := &Dataset{Dir: d.Dir, Manifest: d.Manifest}
	_ = json.Unmarshal(radio["frequency"], &view.mainHz) // reading the scenario refuses any other value
	radio["frequency"], _ = json.Marshal(frequencyHz)    // it came from JSON, as the rest did
	sections["radio"], _ = json.Marshal(radio)
	view.Scenario, _ = json.Marshal(sections)
	view.band = band
	return view, nil
}

// Tuning names the band that this is a view of, with the main carrier of the dataset itself. Otherwise both are zero.
func (m *Manifest) Tuning() (band string, mainHz float64) { return m.band, m.mainHz }

// pathsField stores a band's paths, or the main carrier's for the empty name.
func (m *Manifest) pathsField(band string) field[Sample] {
	paths := list(pathRecord(m.Layout))
	if band == m.band {
		return member(PathsColumn(band), paths, func(s *Sample) *[]schema.Path { return &s.Paths })
	}
	return member(PathsColumn(band), entry(band, paths), func(s *Sample) *map[string][]schema.Path { return &s.OtherPaths })
}

func (m *Manifest) bandFields() (fields []field[Sample]) {
	for _, band := range slices.Sorted(maps.Keys(m.BandsHz)) {
		fields = append(fields, m.pathsField(band))
	}
	return fields
}

// inBand takes a reader's "paths" to mean the view's, unless it names those too.
func (m *Manifest) inBand(columns []string) []string {
	own := PathsColumn(m.band)
	if slices.Contains(columns, own) {
		return columns
	}
	columns = slices.Clone(columns)
	for i, column := range columns {
		if name, _, _ := strings.Cut(column, "."); name == pathsColumn {
			columns[i] = own + column[len(name):]
		}
	}
	return columns
}
