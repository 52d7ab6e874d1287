package durable

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"
)

// WriteAll is Write for many files, given by path. They wait for the disk together and are named in turn, which costs half as
// much as writing each on a goroutine of its own.
func WriteAll(files map[string][]byte) error {
	const filesAtOnce = 64
	var paths []string
	folders := map[string]bool{}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if !holds(path, files[path]) {
			paths, folders[filepath.Dir(path)] = append(paths, path), true
		}
	}
	for folder := range folders {
		if err := os.MkdirAll(folder, 0o777); err != nil {
			return err
		}
		defer SyncFolder(folder)
	}
	for some := range slices.Chunk(paths, filesAtOnce) {
		if err := writeTogether(some, files); err != nil {
			return err
		}
	}
	return nil
}

func writeTogether(paths []string, files map[string][]byte) error {
	var drafts []*File
	defer func() {
		for _, draft := range drafts {
			draft.Discard()
		}
	}()
	for _, path := range paths {
		draft, err := Open(path)
		if err != nil {
			return err
		}
		drafts = append(drafts, draft)
		if _, err := draft.Write(files[path]); err != nil {
			return err
		}
	}
	var group errgroup.Group
	for _, draft := range drafts {
		group.Go(func() error { return errors.Join(draft.Sync(), draft.Close()) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for ; len(drafts) > 0; drafts = drafts[1:] {
		draft := drafts[0]
		if err := os.Rename(draft.Name(), draft.path); err != nil {
			if !holds(draft.path, files[draft.path]) { // as in write
				return err
			}
			draft.Discard()
		}
	}
	return nil
}
