package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/pglatch/pglatch/internal/cli/accountfile"
	"github.com/pglatch/pglatch/internal/cli/importer"
	"github.com/pglatch/pglatch/internal/credential/password"
	"github.com/pglatch/pglatch/internal/operate/show"
)

// ImportRefusal gives every reason at once, so that the next run can be the last.
func ImportRefusal(s importer.Summary, options importer.Options) error {
	var reasons []string
	if s.Questions != "" {
		reasons = append(reasons, s.Questions)
	}
	if s.Invalid > 0 && !options.SkipInvalid {
		reasons = append(reasons, fmt.Sprintf("bad rows, %d of %d. Correct them, or pass --skip-invalid",
			s.Invalid, s.New+s.Existing+s.LeftOut+s.Invalid))
	}
	if s.SecondFactor.Awaits(options.SecondFactor) {
		reasons = append(reasons, question("a second factor, which cannot be imported", "--second-factor", s.SecondFactor))
	}
	if s.Unconfirmed.Awaits(options.Unconfirmed) {
		reasons = append(reasons, question("an email that was never confirmed", "--unconfirmed", s.Unconfirmed))
	}
	if s.Erasures > 0 {
		reasons = append(reasons, fmt.Sprintf("this file may bring back erased people: part of it is imported already, and accounts "+
			"have been erased since an earlier import (erased: %d, new in this file: %d). Latch keeps no record of who they were. "+
			"Take them out of the file, then pass --allow-erased", s.Erasures, s.New))
	}
	return fmt.Errorf("nothing was imported: %s", strings.TrimSpace(strings.Join(reasons, "\n")))
}

func question(what, flag string, marked importer.Marked) string {
	rows := fmt.Sprint(marked.Rows, " rows have")
	if marked.Rows == 1 {
		rows = "1 row has"
	}
	columns := make([]string, len(marked.Columns))
	for i, name := range marked.Columns {
		columns[i] = show.Text(name)
	}
	return fmt.Sprintf(`%s %s (column %s). Choose one:
  %[4]s=disable  import them disabled, until latch account enable
  %[4]s=reset    void their passwords: each owner sets one by a mailed link
  %[4]s=skip     leave them out
  %[4]s=allow    let the password alone sign in`, rows, what, strings.Join(columns, ", "), flag)
}

// PrintImport says what an import did, and what its hashes cost.
func PrintImport(ctx context.Context, s importer.Summary, options importer.Options, columns []accountfile.Column) {
	if options.DryRun {
		fmt.Println("Dry run: nothing was changed.")
	}
	printColumns(columns)
	fmt.Printf("New accounts:      %d (%d without a password)\n", s.New, s.Passwordless)
	fmt.Printf("  active:          %d\n", s.New-s.Disabled)
	fmt.Printf("  disabled:        %d\n", s.Disabled)
	fmt.Printf("  must reset:      %d\n", s.MustReset)
	printChoice("Second factor:    ", s.SecondFactor, options.SecondFactor)
	printChoice("Unconfirmed email:", s.Unconfirmed, options.Unconfirmed)
	fmt.Printf("Left out:          %d\n", s.LeftOut)
	fmt.Printf("Already there:     %d\n", s.Existing)
	if s.NotDisabled > 0 {
		fmt.Printf("  left as they are, though the file would disable them: %d\n", s.NotDisabled)
	}
	fmt.Printf("Bad rows skipped:  %d\n", s.Invalid)

	cost, err := importer.Slowest(ctx, s.Kinds, password.Measure)
	if err != nil {
		// The accounts are in, so this is no reason to exit with a failure.
		fmt.Fprintln(os.Stderr, "The response floor is not known:", err)
		return
	}
	fmt.Printf("Slowest hash:      %s, %v on this machine\n", cost.Kind, cost.Compare.Round(time.Millisecond))
	fmt.Printf("Response floor:    about %v for every failed sign-in, while that kind is stored\n", cost.Floor)
}

func printColumns(columns []accountfile.Column) {
	var used, ignored []string
	for _, column := range columns {
		if name := show.Text(column.Name); column.Use == "" {
			ignored = append(ignored, name)
		} else {
			used = append(used, name+" ("+column.Use+")")
		}
	}
	fmt.Println("Columns used:     ", cmp.Or(strings.Join(used, ", "), "none"))
	fmt.Println("Columns ignored:  ", cmp.Or(strings.Join(ignored, ", "), "none"))
}

func printChoice(label string, marked importer.Marked, choice importer.Choice) {
	if marked.Rows == 0 {
		fmt.Println(label, 0)
		return
	}
	fmt.Printf("%s %d (%s)\n", label, marked.Rows, choice)
}

// NewProgressBar counts bytes, and draws only on a terminal. A pipe has no size, so it gets a spinner.
func NewProgressBar(file *os.File) *progressbar.ProgressBar {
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
