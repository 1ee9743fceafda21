package mail

import (
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/textproto"
	"regexp"
	"slices"
	"strings"
	"time"

	gomail "github.com/wneessen/go-mail"
	"github.com/wneessen/go-mail/smtp"
)

const (
	// SendTimeout bounds a delivery up to the end of the message.
	SendTimeout = 20 * time.Second
	// answerTimeout bounds the wait for the verdict on a whole message. It is
	// long, because a relay that is still scanning will deliver it anyway.
	answerTimeout = 2 * time.Minute
)

// relay is an SMTP server. Each letter has a connection of its own.
type relay struct {
	address, helo         string
	user, password        string
	implicitTLS, loopback bool
	tls                   *tls.Config
	sendTimeout           time.Duration
}

func (r *relay) deliver(ctx context.Context, letter Letter, message *gomail.Msg) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	deadline := time.AfterFunc(r.sendTimeout, func() { cancel(context.DeadlineExceeded) })
	defer deadline.Stop()
	err := r.converse(ctx, message, func() error {
		if letter.BeforeHandOver != nil {
			if err := letter.BeforeHandOver(ctx); err != nil {
				return err
			}
		}
		deadline.Reset(answerTimeout)
		return nil
	})
	if err == nil {
		return nil
	}
	// The cause is flattened to text, so that no wrapped error keeps a secret.
	login := base64.StdEncoding.EncodeToString([]byte("\x00" + r.user + "\x00" + r.password))
	_, token, _ := strings.Cut(letter.Link, "token=")
	cause := redact(err.Error(), token, letter.Code, r.password, login, base64.StdEncoding.EncodeToString([]byte(r.password)))
	for _, mark := range []error{ErrPermanent, ErrUnanswered} {
		if errors.Is(err, mark) {
			return fmt.Errorf("%w%s", mark, strings.TrimPrefix(cause, mark.Error()))
		}
	}
	if ctx.Err() != nil {
		return fmt.Errorf("send through --smtp-url: %w", context.Cause(ctx))
	}
	return fmt.Errorf("send through --smtp-url: %s", cause)
}

func (r *relay) converse(ctx context.Context, message *gomail.Msg, beforeHandOver func() error) error {
	client, err := gomail.NewClient(r.tls.ServerName,
		gomail.WithHELO(r.helo),
		gomail.WithTimeout(r.sendTimeout+answerTimeout),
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
	if err := sendEnvelope(session, message); err != nil {
		return err
	}
	body, err := session.Data()
	if err != nil {
		return fmt.Errorf("DATA: %w", err)
	}
	if _, err := message.WriteTo(body); err != nil {
		return fmt.Errorf("write the message: %w", err)
	}
	if err := beforeHandOver(); err != nil {
		return err
	}
	// Close sends the final dot and reads the verdict.
	if err := body.Close(); err != nil {
		if _, answered := errors.AsType[*textproto.Error](err); !answered {
			return fmt.Errorf("%w: %w", ErrUnanswered, err)
		}
		return fmt.Errorf("the message was refused: %w", err)
	}
	_ = session.Quit() // The server has the message: a failure now must not send it again.
	return nil
}

func sendEnvelope(session *smtp.Client, message *gomail.Msg) error {
	from, err := message.GetSender(false)
	if err != nil {
		return err
	}
	to := message.GetTo()[0].String()
	if offered, _ := session.Extension("SMTPUTF8"); !offered && !isASCII(to) {
		return fmt.Errorf("%w: the address is not ASCII and the server does not offer SMTPUTF8", ErrPermanent)
	}
	if err := session.Mail(from); err != nil {
		return fmt.Errorf("MAIL FROM: %w", err)
	}
	if err := session.Rcpt(to); refusesRecipient(err) {
		return fmt.Errorf("%w: RCPT TO: %w", ErrPermanent, err)
	} else if err != nil {
		return fmt.Errorf("RCPT TO: %w", err)
	}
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

// badRecipient matches the statuses that blame the recipient's address: no such
// mailbox or domain, bad syntax, moved, null MX and disabled (RFC 3463, RFC 7505).
var badRecipient = regexp.MustCompile(`^5\.(1\.(1|2|3|6|10)|2\.1)\b`)

// refusesRecipient reads a failed RCPT. A bare 550 is not enough: relays hold
// back their refusals of the sender, the client or a quota until RCPT, and an
// operator can mend those.
func refusesRecipient(err error) bool {
	reply, answered := errors.AsType[*textproto.Error](err)
	return answered && reply.Code >= 500 && badRecipient.MatchString(reply.Msg)
}
