package exchange

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"beamloom/internal/parallel"
	"beamloom/scenarios"
	"beamloom/schema"
	"beamloom/schema/dataset"
	"beamloom/workers/labelled"
)

// ExportOptions says what to write. A format refuses the options that mean nothing to it.
type ExportOptions struct {
	Format, Out string
	// Labels names the label set, by default the default one.
	Labels string
	// With adds parts, and Without leaves out some that the format has by default.
	With, Without []string
	// Models are those whose features are written. They default to the scenario's.
	Models []string
	// Station keeps only that station's links.
	Station string
	// Episode, Snapshot, Receiver and Sensor choose what a format of one episode or instant shows.
	Episode, Snapshot *int
	Receiver, Sensor  string
	// LidarNoise names a blob.Noise for points.
	LidarNoise string
	// Progress counts links.
	Progress schema.Progress
}

// Exported describes a finished export.
type Exported struct {
	Path  string   `json:"path"`
	Links int      `json:"links"`
	Notes []string `json:"notes"`
}

type exportFormat struct {
	write func(e *export, dir string) error
	// with and without list the parts that those options may name, and flags the other options that apply.
	with, without, flags []string
}

var (
	tableParts    = []string{"channel", "response", "rates", "features"}
	tableFlags    = []string{"station", "model", "lidar-noise"}
	exportFormats = map[string]exportFormat{
		"parquet":  {(*export).parquet, slices.Concat(tableParts, sensorParts("images")), nil, tableFlags},
		"npz":      {(*export).npz, slices.Concat(tableParts, sensorParts("")), nil, tableFlags},
		Raymobtime: {(*export).raymobtime, []string{"rays"}, []string{"lidar"}, []string{"station"}},
		VisionV2X:  {(*export).vision, nil, []string{"channels", "detections", "images"}, []string{"station"}},
		DeepSense:  {(*export).deepSense, nil, []string{"images", "lidar", "radar"}, []string{"station", "lidar-noise"}},
		"deepmimo": {(*export).deepMIMO, nil, nil, []string{"station", "episode"}},
		"sionna":   {(*export).sionna, nil, nil, []string{"episode", "snapshot"}},
		"insite":   {(*export).insite, nil, nil, []string{"episode", "snapshot"}},
		"pcd":      {nil, nil, nil, []string{"episode", "snapshot", "receiver", "sensor", "lidar-noise"}},
	}
)

// ExportFormats lists what Export writes.
func ExportFormats() []string { return slices.Sorted(maps.Keys(exportFormats)) }

// ExportParts lists the parts that a format can add, and those that it can leave out.
func ExportParts(format string) (with, without []string) {
	return exportFormats[format].with, exportFormats[format].without
}

func (f exportFormat) check(o ExportOptions) error {
	for _, list := range []struct {
		flag         string
		given, valid []string
	}{{"with", o.With, f.with}, {"without", o.Without, f.without}} {
		for _, part := range list.given {
			if len(list.valid) == 0 {
				return schema.BadInput("--%s does not apply to the format %s", list.flag, o.Format)
			}
			if !slices.Contains(list.valid, part) {
				return schema.BadInput("--%s %s does not apply to the format %s; %s",
					list.flag, part, o.Format, scenarios.Choices(part, list.valid))
			}
		}
	}
	given := map[string]bool{
		"station": o.Station != "", "model": len(o.Models) > 0, "episode": o.Episode != nil, "snapshot": o.Snapshot != nil,
		"receiver": o.Receiver != "", "sensor": o.Sensor != "", "lidar-noise": o.LidarNoise != "",
	}
	for _, flag := range slices.Sorted(maps.Keys(given)) {
		if given[flag] && !slices.Contains(f.flags, flag) {
			return schema.BadInput("--%s does not apply to the format %s", flag, o.Format)
		}
	}
	return nil
}

// export is one run of Export.
type export struct {
	ExportOptions
	*labelled.Corpus
	ctx    context.Context
	result Exported
	// stations are those whose links are written, and total counts those links.
	stations []dataset.Station
	total    int
	// runLength is how many links a worker takes at a time.
	runLength int
}

