package console

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/operate/netlist"
)

const (
	rowsInPage = 50
	rowsInPart = 5
	everyRow   = math.MaxInt32 - 1
	lastPage   = 1_000_000
)

// call is one request, and what its template sees.
type call struct {
	ctx     context.Context
	queries *db.Queries
	query   url.Values
	size    int32

	Name, Title, Tab string
	Part             bool
	Operator         string
	User             db.ConsoleUserRow
	Policy           string
	Span             span
	Page             int32
	// More is true if a list goes on past this page.
	More            bool
	Notice, Problem string
	// Caution marks a notice that leaves something to do, and Mistyped a problem with the network that was typed.
	Caution, Mistyped bool
	Data              any
}

// prepare reads what every page shares. Privileges are asked for each time, so a GRANT or REVOKE shows at once.
func (c *call) prepare() (err error) {
	c.Span, c.Page, c.size = spans[0], 1, rowsInPage
	if c.Part {
		c.size = rowsInPart
	}
	if err := checkText(c.query); err != nil {
		c.query = nil
		return err
	}
	if c.User, err = c.queries.ConsoleUser(c.ctx, functionsToAskAbout()); err != nil {
		return err
	}
	if len(c.User.Policies) == 0 {
		return &refusal{http.StatusNotFound, "The table latch.policies is empty. Run latch doctor."}
	}
	policy := cmp.Or(c.query.Get("policy"), c.User.Policies[0])
	if !slices.Contains(c.User.Policies, policy) {
		return &refusal{http.StatusNotFound, "There is no such policy."}
	}
	c.Policy = policy
	if err := c.readSpan(); err != nil {
		return err
	}
	number, err := strconv.ParseInt(cmp.Or(c.query.Get("page"), "1"), 10, 32)
	if err != nil || number < 1 || number > lastPage {
		return badRequest("The page must be a number from 1 to a million.")
	}
	c.Page = int32(number)
	return nil
}

// checkText refuses what PostgreSQL cannot hold as text.
func checkText(values url.Values) error {
	for _, list := range values {
		if slices.ContainsFunc(list, func(v string) bool { return !utf8.ValidString(v) || strings.ContainsRune(v, 0) }) {
			return badRequest("The request holds a NUL, or text that is not valid Unicode.")
		}
	}
	return nil
}

// maxRows asks for one row more than is shown, which onePage takes as the sign of a further page.
func (c *call) maxRows() int32 { return c.size + 1 }

func (c *call) skip() int32 { return (c.Page - 1) * c.size }

func onePage[T any](c *call, rows []T) []T {
	c.More = len(rows) > int(c.size)
	return rows[:min(len(rows), int(c.size))]
}

// pageOfAll is onePage for a list that was read from its start.
func pageOfAll[T any](c *call, rows []T) []T { return onePage(c, rows[min(len(rows), int(c.skip())):]) }

// mistypedNetwork is an error whose page keeps the form, with what was typed.
type mistypedNetwork string

func (m mistypedNetwork) Error() string { return string(m) }

func (c *call) network() (netip.Prefix, error) {
	network, err := netlist.Parse(strings.TrimSpace(c.query.Get("network")))
	if err != nil {
		return network, mistypedNetwork(err.Error() + ".")
	}
	return network, nil
}

func (c *call) networkIfAny() (*netip.Prefix, error) {
	if c.query.Get("network") == "" {
		return nil, nil
	}
	network, err := c.network()
	return &network, err
}

// Asked returns a parameter of the request.
func (c *call) Asked(name string) string { return c.query.Get(name) }

// May reports whether the database user may take the action with this name.
func (c *call) May(name string) bool {
	return c.mayCall("annotate_actions") && c.mayCall(actions[name].function)
}

func (c *call) mayCall(function string) bool { return slices.Contains(c.User.MayCall, function) }

// Link returns the address of a page, with the chosen policy and span and then these names and values.
func (c *call) Link(name string, pairs ...any) string { return c.link(name, c.Scope(), pairs) }

// Scope returns the parameters that keep the chosen policy and span.
func (c *call) Scope() url.Values {
	query := url.Values{}
	if c.Policy != "" && c.Policy != c.User.Policies[0] {
		query.Set("policy", c.Policy)
	}
	if c.Span.Fixed() {
		query.Set("since", c.query.Get("since"))
		query.Set("until", c.query.Get("until"))
	} else if c.Span != spans[0] {
		query.Set("span", c.Span.Name)
	}
	return query
}

func (c *call) link(name string, query url.Values, pairs []any) string {
	for pair := range slices.Chunk(pairs, 2) {
		if text, ok := pair[1].(*string); ok {
			pair[1] = *text
		}
		if pair[0] == "span" {
			query.Del("since")
			query.Del("until")
		}
		query.Set(fmt.Sprint(pair[0]), fmt.Sprint(pair[1]))
	}
	if name == "person" && isNetwork(query.Get("login")) {
		query.Set("as", "login") // Otherwise it would open the address's page.
	}
	if name == "overview" {
		name = "./"
	}
	return strings.TrimSuffix(name+"?"+query.Encode(), "?")
}

// Here returns the address of this page, about the same subject, with these names and values.
func (c *call) Here(pairs ...any) string {
	query := c.Scope()
	for _, subject := range []string{"login", "network", "at", "all", "search"} {
		if c.query.Has(subject) {
			query[subject] = c.query[subject]
		}
	}
	return c.link(c.Name, query, pairs)
}

// Turn returns the address of the page that is this many further on.
func (c *call) Turn(by int32) string { return c.Here("page", c.Page+by) }
