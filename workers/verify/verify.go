// Package verify checks a dataset: that every shard is there and unchanged, that each row's parts are of one
// instant, and that the labels belong to the samples. It changes nothing.
package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"beamloom/scenarios"
	"beamloom/schema"
	"beamloom/schema/dataset"
	"beamloom/schema/durable"
)

// Options says how to verify.
type Options struct {
	// Workers is the number of shards checked at once. Zero means one for each CPU.
	Workers int
	// Progress counts shards.
	Progress schema.Progress
}

// Fault is one thing wrong with a dataset. File is relative to the dataset's folder.
type Fault struct {
	File    string `json:"file"`
	Problem string `json:"problem"`
	Remedy  string `json:"remedy"`
}

// Report is what was checked and what was found. The dataset is sound if there are no faults.
type Report struct {
	Episodes  int      `json:"episodes"`
	Shards    int      `json:"shards"`
	Links     int      `json:"links"`
	LabelSets []string `json:"label_sets"`
	Faults    []Fault  `json:"faults"`
}

const (
	regenerate = "run generate again"
	manifest   = "manifest.json"
)

type checker struct {
	data     *dataset.Dataset
	scenario *scenarios.Scenario             // nil for an import, whose geometry is its source's affair
	listed   map[string]dataset.ShardSummary // by the manifest
	sets     []*dataset.LabelSet
	faults   []Fault
}

func (c *checker) fault(file, remedy, format string, args ...any) {
	c.faults = append(c.faults, Fault{file, fmt.Sprintf(format, args...), remedy})
}

// Run reads the whole dataset. Its error says that it could not be checked, and the report's faults what is wrong.
func Run(ctx context.Context, dir string, options Options) (*Report, error) {
	data, err := dataset.Open(dir)
	if errors.Is(err, dataset.ErrDamaged) {
		return &Report{LabelSets: []string{}, Faults: []Fault{{manifest, cause(err), dataset.ManifestRemedy}}}, nil
	}
	if err != nil {
		return nil, err
	}
	shards, err := data.Shards()
	if err != nil {
		return nil, err
	}
	c := &checker{data: data, listed: map[string]dataset.ShardSummary{}, faults: []Fault{}}
	if data.Source == "" {
		c.scenario, err = scenarios.FromResolved(data.Scenario, nil, nil)
		if err != nil {
			return nil, err
		}
	}
	for _, summary := range data.Manifest.Shards {
		c.listed[summary.Name] = summary
	}
	c.checkFiles()
	whole, err := c.checkCompleteness(shards)
	if err != nil {
		return nil, err
	}
	report := &Report{Episodes: data.Episodes, Shards: len(shards), LabelSets: []string{}}
	if err := errors.Join(c.checkStrays("samples", shards), c.openLabelSets(shards, whole)); err != nil {
		return nil, err
	}
	options.Workers = cmp.Or(options.Workers, runtime.GOMAXPROCS(0))
	report.Links, err = c.checkShards(ctx, shards, options)
	if err != nil {
		return nil, err
	}
	if len(c.faults) == 0 { // so every shard can be read
		if err := c.checkDuplicates(ctx, shards); err != nil {
			return nil, err
		}
	}
	for _, set := range c.sets {
		report.LabelSets = append(report.LabelSets, set.Name)
	}
	report.Faults = c.faults
	return report, nil
}

// checkFiles checks the scene and the copies of the scenario's files.
func (c *checker) checkFiles() {
	damages := c.data.CheckFiles(dataset.InputsFolder)
	switch {
	case c.data.Source != "":
	case !durable.Exists(c.data.Path(dataset.SceneFolder)):
		c.fault(dataset.SceneFolder, regenerate, "missing")
	case c.data.Files[dataset.SceneXML] == "":
		c.fault(dataset.SceneXML, regenerate, "missing, or a mesh that it names is")
	default:
		damages = append(damages, c.data.CheckFiles(dataset.SceneFolder)...)
	}
	for _, damage := range damages {
		name, _ := filepath.Rel(c.data.Dir, damage.Path)
		c.fault(filepath.ToSlash(name), regenerate, "%s", cause(damage))
	}
}

func (c *checker) checkCompleteness(shards []dataset.Shard) (whole bool, err error) {
	missing, err := c.data.Missing()
	for first := 0; first < len(missing); {
		last := first // of a run of missing shards, which is one fault
		for last+1 < len(missing) && missing[last+1].First == missing[last].Last+1 {
			last++
		}
		c.fault(samplesFile(missing[first]), regenerate, "missing: episodes %d to %d",
			missing[first].First, missing[last].Last)
		first = last + 1
	}
	if len(missing) == 0 && len(c.listed) != len(shards) {
		c.fault(manifest, regenerate, "it lists %d shards of %d, so the run did not finish", len(c.listed), len(shards))
	}
	return len(missing) == 0, err
}

func samplesFile(shard dataset.Shard) string { return path.Join("samples", shard.Name()) }