// Export writes a dataset, or one instant of it, in another format.
func Export(ctx context.Context, dir string, options ExportOptions) (_ *Exported, err error) {
	format, known := exportFormats[options.Format]
	if !known {
		return nil, schema.BadInput("cannot export %q; %s", options.Format, scenarios.Choices(options.Format, ExportFormats()))
	}
	if err := format.check(options); err != nil {
		return nil, err
	}
	e := &export{ExportOptions: options, ctx: ctx, runLength: 8, result: Exported{Path: options.Out}}
	e.Corpus, err = labelled.Open(dir, options.Labels)
	if err != nil {
		return nil, err
	}
	if whose := e.Dataset.GroupInWords(e.Dataset.Group()); whose != "" {
		e.note("This has only the links of %s; --labels chooses another group.", whose)
	}
	if e.Dataset.Source == VisionV2X || e.with("images") {
		e.runLength = 1 // a link may have several megabytes
	}
	e.stations = slices.DeleteFunc(slices.Clone(e.Dataset.Stations), func(s dataset.Station) bool {
		return s.Name != cmp.Or(e.Station, s.Name)
	})
	if e.Station != "" && len(e.stations) == 0 {
		return nil, schema.BadInput("there is no station %q; %s",
			e.Station, scenarios.Choices(e.Station, e.Scenario.StationNames()))
	}
	if format.write == nil {
		return &e.result, e.pcd()
	}
	return &e.result, publishFolder(options.Out, func(dir string) error { return format.write(e, dir) })
}

func (e *export) recipe() *dataset.Recipe { return &e.Corpus.Labels.Recipe }

func (e *export) with(part string) bool { return slices.Contains(e.With, part) }

func (e *export) without(part string) bool { return slices.Contains(e.Without, part) }

func (e *export) note(format string, args ...any) {
	e.result.Notes = append(e.result.Notes, fmt.Sprintf(format, args...))
}

// noteFirstPorts is for a format that has one gain for each path.
func (e *export) noteFirstPorts() {
	if e.portPairs() > 1 {
		e.note("Left out: the second ports of the dual-polarised antennas, for which this format has no room.")
	}
}

// available reports whether a format's part can be written, and notes why not.
func (e *export) available(part string, columns ...string) bool {
	if e.without(part) {
		return false
	}
	err := e.Dataset.Need("the part "+part, columns...)
	if err != nil {
		e.note("Left out: %v.", err)
	}
	return err == nil
}

// oneStation settles the station of a format that has room for one.
func (e *export) oneStation() (dataset.Station, error) {
	if len(e.stations) != 1 {
		return dataset.Station{}, schema.BadInput("the format %s has one station: choose it with --station from [%s]",
			e.Format, strings.Join(e.Scenario.StationNames(), ", "))
	}
	e.Station = e.stations[0].Name
	return e.stations[0], nil
}

func (e *export) chosen(key dataset.Key) bool {
	return key.Station == cmp.Or(e.Station, key.Station) && (e.Episode == nil || key.Episode == *e.Episode)
}

// eachShardsLabels visits the chosen links' labels, and counts them. Formats use it to learn their sizes beforehand.
func (e *export) eachShardsLabels(visit func([]dataset.Label), columns ...string) error {
	e.total = 0
	for _, shard := range e.Shards {
		labels, err := e.Corpus.Labels.Read(shard, append(columns, "split")...)
		err = cmp.Or(err, e.ctx.Err())
		if err != nil {
			return err
		}
		labels = slices.DeleteFunc(labels, func(l dataset.Label) bool { return !e.chosen(l.Key) })
		e.total += len(labels)
		visit(labels)
	}
	if e.total == 0 {
		return schema.BadInput("%s has no link to export", e.Dataset.Dir)
	}
	return nil
}

// numbered is a link with its place among the chosen ones.
type numbered struct {
	labelled.Link
	row int
}

// links streams the chosen links. A column that holds no data reads as zero.
func (e *export) links(columns ...string) iter.Seq2[numbered, error] {
	corpus := labelled.Corpus{Dataset: e.Dataset, Labels: e.Corpus.Labels, Scenario: e.Scenario}
	corpus.Shards = slices.DeleteFunc(slices.Clone(e.Shards), func(s dataset.Shard) bool {
		return e.Episode != nil && (*e.Episode < s.First || *e.Episode > s.Last)
	})
	return func(yield func(numbered, error) bool) {
		row := 0
		for link, err := range corpus.Links(e.ctx, labelled.AllSplits, columns...) {
			if err != nil || e.chosen(link.Key) {
				if !yield(numbered{link, row}, err) {
					return
				}
				row++
			}
		}
	}
}

// eachLink works on the chosen links in parallel, and writes the results in order.
func eachLink[R any](e *export, columns []string, newWorker func() func(numbered) (R, error),
	write func(numbered, R) error) error {
	const progressEvery = 64
	e.Progress.Report(0, e.total)
	return parallel.InOrder(e.ctx, e.links(columns...), workers(), e.runLength, newWorker,
		func(link numbered, result R) error {
			e.result.Links++
			if e.result.Links%progressEvery == 0 || e.result.Links == e.total {
				e.Progress.Report(e.result.Links, e.total)
			}
			return write(link, result)
		})
}
