package replay

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"beamloom/internal/formats/table"
	"beamloom/schema"
)

var poseColumns = []string{
	"episode", "snapshot", "id", "type", "x", "y", "yaw_deg", "length", "width", "height", "receiver",
}

// The bounds are wide, and catch a file in centimetres or with its columns mixed up.
const (
	smallestSizeM, largestSizeM = 0.05, 100
	farthestM                   = 1e8
)

// pose is one row of the file.
type pose struct {
	schema.Vehicle
	line int
}

// readPoses returns the file's episodes in the order of their numbers. Rows may come in any order.
func readPoses(path string, intervalS float64) ([][]schema.Snapshot, error) {
	rows, err := table.Open(path, poseColumns...)
	if err != nil {
		return nil, err
	}
	poses := map[int]map[int][]pose{} // by episode and snapshot
	for rows.Next() {
		episode, snapshot := rows.Int("episode"), rows.Int("snapshot")
		vehicle, err := readVehicle(rows)
		if err != nil {
			return nil, err
		}
		if poses[episode] == nil {
			poses[episode] = map[int][]pose{}
		}
		if poses[episode][snapshot] == nil {
			poses[episode][snapshot] = make([]pose, 0, len(poses[episode][snapshot-1]))
		}
		poses[episode][snapshot] = append(poses[episode][snapshot], pose{vehicle, rows.Line()})
	}
	if err := rows.Err(); err != nil {
		return nil, err
	}
	if len(poses) == 0 {
		return nil, schema.BadInput("%s has a header but no poses", path)
	}
	var episodes [][]schema.Snapshot
	for _, number := range slices.Sorted(maps.Keys(poses)) {
		snapshots, err := assemble(path, number, poses[number], intervalS)
		if err != nil {
			return nil, err
		}
		episodes = append(episodes, snapshots)
		delete(poses, number)
	}
	return episodes, nil
}

func readVehicle(rows *table.Reader) (schema.Vehicle, error) {
	vehicle := schema.Vehicle{
		ID: rows.Text("id"), Type: rows.Text("type"),
		CenterM:  schema.V(rows.Float("x"), rows.Float("y"), 0),
		YawRad:   schema.Radians(math.Remainder(rows.Float("yaw_deg"), 360)),
		SizeM:    schema.V(rows.Float("length"), rows.Float("width"), rows.Float("height")),
		Receiver: rows.Bool("receiver"),
	}
	if err := rows.Err(); err != nil {
		return vehicle, err
	}
	if size := vehicle.SizeM; min(size.X, size.Y, size.Z) < smallestSizeM || max(size.X, size.Y, size.Z) > largestSizeM {
		return vehicle, rows.Errorf("length, width and height are %g, %g and %g, but each must be from %g to %d metres",
			size.X, size.Y, size.Z, smallestSizeM, largestSizeM)
	}
	if vehicle.CenterM.Length() > farthestM {
		return vehicle, rows.Errorf("x, y is more than %g metres from the origin", farthestM)
	}
	return vehicle, nil
}

func assemble(path string, episode int, poses map[int][]pose, intervalS float64) ([]schema.Snapshot, error) {
	numbers := slices.Sorted(maps.Keys(poses))
	snapshots := make([]schema.Snapshot, len(numbers))
	hasReceiver := false
	spellings, checked := map[string]pose{}, map[string]bool{}
	for index, number := range numbers {
		rows := poses[number]
		if index > 0 && number != numbers[index-1]+1 {
			return nil, schema.BadInput("%s:%d: episode %d goes from snapshot %d to %d; snapshots are one interval "+
				"apart, so none may be missing", path, rows[0].line, episode, numbers[index-1], number)
		}
		slices.SortStableFunc(rows, func(a, b pose) int { return cmp.Compare(a.ID, b.ID) })
		snapshots[index] = schema.Snapshot{TimeS: float64(index) * intervalS, Vehicles: make([]schema.Vehicle, len(rows))}
		for i, row := range rows {
			if i > 0 && row.ID == rows[i-1].ID {
				return nil, schema.BadInput("%s:%d: the vehicle %.40q is in snapshot %d of episode %d already, on line %d",
					path, row.line, row.ID, number, episode, rows[i-1].line)
			}
			if !checked[row.ID] {
				plain := plainID(row.ID)
				if earlier, seen := spellings[plain]; seen {
					return nil, schema.BadInput("%s:%d: the id %.40q looks like %.40q on line %d; spell one vehicle's id "+
						"in one way, or give two vehicles ids that differ more", path, row.line, row.ID, earlier.ID, earlier.line)
				}
				spellings[plain], checked[row.ID] = row, true
			}
			snapshots[index].Vehicles[i] = row.Vehicle
			hasReceiver = hasReceiver || row.Receiver
		}
	}
	if !hasReceiver {
		return nil, schema.BadInput("%s: episode %d has no row whose receiver is 1", path, episode)
	}
	return snapshots, nil
}

// plainID is the same for ids that differ by a slip of typing, which would otherwise split a track in two.
func plainID(id string) string { return strings.ToLower(strings.TrimSuffix(norm.NFKC.String(id), ".")) }
