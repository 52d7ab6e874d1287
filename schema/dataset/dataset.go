package dataset

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"beamloom/schema"
	"beamloom/schema/durable"
)

const (
	manifestName = "manifest.json"
	samplesName  = "samples"
	labelsName   = "labels"
)

// ErrNoDataset is in the error that Open returns for a folder without a manifest.
var ErrNoDataset = errors.New("no dataset")

// Dataset is an open dataset folder, whole or not.
type Dataset struct {
	Dir string
	Manifest

	// parsedSets has label sets by the text of their file, since a codebook's weights are slow to parse and to check.
	parsedSets sync.Map
}

// Open reads the folder's manifest.
func Open(dir string) (*Dataset, error) {
	path := filepath.Join(dir, manifestName)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, schema.BadInput("%w in %s: it has no %s", ErrNoDataset, dir, manifestName)
	}
	if err != nil {
		return nil, schema.BadInput("cannot open the dataset: %w", err)
	}
	manifest, err := decodeManifest(path, data)
	if err != nil {
		return nil, err
	}
	d := &Dataset{Dir: dir, Manifest: manifest}
	if d.Checksum == "" && d.Source == "" {
		if err := d.checkUnsealed(); err != nil {
			return nil, schema.BadInput("%w; restore both from a copy", damaged(path, err))
		}
	}
	return d, nil
}

// Create begins a dataset in a new or empty folder, or joins the one that is there if it has the same identity and
// shard size. A dataset that it joins keeps its own manifest: Update changes the number of episodes.
func Create(dir string, manifest Manifest) (*Dataset, error) {
	manifest.Format, manifest.Layout = Format, Layout
	data, err := manifest.encode()
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, schema.BadInput("cannot make the dataset's folder: %w", err)
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	// The manifest is written before anything else, so files without one are somebody else's.
	foreign := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return !strings.HasPrefix(e.Name(), ".") })
	if foreign < 0 {
		if err := durable.WriteOnce(filepath.Join(dir, manifestName), data); err != nil {
			return nil, err
		}
	}
	d, err := Open(dir)
	if foreign >= 0 && errors.Is(err, ErrNoDataset) {
		return nil, schema.BadInput("%s holds %q and is not a dataset: choose a new or empty folder",
			dir, entries[foreign].Name())
	}
	if err != nil {
		return nil, err
	}
	if d.Identity != manifest.Identity || d.ShardEpisodes != manifest.ShardEpisodes {
		return nil, schema.BadInput("%s holds a dataset of a different scenario: choose another folder", dir)
	}
	return d, nil
}

// Update changes the manifest and stores it. The number of episodes never falls below those already written.
func (d *Dataset) Update(change func(*Manifest)) error {
	if d.band != "" || d.narrowed {
		return errors.New("the view of a band or a group has no manifest of its own to store")
	}
	shards, err := d.Shards()
	if err != nil {
		return err
	}
	before := d.Episodes
	change(&d.Manifest)
	if len(shards) > 0 {
		d.Episodes = max(d.Episodes, shards[len(shards)-1].Last+1)
	}
	if d.Episodes != before {
		d.Manifest.Shards, d.LabelSets = nil, nil
	}
	data, err := d.encode()
	if err != nil {
		return err
	}
	return d.WriteFile(manifestName, data)
}

// Finish lists the shards and label sets in the manifest and removes the shards that others supersede. It
// fails unless every episode is there.
func (d *Dataset) Finish() error {
	// Another run may have asked for more episodes since this one began.
	latest, err := Open(d.Dir)
	if err != nil {
		return err
	}
	d.Manifest = latest.Manifest
	shards, err := d.Whole()
	if err != nil {
		return err
	}
	summaries := make([]ShardSummary, len(shards))
	for i, shard := range shards {
		summaries[i], err = d.Summarize(shard)
		if err != nil {
			return err
		}
	}
	names, err := d.LabelSetNames()
	if err != nil {
		return err
	}
	fingerprints := map[string]string{}
	for _, name := range names {
		if set, err := d.OpenLabelSet(name); err == nil && set.Samples == digest(summaries) {
			fingerprints[name] = set.Fingerprint
		}
	}
	if err := d.Update(func(m *Manifest) { m.Shards, m.LabelSets = summaries, fingerprints }); err != nil {
		return err
	}
	return d.removeSuperseded()
}

// RemoveLeftovers clears the temporaries of what is in place already, which no run can still need.
func (d *Dataset) RemoveLeftovers() (err error) {
	folders := map[string]bool{".": true, labelsName: true, samplesName: true}
	for name := range d.Files {
		folders[filepath.Dir(filepath.FromSlash(name))] = true
	}
	for folder := range folders {
		err = errors.Join(err, durable.EachDraft(filepath.Join(d.Dir, folder), func(temporary, path string) {
			shard, isShard := parseShardName(filepath.Base(path))
			if durable.Exists(path) || isShard && shard.Last < d.Episodes {
				durable.RemoveDraft(temporary, path)
			}
		}))
	}
	return err
}

// WriteFile puts a file into the dataset in one step, replacing an older one. The name uses slashes.
func (d *Dataset) WriteFile(name string, data []byte) error {
	if err := durable.Write(d.Path(name), data); err != nil {
		return fmt.Errorf("writing %s: %w", name, err)
	}
	return nil
}

// readFolder takes a folder that is not there yet for an empty one.
func readFolder(dir string) ([]fs.DirEntry, error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return entries, err
}
