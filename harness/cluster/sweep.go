package cluster

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// dockerMarker, in a home, says that its pool used Docker. Other sweeps need not wake the engine.
const dockerMarker = "docker"

// Clean removes the processes, containers, networks and folders of runs that are dead, and says what they were.
// It leaves a live run alone.
func Clean(ctx context.Context) ([]string, error) { return sweep(ctx, true) }

// sweep looks in Docker if a dead run used it, or if always is set and an engine answers.
func sweep(ctx context.Context, always bool) ([]string, error) {
	entries, err := os.ReadDir(os.TempDir())
	if err != nil {
		return nil, err
	}
	var removed []string
	var errs []error
	var usedDocker []string
	removeFolder := func(dir string) {
		if err := os.RemoveAll(dir); err != nil {
			errs = append(errs, err)
		} else {
			removed = append(removed, "folder "+dir)
		}
	}
	for _, entry := range entries {
		dir := filepath.Join(os.TempDir(), entry.Name())
		if !strings.HasPrefix(entry.Name(), homePrefix) || !entry.IsDir() || !ours(entry) {
			continue
		}
		lock, err := claim(dir)
		if err != nil {
			continue
		}
		removed = append(removed, killOrphans(dir)...)
		if _, err := os.Stat(filepath.Join(dir, dockerMarker)); err == nil {
			usedDocker = append(usedDocker, dir)
		} else {
			removeFolder(dir)
		}
		_ = lock.Close()
	}
	if always || len(usedDocker) > 0 {
		engine, err := connectDocker(ctx)
		if err == nil {
			defer engine.Close()
			var names []string
			names, err = removeLabelled(ctx, engine, homeIsDead)
			removed = append(removed, names...)
		} else if len(usedDocker) == 0 {
			err = nil
		}
		if errs = append(errs, err); err == nil {
			for _, dir := range usedDocker {
				removeFolder(dir)
			}
		}
	}
	return removed, errors.Join(errs...)
}

// ours reports whether this user owns the entry. Another's could name any process as its server.
func ours(entry fs.DirEntry) bool {
	info, err := entry.Info()
	return err == nil && int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid()
}

func homeIsDead(dir string) bool {
	lock, err := claim(dir)
	if err == nil {
		_ = lock.Close()
	}
	return err == nil || errors.Is(err, fs.ErrNotExist)
}
