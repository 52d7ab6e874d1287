package dataset

import "errors"

// A stored label set has the rows of the samples, so that any reader can join them by position. Those of another group's
// links are blank, and our readers hide them.

// WithBlanks returns the set with its rows as they are stored.
func (s LabelSet) WithBlanks() *LabelSet {
	s.partial = false
	return &s
}

// withBlanks puts a row for each link of another group between a group's labels.
func (d *Dataset) withBlanks(shard Shard, group string, labels []Label) ([]Label, error) {
	samples, err := d.ReadSamples(shard, GroupColumn)
	if err != nil {
		return nil, err
	}
	all := make([]Label, len(samples))
	for i, sample := range samples {
		switch {
		case sample.Group != group:
			all[i] = Label{Key: sample.Key, Split: OtherGroup}
		case len(labels) == 0 || labels[0].Key != sample.Key:
			return nil, errors.New("the labels are not those of the group's links")
		default:
			all[i], labels = labels[0], labels[1:]
		}
	}
	return all, nil
}

// showOnly hides the rows that keep refuses, going by one column. It closes a reader that fails.
func (r *Reader[T]) showOnly(column string, keep func(*T) bool) (*Reader[T], error) {
	scout := &Reader[T]{file: r.file, table: r.table, codec: r.codec, ends: r.ends}
	if err := scout.project([]string{column}); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	r.shown = []int{}
	number := 0
	for row, err := range scout.All() {
		if err != nil {
			return nil, errors.Join(err, r.Close())
		}
		if keep(&row) {
			r.shown = append(r.shown, number)
		}
		number++
	}
	return r, nil
}
