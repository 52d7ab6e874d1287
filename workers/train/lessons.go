package train

import (
	"slices"

	"beamloom/internal/beams"
	"beamloom/internal/learn"
	"beamloom/schema/dataset"
)

// lesson is one network to fit, with the links that it learns from.
type lesson struct {
	fit *learn.Fit
	learn.Examples
}

// lessons gives a station one network, or one for each state of the line of sight that its training links have.
func (s *station) lessons(about learn.Description) []lesson {
	switch {
	case about.DetectsLOS:
		return s.lessonOf([]int{learn.Blocked, learn.Clear}, func(row int) int {
			if s.los[row] {
				return learn.Clear
			}
			return learn.Blocked
		})
	case about.PredictsBCT:
		return s.lessonOf(learn.BCTGroups, func(row int) int {
			if s.tracks.back(row, learn.BCTFrames-1) == none {
				return none
			}
			return BCTGroup(s.bct[row])
		})
	case !about.ByState:
		return []lesson{{&learn.Fit{Site: s.site}, s.Examples}}
	}
	var lessons []lesson
	for _, los := range []bool{true, false} {
		other := func(example learn.Example) bool { return s.los[example.Row] != los }
		examples := s.Examples
		examples.Train = slices.DeleteFunc(slices.Clone(s.Train), other)
		examples.Validation = slices.DeleteFunc(slices.Clone(s.Validation), other)
		if len(examples.Train) > 0 {
			lessons = append(lessons, lesson{&learn.Fit{Site: s.site, LOS: &los}, examples})
		}
	}
	if len(lessons) == 1 {
		lessons[0].fit.LOS = nil // it must serve the other state too
	}
	return lessons
}

// BCTGroup is the one of learn.BCTGroups that a beam coherence time falls in.
func BCTGroup(snapshots int) int { return min(snapshots, slices.Max(learn.BCTGroups)) }

// lessonOf has other classes than beam pairs, and leaves out the rows whose class is none. The right class earns 1,
// so that a ratio of rates is an accuracy.
func (s *station) lessonOf(classes []int, classOf func(row int) int) []lesson {
	relabel := func(examples []learn.Example) (relabelled []learn.Example) {
		for _, example := range examples {
			if class := classOf(example.Row); class != none {
				relabelled = append(relabelled, learn.Example{Row: example.Row, BestPair: class, BestRate: 1})
			}
		}
		return relabelled
	}
	l := lesson{&learn.Fit{Site: s.site}, learn.Examples{Train: relabel(s.Train), Validation: relabel(s.Validation)}}
	if len(l.Train) == 0 {
		return nil
	}
	l.fit.Site.Pairs = classes
	l.Rates = rowReader(func(row int, values []float32) error {
		clear(values)
		values[slices.Index(classes, classOf(row))] = 1
		return nil
	})
	l.Features = rowReader(func(row int, values []float32) error {
		for frame := range s.feature.Earlier + 1 {
			part := values[frame*s.feature.Size:][:s.feature.Size]
			if err := s.Features.Read(s.tracks.back(row, s.feature.Earlier-frame), part); err != nil {
				return err
			}
		}
		return nil
	})
	return []lesson{l}
}

type rowReader func(row int, values []float32) error

// Read implements learn.Rows.
func (r rowReader) Read(row int, values []float32) error { return r(row, values) }

const none = -1

// Tracks groups links of whole episodes as beams.Tracks does.
func Tracks(links []Link) [][]int { return tracksOf(keysOf(links)) }

func keysOf(links []Link) []dataset.Key {
	keys := make([]dataset.Key, len(links))
	for i, link := range links {
		keys[i] = link.Key
	}
	return keys
}

func tracksOf(keys []dataset.Key) [][]int {
	labels := make([]dataset.Label, len(keys))
	for row, key := range keys {
		labels[row].Key = key
	}
	return beams.Tracks(labels)
}

// history links each row to that of the same link one snapshot earlier.
type history []int

func historyOf(keys []dataset.Key) history {
	h := slices.Repeat(history{none}, len(keys))
	for _, track := range tracksOf(keys) {
		for i, row := range track[1:] {
			h[row] = track[i]
		}
	}
	return h
}

// back returns the row of so many snapshots earlier, or none.
func (h history) back(row, snapshots int) int {
	for ; snapshots > 0 && row != none; snapshots-- {
		row = h[row]
	}
	return row
}
