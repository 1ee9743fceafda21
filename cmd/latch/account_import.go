package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/pglatch/pglatch/internal/cli/accountfile"
	"github.com/pglatch/pglatch/internal/cli/importer"
)

type accountImportCommand struct {
	File        string `arg:"" help:"A CSV or JSON Lines file, or - for standard input."`
	SkipInvalid bool   `help:"Import the good rows even if some are bad."`
	DryRun      bool   `help:"Check and count, but change nothing."`
	EmailColumn string `placeholder:"NAME" help:"The column that holds the email. Unset: found by its name."`
	HashColumn  string `placeholder:"NAME" help:"The column that holds the password hash. Unset: found by its name."`
	reasonFlag  `embed:""`
}

func (c *accountImportCommand) Run(ctx context.Context, target *target) error {
	file, err := openInput(ctx, c.File)
	if err != nil {
		return err
	}
	defer file.Close()
	return target.withPool(ctx, func(pool *pgxpool.Pool) error {
		bar := newProgressBar(file)
		input := untilStopped(ctx, file)
		defer input.Close()
		rows := accountfile.Rows(io.TeeReader(input, bar), accountfile.Columns{Email: c.EmailColumn, Hash: c.HashColumn})
		summary, err := importer.Run(ctx, pool, rows, importer.Options{
			SkipInvalid: c.SkipInvalid, DryRun: c.DryRun, Reason: c.Reason,
			Report: func(line int, fault error) {
				_ = bar.Clear()
				fmt.Fprintf(os.Stderr, "line %d: %v\n", line, fault)
			},
		})
		_ = bar.Finish()
		if err != nil {
			return target.nameRole("latch_admin", err)
		}
		return c.summarize(ctx, summary)
	})
}

func (c *accountImportCommand) summarize(ctx context.Context, s importer.Summary) error {
	if s.Refused {
		return fmt.Errorf("nothing was imported: bad rows, %d of %d. Correct them, or pass --skip-invalid",
			s.Invalid, s.New+s.Existing+s.Invalid)
	}
	if c.DryRun {
		fmt.Println("Dry run: nothing was changed.")
	}
	fmt.Printf("New accounts:      %d (%d without a password)\n", s.New, s.Passwordless)
	fmt.Printf("Already there:     %d\n", s.Existing)
	fmt.Printf("Bad rows skipped:  %d\n", s.Invalid)

	cost, err := importer.Measure(ctx, s.Kinds)
	if err != nil {
		// The accounts are in, so this is no reason to exit with a failure.
		fmt.Fprintln(os.Stderr, "The response floor is not known:", err)
		return nil
	}
	fmt.Printf("Slowest hash:      %s, %v on this machine\n", cost.Kind, cost.Compare.Round(time.Millisecond))
	fmt.Printf("Response floor:    about %v for every failed sign-in, while that kind is stored\n", cost.Floor)
	return nil
}

// newProgressBar counts bytes, and draws only on a terminal. A pipe has no size, so it gets a spinner.
func newProgressBar(file *os.File) *progressbar.ProgressBar {
	size := int64(-1)
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
		size = info.Size()
	}
	return progressbar.NewOptions64(size,
		progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionSetVisibility(term.IsTerminal(int(os.Stderr.Fd()))),
		progressbar.OptionSetDescription("Reading"),
		progressbar.OptionShowBytes(true),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionClearOnFinish(),
	)
}
