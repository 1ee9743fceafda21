package console

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/semaphore"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/keyring"
	"github.com/pglatch/pglatch/internal/operate"
	"github.com/pglatch/pglatch/internal/web/formresult"
	"github.com/pglatch/pglatch/internal/web/once"
)

// readTimeout bounds a page, with its wait for a turn.
const readTimeout = 45 * time.Second

// A weight says how much of the attempt log a page may read. Pages of one weight take turns, so that many open tabs
// neither crowd the database nor take the connections that an action needs.
type weight int

const (
	light weight = iota
	recentLog
	wholeLog
)

// A page is one address, with a template of the same name. With ?part it is drawn short and without its frame, for
// the script to put inside another page.
type page struct {
	title string
	// tab is the entry of the menu that it belongs to.
	tab    string
	weight weight
	load   func(*call) (any, error)
	// download, if set, gives every row as text for a CSV file, headings first.
	download func(*call) ([][]string, error)
}

var pages = map[string]page{
	"overview":  {title: "Overview", tab: "overview"},
	"alerts":    {title: "Current attacks", tab: "overview", weight: recentLog, load: loadAlerts},
	"activity":  {title: "Activity", tab: "overview", weight: recentLog, load: loadActivity},
	"attacks":   {title: "Attack history", tab: "overview", load: loadAttacks},
	"networks":  {title: "Top networks", tab: "overview", weight: wholeLog, load: loadNetworks, download: downloadNetworks},
	"suspects":  {title: "Suspect sign-ins", tab: "overview", weight: wholeLog, load: loadSuspects, download: downloadSuspects},
	"network":   {title: "A network", tab: "bans", weight: wholeLog, load: loadNetwork},
	"person":    {title: "Find a person", load: loadPerson},
	"address":   {title: "An address", load: loadAddress},
	"codes":     {title: "Mailed codes", tab: "overview", weight: wholeLog, load: loadCodes},
	"stale":     {title: "Stale clients", tab: "overview", weight: recentLog, load: loadStaleClients},
	"locks":     {title: "Locks", tab: "locks", load: loadLocks},
	"addresses": {title: "Locks", tab: "locks", load: loadAddresses},
	"bans":      {title: "Bans", tab: "bans", load: loadBans},
	"policies":  {title: "Policies", tab: "policies", load: loadPolicy},
	"log":       {title: "Admin log", tab: "log", load: loadLog, download: downloadLog},
}

// site is the pages and actions behind the door.
type site struct {
	pool  *pgxpool.Pool
	log   *slog.Logger
	turns map[weight]*semaphore.Weighted
	// results are kept for a second click, and outcomes for the page that follows an action.
	results  *once.Memory[actionResult]
	outcomes formresult.Cookies[outcome]
}

func newSite(pool *pgxpool.Pool, config Config) (*site, error) {
	// The console has no secret of its own, and an outcome need not outlive the process.
	keys, err := keyring.Parse(rand.Text() + rand.Text())
	return &site{
		pool: pool, log: config.Log, results: once.NewMemory[actionResult](),
		turns: map[weight]*semaphore.Weighted{light: semaphore.NewWeighted(3), recentLog: semaphore.NewWeighted(2), wholeLog: semaphore.NewWeighted(2)},
		// With no Path, a browser keeps the cookie to the console's folder: the link's, or the proxy's.
		outcomes: formresult.Cookies[outcome]{Keys: keys, Prefix: "latch_console_done_", Lifetime: time.Minute, MaxBytes: 3800,
			Secure: strings.HasPrefix(config.PublicURL, "https:")},
	}, err
}

func (s *site) serve(w http.ResponseWriter, r *http.Request, name, operator string) {
	ctx, cancel := context.WithTimeout(r.Context(), readTimeout)
	defer cancel()
	if name == "" {
		name = "overview"
	}
	c := &call{ctx: ctx, queries: db.New(s.pool), query: r.URL.Query(), Name: name, Operator: operator}
	c.Part = c.query.Has("part")
	if err := s.route(w, r, c); err != nil {
		failure := s.explain(c, err)
		c.Title, c.Problem = "That did not work", failure.text
		_, c.Mistyped = errors.AsType[mistypedNetwork](err)
		c.draw(w, failure.status, "failure")
	}
}