// checkStrays finds what a Parquet reader that is given the folder would trip over or read twice.
func (c *checker) checkStrays(folder string, shards []dataset.Shard) error {
	entries, err := os.ReadDir(filepath.Join(c.data.Dir, folder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	expected := map[string]bool{}
	for _, shard := range shards {
		expected[shard.Name()] = true
	}
	for _, e := range entries {
		if !expected[e.Name()] && !strings.ContainsAny(e.Name()[:1], "._") {
			c.fault(path.Join(folder, e.Name()), "move it away", "not one of the table's shards, yet readers would load it")
		}
	}
	return err
}

// openLabelSets keeps the sets whose rows are worth checking. While shards are missing, every set is out of date.
func (c *checker) openLabelSets(shards []dataset.Shard, whole bool) error {
	names, err := c.data.LabelSetNames()
	if err != nil || !whole {
		return err
	}
	names = slices.AppendSeq(names, maps.Keys(c.data.LabelSets))
	if c.data.Source == "" {
		names = append(append(names, dataset.DefaultLabels), c.data.Groups...)
	}
	slices.Sort(names)
	digest, unreadable := c.data.SamplesDigest() // if it fails, the check of that shard says why
	for _, name := range slices.Compact(names) {
		folder, remake := path.Join("labels", name), regenerate
		if name != dataset.DefaultLabels && !slices.Contains(c.data.Groups, name) {
			remake = "make it again with label --name " + name
		}
		switch set, problem := c.data.OpenLabelSet(name); {
		case errors.Is(problem, dataset.ErrNoLabelSet):
			c.fault(folder, remake, "missing, or not a label set")
		case problem != nil:
			c.fault(path.Join(folder, "_set.json"), remake, "%s", cause(problem))
		case unreadable == nil && set.Samples != digest:
			c.fault(folder, regenerate, "made from other samples than are here now")
		default:
			if c.data.LabelSets[name] != set.Fingerprint && len(c.listed) > 0 {
				c.fault(manifest, regenerate, "it does not list the label set %q as it is now", name)
			}
			c.sets = append(c.sets, set)
			err = errors.Join(err, c.checkStrays(folder, shards))
		}
	}
	return err
}

// cause is an error's text without the path, which a fault gives already.
func cause(err error) string {
	if damage, ok := errors.AsType[*dataset.DamageError](err); ok {
		return fmt.Sprint("damaged: ", damage.Cause)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return "missing"
	}
	return err.Error()
}

func (c *checker) checkShards(ctx context.Context, shards []dataset.Shard, options Options) (int, error) {
	var done, links atomic.Int64
	faults := make([][]Fault, len(shards))
	var group errgroup.Group
	group.SetLimit(options.Workers)
	options.Progress.Report(0, len(shards))
	for i := 0; i < len(shards) && ctx.Err() == nil; i++ {
		group.Go(func() error {
			own := *c
			own.faults = nil
			links.Add(int64(own.checkShard(shards[i])))
			faults[i] = own.faults
			options.Progress.Report(int(done.Add(1)), len(shards))
			return nil
		})
	}
	err := cmp.Or(group.Wait(), ctx.Err())
	c.faults = append(c.faults, slices.Concat(faults...)...)
	return int(links.Load()), err
}

// checkShard checks one range of episodes in the samples and in each label set, and returns its number of links.
func (c *checker) checkShard(shard dataset.Shard) int {
	file := samplesFile(shard)
	if err := c.data.Check(shard); errors.Is(err, dataset.ErrNotUnderstood) {
		c.fault(file, "then "+regenerate, "%s", strings.TrimPrefix(err.Error(), c.data.SamplesPath(shard)+" "))
		return 0
	} else if err != nil {
		c.fault(file, regenerate, "%s", cause(err))
		return 0
	}
	listed, isListed := c.listed[shard.Name()]
	if summary, err := c.data.Summarize(shard); isListed && (err != nil || summary != listed) {
		c.fault(file, regenerate, "sound, but not the shard that the manifest lists")
	}
	keys, err := c.checkPairing(shard)
	if err != nil {
		c.fault(file, "delete it and "+regenerate, "%s", cause(err))
		return 0
	}
	for _, set := range c.sets {
		if err := checkLabels(set, shard, keys); err != nil {
			c.fault(path.Join("labels", set.Name, shard.Name()), regenerate, "%s", cause(err))
		}
	}
	return len(keys)
}

func checkLabels(set *dataset.LabelSet, shard dataset.Shard, keys []groupedKey) error {
	if err := set.Check(shard); err != nil {
		return err
	}
	labels, err := set.WithBlanks().Read(shard, "split")
	if err == nil && !slices.EqualFunc(labels, keys, func(l dataset.Label, key groupedKey) bool {
		return l.Key == key.Key && (l.Split == dataset.OtherGroup) == (key.group != set.Group)
	}) {
		return errors.New("its rows are not those of the samples")
	}
	return err
}
