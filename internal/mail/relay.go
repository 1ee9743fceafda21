package mail

import (
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	gomail "github.com/wneessen/go-mail"
	"github.com/wneessen/go-mail/smtp"
)

// sendTimeout bounds a delivery whose context has no earlier deadline.
const sendTimeout = time.Minute

var errNoSMTPUTF8 = errors.New("the address is not ASCII and the server does not offer SMTPUTF8")

// relay is an SMTP server. Each letter has a connection of its own.
type relay struct {
	address, helo         string
	user, password        string
	implicitTLS, loopback bool
	tls                   *tls.Config
}

func (r *relay) deliver(ctx context.Context, letter Letter, message *gomail.Msg) error {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	err := r.converse(ctx, letter.To, message)
	if err == nil {
		return nil
	}
	// The cause is flattened to text, so that no wrapped error keeps a secret.
	login := base64.StdEncoding.EncodeToString([]byte("\x00" + r.user + "\x00" + r.password))
	_, token, _ := strings.Cut(letter.Link, "token=")
	cause := redact(err.Error(), token, r.password, login, base64.StdEncoding.EncodeToString([]byte(r.password)))
	switch {
	case isPermanent(err):
		return fmt.Errorf("%w: %s", ErrPermanent, cause)
	case ctx.Err() != nil:
		return fmt.Errorf("send through --smtp-url: %w", ctx.Err())
	default:
		return fmt.Errorf("send through --smtp-url: %s", cause)
	}
}

func (r *relay) converse(ctx context.Context, to string, message *gomail.Msg) error {
	client, err := gomail.NewClient(r.tls.ServerName,
		gomail.WithHELO(r.helo),
		gomail.WithTimeout(sendTimeout),
		gomail.WithTLSConfig(r.tls),
		gomail.WithTLSPolicy(r.startTLS()),
		// The library's own context ends after the greeting; ours covers the whole exchange.
		gomail.WithDialContextFunc(func(context.Context, string, string) (net.Conn, error) { return r.dial(ctx) }),
	)
	if err != nil {
		return err
	}
	session, err := client.DialToSMTPClientWithContext(ctx)
	if err != nil {
		return err
	}
	if err := r.authenticate(session); err != nil {
		return fmt.Errorf("authentication failed: %w", err)
	}
	if offered, _ := session.Extension("SMTPUTF8"); !offered && !isASCII(to) {
		return errNoSMTPUTF8
	}
	if err := client.SendWithSMTPClient(session, message); err != nil && !message.IsDelivered() {
		return err
	}
	_ = session.Quit() // The server has the message: a failure now must not send it again.
	return nil
}

// dial returns a connection that closes when ctx ends.
func (r *relay) dial(ctx context.Context) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", r.address)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	if r.implicitTLS {
		return tls.Client(conn, r.tls), nil
	}
	return conn, nil
}

func (r *relay) startTLS() gomail.TLSPolicy {
	switch {
	case r.implicitTLS:
		return gomail.NoTLS // already encrypted by dial
	case r.loopback:
		return gomail.TLSOpportunistic
	default:
		return gomail.TLSMandatory
	}
}

// authenticate picks the mechanism itself because the library's choice leaves
// out PLAIN and LOGIN on a loopback connection without TLS.
func (r *relay) authenticate(session *smtp.Client) error {
	if r.user == "" {
		return nil
	}
	_, offered := session.Extension("AUTH")
	switch mechanisms := strings.Fields(strings.ToUpper(offered)); {
	case slices.Contains(mechanisms, "PLAIN"):
		return session.Auth(smtp.PlainAuth("", r.user, r.password, r.tls.ServerName, r.loopback))
	case slices.Contains(mechanisms, "LOGIN"):
		return session.Auth(smtp.LoginAuth(r.user, r.password, r.tls.ServerName, r.loopback))
	default:
		return errors.New("the server offers neither PLAIN nor LOGIN")
	}
}

// isPermanent tells a refusal of this letter from one that an operator can fix.
// Servers often hold back a refusal of the sender or the client until RCPT.
func isPermanent(err error) bool {
	var refusal *gomail.SendError
	if !errors.As(err, &refusal) {
		return errors.Is(err, errNoSMTPUTF8)
	}
	code, status := refusal.ErrorCode(), refusal.EnhancedStatusCode()
	needsLogin := code >= 530 && code <= 539
	badSender := status == "5.1.7" || status == "5.1.8"
	if code < 500 || needsLogin || badSender {
		return false
	}
	if strings.HasPrefix(status, "5.7.") || strings.HasPrefix(status, "5.4.") {
		return false // A relay's policy, routing or quota affects every mail and can be fixed, so retry.
	}
	switch refusal.Reason {
	case gomail.ErrSMTPRcptTo, gomail.ErrSMTPData, gomail.ErrSMTPDataClose:
		return true
	default:
		return false
	}
}
