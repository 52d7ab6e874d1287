package dataset

import (
	"fmt"
	"slices"
	"sort"
)

// Groups splits ascending row numbers into the runs that share a row group. It numbers the rows as they are stored, with any
// that a view hides.
func (r *Reader[T]) Groups(rows []int) (runs [][]int, err error) {
	for stored := int(r.table.NumRows()); len(rows) > 0; {
		if rows[0] < 0 || rows[0] >= stored {
			return nil, fmt.Errorf("%s has %d rows and no row %d", r.file.Name(), stored, rows[0])
		}
		count, _ := slices.BinarySearch(rows, r.ends[sort.SearchInts(r.ends, rows[0]+1)])
		runs, rows = append(runs, rows[:count]), rows[count:]
	}
	return runs, nil
}

// Pick reads one of the runs that Groups gives, at about the cost of one Row.
func (r *Reader[T]) Pick(run []int) ([]T, error) {
	group, first := sort.SearchInts(r.ends, run[0]+1), run[0]
	if group > 0 {
		first -= r.ends[group-1]
	}
	span, err := r.appendRows(nil, group, first, run[len(run)-1]-run[0]+1)
	if err != nil {
		return nil, err
	}
	picked := make([]T, len(run))
	for i, row := range run {
		picked[i] = span[row-run[0]]
	}
	return picked, nil
}