func (s *site) route(w http.ResponseWriter, r *http.Request, c *call) error {
	if err := c.prepare(); err != nil {
		return err
	}
	reads := r.Method == http.MethodGet || r.Method == http.MethodHead
	if a, found := actions[c.Name]; found && reads {
		return s.ask(w, r, c, a)
	} else if found && r.Method == http.MethodPost {
		s.submit(w, r, c, a)
		return nil
	}
	name, isDownload := strings.CutSuffix(c.Name, ".csv")
	p, found := pages[name]
	if !found || isDownload && p.download == nil {
		return &refusal{http.StatusNotFound, "There is no such page."}
	}
	if !reads {
		w.Header().Set("Allow", "GET, HEAD")
		return &refusal{http.StatusMethodNotAllowed, "This page can only be read."}
	}

	if typed := c.query.Get("login"); name == "person" && isNetwork(typed) && !c.query.Has("as") {
		redirect(w, c.Link("address", "network", strings.TrimSpace(typed), "found", 1))
		return nil
	}

	done := s.takeOutcome(w, r, c)
	c.Title, c.Tab, c.Notice, c.Caution = p.title, p.tab, done.Notice, done.Caution
	if isDownload {
		c.size, c.Page = everyRow, 1
		rows, err := inTurn(c, s.turns[p.weight], p.download)
		if err == nil {
			writeCSV(w, "latch-"+c.Name, rows)
		}
		return err
	}
	if p.load != nil {
		var err error
		if c.Data, err = inTurn(c, s.turns[p.weight], p.load); err != nil {
			return err
		}
	}
	c.draw(w, http.StatusOK, name)
	return nil
}

func inTurn[T any](c *call, turn *semaphore.Weighted, read func(*call) (T, error)) (result T, err error) {
	if err := turn.Acquire(c.ctx, 1); err != nil {
		return result, err
	}
	defer turn.Release(1)
	return read(c)
}

// refusal is an error in words for the operator.
type refusal struct {
	status int
	text   string
}

func (r *refusal) Error() string { return r.text }

func badRequest(text string) error { return &refusal{http.StatusBadRequest, text} }

// explain puts any error in words. What is unexpected goes to the log, under the page's name and never its path,
// which holds the link.
func (s *site) explain(c *call, err error) *refusal {
	if refused, ok := errors.AsType[*refusal](err); ok {
		return refused
	}
	if mistyped, ok := errors.AsType[mistypedNetwork](err); ok {
		return &refusal{http.StatusBadRequest, string(mistyped)}
	}
	if _, ok := errors.AsType[operate.EmailChange](err); ok {
		return &refusal{http.StatusConflict, "Nothing was done: the account’s email has changed, so the link might go to an intruder."}
	}
	if errors.Is(err, operate.ErrEmailTaken) {
		return &refusal{http.StatusConflict, "Nothing was done: the account’s earlier email now belongs to another. " +
			"Have an admin give it an email of its owner’s, and then keep that one."}
	}
	if refused, ok := errors.AsType[operate.Refusal](err); ok {
		return &refusal{http.StatusBadRequest, "Refused: " + string(refused)}
	}
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		switch failure.Code {
		case pgerrcode.InvalidParameterValue, pgerrcode.NoDataFound, pgerrcode.ObjectNotInPrerequisiteState:
			return &refusal{http.StatusBadRequest, "The database refused: " + failure.Message + ". " + failure.Hint}
		case pgerrcode.InsufficientPrivilege:
			return &refusal{http.StatusForbidden, "The console's database user may not do this: " + failure.Message + "."}
		case pgerrcode.LockNotAvailable:
			return &refusal{http.StatusServiceUnavailable, "Another transaction holds what this needs. Try again in a moment."}
		case pgerrcode.QueryCanceled:
			err = context.DeadlineExceeded
		}
	}
	if _, atConnect := errors.AsType[*pgconn.ConnectError](err); !atConnect && errors.Is(err, context.DeadlineExceeded) {
		return &refusal{http.StatusServiceUnavailable, "The database took too long. Try again, or for a report choose a shorter span."}
	}
	if !errors.Is(err, context.Canceled) {
		s.log.Error("a page of the console failed", "page", c.Name, "error", err)
	}
	return &refusal{http.StatusServiceUnavailable, "The database did not answer. The cause is in the console's log, and latch doctor may say more."}
}
