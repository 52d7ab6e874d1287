// Package source is what the scene readers have in common: finding and reading a scene's files within limits, and
// gathering every fault so that the user sees them all in one error.
package source

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"beamloom/internal/scene/polygon"
	"beamloom/schema"
)

// Import is one reading of one scene. It is safe for concurrent use.
type Import struct {
	// Folder, if it is set, is the only one whose files may be read. Links in it are followed.
	Folder string
	ignore []string

	mutex     sync.Mutex
	files     []string
	problems  []string
	advice    string // follows the problems, once
	ignored   []string
	triangles int
}

// NewImport starts a reading. The ignore list names what the user agrees to leave out.
func NewImport(ignore []string) *Import { return &Import{ignore: ignore} }

// Read returns a file's bytes and notes it as a part of the scene.
func (i *Import) Read(path string) ([]byte, error) {
	if name, err := filepath.Rel(i.Folder, path); i.Folder != "" && (err != nil || !filepath.IsLocal(name)) {
		return nil, fmt.Errorf("%s lies outside %s", path, i.Folder)
	}
	data, err := ReadFile(path)
	if err == nil {
		i.mutex.Lock()
		defer i.mutex.Unlock()
		i.files = append(i.files, filepath.Clean(path))
	}
	return data, err
}

// ReadNamed reads the file that another file in dir names, and returns the path where it was found.
func (i *Import) ReadNamed(dir, name string) (path string, data []byte, err error) {
	path = Join(dir, name)
	if data, err = i.Read(path); !errors.Is(err, fs.ErrNotExist) {
		return path, data, err
	}
	if path, err = Find(dir, name); err != nil {
		return "", nil, err
	}
	data, err = i.Read(path)
	return path, data, err
}

// Files lists what has been read, sorted, each file once.
func (i *Import) Files() []string {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	return slices.Compact(slices.Sorted(slices.Values(i.files)))
}

// Problem records a fault, and lets the reading go on to find the others.
func (i *Import) Problem(format string, args ...any) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	i.problems = append(i.problems, fmt.Sprintf(format, args...))
}

func (i *Import) advise(advice string) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	i.advice = "\n" + advice
}

// Ignores reports whether the user listed name, and if so records it as left out.
func (i *Import) Ignores(name string) bool {
	if !slices.ContainsFunc(i.ignore, func(entry string) bool { return strings.EqualFold(entry, name) }) {
		return false
	}
	i.mutex.Lock()
	defer i.mutex.Unlock()
	i.ignored = append(i.ignored, name)
	return true
}

// Unmodelled refuses something that would change the answer, unless the user listed its name.
func (i *Import) Unmodelled(name, format string, args ...any) {
	if !i.Ignores(name) {
		i.Problem("%s is not modelled; to go on without it, list %q under scene.ignore or --ignore",
			fmt.Sprintf(format, args...), name)
	}
}

// BrokenFaces is the ignore list's name for faces that cannot be cut into triangles.
const BrokenFaces = "broken-faces"

// Tolerate returns a mesh reader's error, unless it is for faces that cross themselves and the user lets those go.
func (i *Import) Tolerate(err error) error {
	if !errors.Is(err, polygon.ErrCrossing) {
		return err
	}
	if i.Ignores(BrokenFaces) {
		return nil
	}
	return fmt.Errorf("%w; to go on without such faces, list %q under scene.ignore or --ignore", err, BrokenFaces)
}

// Count adds to the scene's triangles, and fails once they pass the limit.
func (i *Import) Count(triangles int) error {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	if i.triangles += triangles; i.triangles > MaxTriangles {
		return ErrTooManyTriangles
	}
	return nil
}

// Finish checks the scene and records in it what was left out. It returns one error with every fault found.
func (i *Import) Finish(path string, scene *schema.Scene) error {
	scene.Meshes = slices.DeleteFunc(scene.Meshes, func(mesh schema.Mesh) bool { return len(mesh.Triangles) == 0 })
	for _, mesh := range scene.Meshes {
		if at := slices.IndexFunc(mesh.VerticesM, func(v schema.Vec3) bool { return !InRange(v) }); at >= 0 {
			i.Problem("mesh %q has a vertex at %v, but coordinates must be numbers within ±%g m",
				mesh.Name, mesh.VerticesM[at], MaxCoordinateM)
		}
	}
	for _, s := range scene.Streets {
		if s.ForwardLanes < 1 || s.BackwardLanes < 0 || max(s.ForwardLanes, s.BackwardLanes) > MaxLanes ||
			!(s.LaneWidthM > 0) || slices.ContainsFunc(s.LineM, func(v schema.Vec3) bool { return !InRange(v) }) {
			i.Problem("a street needs 1 to %d lanes of some width, and coordinates within ±%g m", MaxLanes, MaxCoordinateM)
		}
	}
	for _, material := range scene.Materials {
		i.checkMaterial(material)
	}
	scene.Ignored = slices.Compact(slices.Sorted(slices.Values(slices.Concat(scene.Ignored, i.ignored))))

	var problems []string
	seen := map[string]bool{}
	for _, problem := range i.problems {
		if !seen[problem] {
			seen[problem] = true
			problems = append(problems, problem)
		}
	}
	switch len(problems) {
	case 0:
		return nil
	case 1:
		return schema.BadInput("%s: %s%s", path, problems[0], i.advice)
	}
	return schema.BadInput("%s has %d problems:\n  %s%s", path, len(problems), strings.Join(problems, "\n  "), i.advice)
}
