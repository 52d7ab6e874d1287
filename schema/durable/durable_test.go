package durable

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"beamloom/internal/must"
)

func TestOnlyPublishedFilesAreLeft(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "new", "file")
	for _, step := range []struct {
		write      func(string, []byte) error
		data, want string
	}{{WriteOnce, "first", "first"}, {WriteOnce, "second", "first"}, {Write, "third", "third"}, {WriteUnsynced, "4", "4"}} {
		if err := step.write(path, []byte(step.data)); err != nil {
			t.Fatal(err)
		}
		must.Get(Create(path)).Discard()
		got, entries := must.Get(os.ReadFile(path)), must.Get(os.ReadDir(filepath.Dir(path)))
		if string(got) != step.want || len(entries) != 1 {
			t.Errorf("after writing %q the file holds %q, in a folder of %v", step.data, got, entries)
		}
	}
}

func TestManyFilesAreWrittenWholeAndLeaveNoDrafts(t *testing.T) {
	dir, files := t.TempDir(), map[string][]byte{}
	for i := range 150 {
		files[filepath.Join(dir, "meshes", strconv.Itoa(i))] = []byte(strconv.Itoa(i * i))
	}
	check := func() {
		t.Helper()
		for path, data := range files {
			if !holds(path, data) {
				t.Errorf("%s does not hold %q", path, data)
			}
		}
	}
	must.Do(WriteAll(files))
	check()
	files[filepath.Join(dir, "meshes", "7")] = []byte("changed")
	must.Do(WriteAll(files))
	check()
	taken := filepath.Join(dir, "meshes", "folder")
	must.Do(os.Mkdir(taken, 0o777))
	if WriteAll(map[string][]byte{taken: {1}, taken + "2": {2}}) == nil {
		t.Error("a file took a folder's place")
	}
	if entries := must.Get(os.ReadDir(filepath.Dir(taken))); len(entries) != len(files)+1 {
		t.Errorf("the folder has %d entries, want %d", len(entries), len(files)+1)
	}
}

func TestAFolderAppearsOnlyWhenPublished(t *testing.T) {
	for _, out := range []string{t.TempDir(), filepath.Join(t.TempDir(), "new")} {
		folder := must.Get(CreateFolder(out))
		if err := Write(filepath.Join(folder.Dir, "file"), nil); err != nil || Exists(filepath.Join(out, "file")) {
			t.Fatal("the file came early", err)
		}
		if err := folder.Publish(); err != nil {
			t.Fatal(err)
		}
		folder.Discard()
		if entries := must.Get(os.ReadDir(out)); len(entries) != 1 || entries[0].Name() != "file" {
			t.Errorf("%s holds %v", out, entries)
		}
	}
}
