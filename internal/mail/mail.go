// Package mail turns a Letter into a message in text and HTML, and hands it to
// an SMTP server or a folder. It keeps no queue: the caller retries every
// failure that is not ErrPermanent.
//
// A kind of letter is one file in templates/kinds, named after the kind. It
// defines "subject", "opening", "closing" and, if the letter has a link,
// "action", and if it has a code, "code", all in plain text with a line for each
// paragraph. The two layouts set those words as text and as HTML, so the
// versions cannot drift apart. A notice with a take-back link gets its action
// and its closing from templates/closing.txt.
package mail

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	netmail "net/mail"
	"net/url"
	"strings"
	"time"

	"github.com/google/uuid"
	gomail "github.com/wneessen/go-mail"
)

// ErrPermanent marks a letter that no retry will deliver: its address cannot be
// used, or the server refused this recipient for good.
var ErrPermanent = errors.New("mail cannot be delivered")

// ErrUnanswered marks a letter that may have arrived: the server was sent all
// of it, and neither accepted nor refused it.
var ErrUnanswered = errors.New("the relay took the message and did not answer")

// Letter is one message to one person.
type Letter struct {
	ID          uuid.UUID // the same on every retry
	Kind        string
	To          string
	Link        string
	LinkExpires time.Time
	TakesBack   bool      // the link is a notice's, and undoes the sign-in that led to it
	Code        string    // to type, where the link cannot be opened in the browser that needs it
	At          time.Time // when the cause happened; the same on every retry
	LockedUntil time.Time // zero in a lock notice: blocked until the password is reset
	SignIns     []SignIn  // what a new_browser or sign_in_code letter lists
	SignInCount int       // how many it stands for, listed or not

	// BeforeHandOver, if set, runs at the last moment at which a relay can be
	// left without the letter. An error from it stops the delivery.
	BeforeHandOver func(context.Context) error
}

// fingerprint names the letter in public without revealing its ID.
func (l Letter) fingerprint() string {
	sum := sha256.Sum256(append([]byte("latch message id "), l.ID[:]...))
	return hex.EncodeToString(sum[:16])
}

// Options configures a Mailer. Exactly one of SMTPURL and Dir is set.
type Options struct {
	SMTPURL string
	Dir     string
	From    string // latch@ the origin's host if empty
	Origin  *url.URL
	// SiteName is what letters call the service. If empty, it is the origin's host name.
	SiteName string
}

type transport interface {
	deliver(ctx context.Context, letter Letter, message *gomail.Msg) error
}

// Mailer sends letters. It is safe for concurrent use.
type Mailer struct {
	origin    *url.URL
	siteName  string
	from      *netmail.Address
	transport transport
	// unencoded leaves bodies as written, so that a link can be copied from a file.
	unencoded bool
}

// New checks the options and creates the folder, if any. It makes no connection.
func New(options Options) (*Mailer, error) {
	if options.Origin == nil || options.Origin.Hostname() == "" {
		return nil, errors.New("mail needs the service's address: set --public-url")
	}
	from, err := sender(options.From, options.Origin.Hostname())
	if err != nil {
		return nil, err
	}
	from.Name = cmp.Or(from.Name, options.SiteName)
	mailer := &Mailer{origin: options.Origin, siteName: cmp.Or(options.SiteName, options.Origin.Hostname()), from: from}
	switch {
	case options.SMTPURL != "" && options.Dir != "":
		err = errors.New("--smtp-url and --mail-dir are both set: keep one")
	case options.SMTPURL != "":
		mailer.transport, err = newRelay(options.SMTPURL, domainOf(from))
	case options.Dir != "":
		mailer.transport, err = newFolder(options.Dir)
		mailer.unencoded = true
	default:
		err = errors.New("mail has nowhere to go: set --smtp-url to send it, or --mail-dir to write it to a folder")
	}
	if err != nil {
		return nil, err
	}
	return mailer, nil
}

// Send delivers the letter once. Its error never holds the link's token or the code.
func (m *Mailer) Send(ctx context.Context, letter Letter) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	message, err := m.compose(letter)
	if err != nil {
		return err
	}
	return m.transport.deliver(ctx, letter, message)
}

func sender(from, host string) (*netmail.Address, error) {
	if from == "" {
		if strings.Contains(host, ":") {
			return &netmail.Address{Address: "latch@[IPv6:" + host + "]"}, nil
		}
		from = "latch@" + host
	}
	address, err := netmail.ParseAddress(from)
	if err != nil || !isASCII(address.Address) {
		return nil, fmt.Errorf("cannot send from %q: set --mail-from to an ASCII address, such as accounts@example.com", from)
	}
	return address, nil
}

func domainOf(address *netmail.Address) string {
	return address.Address[strings.LastIndex(address.Address, "@")+1:]
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > '\x7f' })
}
