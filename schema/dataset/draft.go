package dataset

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"beamloom/schema"
	"beamloom/schema/durable"
)

// finderFile is what macOS leaves in any folder that was looked at.
const finderFile = ".DS_Store"

// LabelDraft is a label set being written in a hidden folder.
type LabelDraft struct {
	dataset *Dataset
	set     LabelSet
	final   string
}

// CheckLabelSetName refuses a name that no label set can have, or whose folder holds somebody else's files.
func (d *Dataset) CheckLabelSetName(name string) error {
	dir, err := d.labelSetDir(name)
	if err != nil {
		return err
	}
	// On Windows and macOS such names are one folder, so the second would replace the first.
	others, _ := d.LabelSetNames()
	for _, other := range others {
		if other != name && strings.EqualFold(other, name) {
			return schema.BadInput("the names %q and %q differ only in case: use that one or another", name, other)
		}
	}
	entries, err := readFolder(dir)
	for _, e := range entries {
		if e.Name() != labelSetFile && e.Name() != finderFile && !shardName.MatchString(e.Name()) {
			return schema.BadInput("%s holds %q, which is no part of a label set: move it away", dir, e.Name())
		}
	}
	return err
}

// DraftLabels begins a label set, which takes the place of any other of that name on Commit.
func (d *Dataset) DraftLabels(name string, recipe Recipe) (*LabelDraft, error) {
	if err := cmp.Or(d.checkWritable(), d.CheckLabelSetName(name)); err != nil {
		return nil, err
	}
	final := filepath.Join(d.Dir, labelsName, name)
	fingerprint, err := recipe.fingerprint()
	if err != nil {
		return nil, err
	}
	set := LabelSet{Name: name, Fingerprint: fingerprint, Recipe: recipe, dir: durable.TemporaryPath(final), partial: len(d.Groups) > 0}
	return &LabelDraft{d, set, final}, os.MkdirAll(set.dir, 0o777)
}

// Write stores the labels of one shard. Different shards may be written at once.
func (d *LabelDraft) Write(shard Shard, labels []Label) (err error) {
	if d.set.partial {
		labels, err = d.dataset.withBlanks(shard, d.set.Group, labels)
		if err != nil {
			return err
		}
	}
	w, err := newWriter(filepath.Join(d.set.dir, shard.Name()), d.set.Fingerprint, shard, labelFields(),
		func(l *Label) Key { return l.Key })
	if err != nil {
		return err
	}
	defer w.Abort()
	for i := range labels {
		if err := w.Write(&labels[i]); err != nil {
			return err
		}
	}
	return w.Commit()
}

// Commit swaps the set in whole. Readers see the old set, none for an instant, or the new one, and never a mixture.
// An intact set with the same fingerprint stays where it is.
func (d *LabelDraft) Commit(figures json.RawMessage) (*LabelSet, error) {
	defer d.Abort()
	d.set.Figures = figures
	shards, err := d.dataset.Shards()
	if err != nil {
		return nil, err
	}
	// A rival run may be swapping in the same set.
	for range 3 {
		if set, absent := d.dataset.OpenLabelSet(d.set.Name); absent == nil && set.Fingerprint == d.set.Fingerprint &&
			bytes.Equal(set.Figures, figures) && set.Intact(shards) {
			return set, nil
		}
		err = d.swap(shards)
		if err == nil {
			set := d.set
			set.dir = d.final
			return &set, nil
		}
	}
	return nil, fmt.Errorf("swapping in the label set %q: %w", d.set.Name, err)
}

func (d *LabelDraft) swap(shards []Shard) error {
	written, err := d.set.Shards()
	if err != nil || !slices.Equal(written, shards) {
		return errors.Join(err, errors.New("its shards are not those of the samples; is another run at work here?"))
	}
	// This cannot bring back a folder that a rival has cleared away, so the file marks a whole draft.
	file, err := durable.Open(filepath.Join(d.set.dir, labelSetFile))
	if err != nil {
		return err
	}
	defer file.Discard()
	if err := d.dataset.writeLabelSet(file, d.set); err != nil {
		return err
	}
	if err := file.Publish(); err != nil {
		return err
	}
	old := durable.TemporaryPath(d.final)
	if err := os.Rename(d.final, old); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.Rename(d.set.dir, d.final); err != nil {
		_ = os.Rename(old, d.final)
		return err
	}
	durable.SyncFolder(filepath.Dir(d.final))
	return os.RemoveAll(old)
}

// Abort drops the draft. After Commit it does nothing, so it can be deferred.
func (d *LabelDraft) Abort() { os.RemoveAll(d.set.dir) }

// RecoverLabelSets puts back any label set whose run was killed in the middle of its swap.
func (d *Dataset) RecoverLabelSets() error {
	return durable.EachDraft(filepath.Join(d.Dir, labelsName), func(temporary, path string) {
		if durable.Exists(filepath.Join(temporary, labelSetFile)) && !durable.Exists(path) {
			_ = os.Rename(temporary, path) // a rival may be first
		}
	})
}
