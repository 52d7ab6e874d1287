// Package durable makes files and folders appear whole or not at all: each is written under a hidden name beside its
// place, and then linked or renamed. That needs no lock, on NFS too.
package durable

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
)

var temporaryName = regexp.MustCompile(`^\.(.+)\.[A-Z2-7]{26}\.tmp$`)

// TemporaryPath names a draft of a file or folder. It is unique across machines and hidden from Parquet readers.
func TemporaryPath(path string) string {
	return filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+"."+rand.Text()+".tmp")
}

// File is a draft, open for reading and writing, that nobody sees until it is published.
type File struct {
	*os.File
	path string
}

// Create begins a file, and makes its folder if need be.
func Create(path string) (*File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	return Open(path)
}

// Open is Create in a folder that must be there already.
func Open(path string) (*File, error) {
	file, err := os.OpenFile(TemporaryPath(path), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	return &File{file, path}, nil
}

// Publish closes the file and gives it its name, in place of any older file.
func (f *File) Publish() error { return f.publish(os.Rename) }

// PublishOnce is Publish, but the first writer wins: if the name is taken, this file is dropped.
func (f *File) PublishOnce() error { return f.publish(link) }

// LinkOnce gives a published file a second name, unless that is taken.
func LinkOnce(published, path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	if err := link(published, path); err != nil {
		return err
	}
	SyncFolder(filepath.Dir(path))
	return nil
}

// link lets the name itself decide, since NFS may report a failure for a link that it made, and a run that has finished
// may have cleared the file away.
func link(from, path string) error {
	if err := os.Link(from, path); !Exists(path) {
		return err
	}
	return nil
}

func (f *File) publish(place func(temporary, path string) error) error {
	defer f.Discard()
	if err := errors.Join(f.Sync(), f.Close()); err != nil {
		return err
	}
	if err := place(f.Name(), f.path); err != nil {
		return err
	}
	SyncFolder(filepath.Dir(f.path))
	return nil
}

// Discard drops the draft. After publishing it does nothing, so it can be deferred.
func (f *File) Discard() {
	f.Close()
	os.Remove(f.Name())
}

// Write replaces a file in one step. It leaves a file alone that holds these bytes already.
func Write(path string, data []byte) error { return write(path, data, (*File).Publish) }

// WriteOnce writes a file unless its name is taken.
func WriteOnce(path string, data []byte) error { return write(path, data, (*File).PublishOnce) }

// WriteUnsynced is Write for a note that need not outlast a power cut, and so does not wait for the disk.
func WriteUnsynced(path string, data []byte) error {
	return write(path, data, func(f *File) error {
		if err := f.Close(); err != nil {
			return err
		}
		return os.Rename(f.Name(), path)
	})
}

func write(path string, data []byte, publish func(*File) error) error {
	if holds(path, data) {
		return nil
	}
	file, err := Create(path)
	if err != nil {
		return err
	}
	defer file.Discard()
	if _, err := file.Write(data); err != nil {
		return err
	}
	// Another run that finished first may have cleared the draft away, after writing the same bytes.
	if err := publish(file); err != nil && !holds(path, data) {
		return err
	}
	return nil
}

func holds(path string, data []byte) bool {
	found, err := os.ReadFile(path)
	return err == nil && bytes.Equal(found, data)
}

// SyncFolder is best effort: Windows and some network file systems cannot sync a folder.
func SyncFolder(dir string) {
	if folder, err := os.Open(dir); err == nil {
		_ = folder.Sync()
		folder.Close()
	}
}

// EachDraft visits a folder's drafts, each with the path that it was meant for. A folder that is not there has none.
func EachDraft(dir string, visit func(draft, path string)) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, e := range entries {
		if match := temporaryName.FindStringSubmatch(e.Name()); match != nil {
			visit(filepath.Join(dir, e.Name()), filepath.Join(dir, match[1]))
		}
	}
	return err
}

// RemoveDraft clears away another run's draft of path. It renames first, so that a run that is still filling a folder
// cannot publish half of it.
func RemoveDraft(draft, path string) {
	if doomed := TemporaryPath(path); os.Rename(draft, doomed) == nil {
		_ = os.RemoveAll(doomed)
	}
}

// Exists reports whether a name is taken.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
