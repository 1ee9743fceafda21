package dev

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pglatch/pglatch/internal/dev/localpg"
)

const (
	// holderPatience lets a process that has just been told to stop give up the folder.
	holderPatience = 3 * time.Second
	// settlePatience lets another process's PostgreSQL finish starting or stopping.
	settlePatience = time.Minute
	pollInterval   = 50 * time.Millisecond
)

// privateDatabase is the folder's PostgreSQL.
//
// The process that starts it locks the holder file and writes its id there. The kernel frees that lock however the
// process ends. So a PostgreSQL that answers while the file is free is on its way down, and is waited for.
type privateDatabase struct {
	server *localpg.Server
	holder *os.File
}

func openPrivate(ctx context.Context, dir string, alone bool) (*privateDatabase, error) {
	holder, err := os.OpenFile(filepath.Join(dir, "holder"), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	database := &privateDatabase{holder: holder}
	if err := database.startOrAttach(ctx, dir, alone); err != nil {
		database.close()
		return nil, err
	}
	return database, nil
}

func (d *privateDatabase) startOrAttach(ctx context.Context, dir string, alone bool) error {
	folder, began := filepath.Join(dir, "postgres"), time.Now()
	for {
		if err := d.start(ctx, folder); !errors.Is(err, localpg.ErrAlreadyRunning) {
			return err
		}
		running := attachIfReady(ctx, folder)
		switch waited := time.Since(began); {
		case running != nil && !alone:
			d.server = running
			return nil
		case running != nil && waited > holderPatience, waited > settlePatience:
			return fmt.Errorf("%q is in use by %s: stop that, or choose another --data-dir", dir, d.describeHolder(folder))
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pollInterval):
		}
	}
}

// start returns localpg.ErrAlreadyRunning, and keeps no lock, if another process or its PostgreSQL has the folder.
func (d *privateDatabase) start(ctx context.Context, folder string) error {
	err := syscall.Flock(int(d.holder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return localpg.ErrAlreadyRunning
	}
	if err == nil {
		err = d.holder.Truncate(0)
	}
	if err != nil {
		return fmt.Errorf("lock %s: %w", d.holder.Name(), err)
	}
	if d.server, err = localpg.Start(ctx, localpg.Options{Dir: folder}); err != nil {
		return errors.Join(err, syscall.Flock(int(d.holder.Fd()), syscall.LOCK_UN))
	}
	_, err = d.holder.WriteAt([]byte(strconv.Itoa(os.Getpid())), 0)
	return err
}

// attachIfReady returns nil unless a session can be opened. PostgreSQL also listens while it starts and stops.
func attachIfReady(ctx context.Context, folder string) *localpg.Server {
	server, err := localpg.Attach(folder)
	if err != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, settlePatience)
	defer cancel()
	conn, err := pgconn.Connect(ctx, server.URL(localpg.Superuser, "postgres"))
	if err != nil {
		return nil
	}
	_ = conn.Close(ctx) // It was only a probe.
	return server
}

func (d *privateDatabase) describeHolder(folder string) string {
	written, _ := os.ReadFile(d.holder.Name())
	if id, err := strconv.Atoi(string(written)); err == nil {
		return fmt.Sprintf("another latch, process %d", id)
	}
	return fmt.Sprintf("a PostgreSQL whose process id is in %q", filepath.Join(folder, "data", "postmaster.pid"))
}

func (d *privateDatabase) close() {
	if d.server != nil {
		d.server.Stop()
	}
	_ = d.holder.Close() // It holds only a process id.
}
