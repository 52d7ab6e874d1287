package evaluate

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"beamloom/internal/learn/score"
)

// TableTops are the numbers of candidates that a table shows unless asked for others.
var TableTops = []int{1, 5, 10}

// Table lays scores out for reading, with a row for each subset and method. Give it Scores or PositionError.
func (r *Result) Table(scores []Score, tops []int) (header []string, rows [][]string) {
	tops = slices.Compact(slices.Sorted(slices.Values(tops)))
	header = []string{"subset", "model"}
	swept := len(scores) > 0 && scores[0].PositionErrorM > 0
	if swept {
		header = append(header, "position error")
	}
	header = append(header, "links")
	for _, metric := range slices.Compact([]string{r.Metric(), "accuracy"}) {
		for _, top := range tops {
			header = append(header, fmt.Sprintf("%s@%d", metric, top))
		}
	}
	for _, subset := range subsets {
		for _, first := range scores {
			if first.Subset != subset || first.Top != tops[0] || r.method(first.Model).AblationOf != "" {
				continue
			}
			row := []string{subset, r.method(first.Model).Title()}
			if swept {
				row = append(row, fmt.Sprintf("%g m", first.PositionErrorM))
			}
			rows = append(rows, slices.Concat(row, []string{strconv.Itoa(first.Links)}, r.cells(first, tops)))
		}
	}
	return header, rows
}

func (r *Result) cells(row Score, tops []int) []string {
	cells := slices.Repeat([]string{"-"}, 2*len(tops))
	for i, top := range tops {
		if s, found := r.Find(row.Model, row.Subset, top, row.PositionErrorM); found {
			cells[i], cells[len(tops)+i] = WithInterval(s.ATRR, s.ATRRInterval), fmt.Sprintf("%.3f", s.Accuracy)
		}
	}
	if !r.HasRates {
		return cells[:len(tops)]
	}
	return cells
}

// WithInterval words a ratio and its interval, if it has one.
func WithInterval(value float64, interval *[2]float64) string {
	if interval == nil {
		return fmt.Sprintf("%.3f", value)
	}
	return fmt.Sprintf("%.3f [%.2f, %.2f]", value, interval[0], interval[1])
}

// Caption says what a table's numbers are.
func (r *Result) Caption() string {
	split, metric := r.Split, "ATRR@B is the rate of the best of B candidate pairs over the best rate."
	if r.On != "" {
		split += ", of " + r.On
	}
	if !r.HasRates {
		metric = "Accuracy@B is the share of links whose best pair is among B candidates."
	}
	if slices.ContainsFunc(r.Scores, func(s Score) bool { return s.ATRRInterval != nil }) {
		metric += " Brackets are 95% intervals over episodes."
	}
	few := slices.DeleteFunc(slices.Clone(subsets[:]), func(subset string) bool {
		return !slices.ContainsFunc(r.Scores, func(s Score) bool { return s.Subset == subset && s.FewEvents })
	})
	if len(few) > 0 {
		metric += fmt.Sprintf(" These subsets have fewer than %d links, and say little: %s.", score.FewestEvents, strings.Join(few, ", "))
	}
	if r.HorizonS > 0 {
		split += ", " + r.When()
	}
	return fmt.Sprintf("Split: %s. Episodes: %d. %s", split, r.Episodes, metric)
}
