package mailtest

import (
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/url"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"

	"github.com/pglatch/pglatch/internal/test/porttest"
)

// The only login the server accepts.
const (
	User     = "latch"
	Password = "s3cret/of@the:relay"
)

// Option makes a server differ from the usual one, which offers STARTTLS and SMTPUTF8.
type Option int

// The options of Start.
const (
	ImplicitTLS Option = iota
	NoTLS
	NoSMTPUTF8
)

// SMTP is a server on loopback that requires a login. It stops when the test ends.
type SMTP struct {
	URL string // for --smtp-url

	t        testing.TB
	options  []Option
	tls      *tls.Config
	address  string
	shutDown func()

	mu       sync.Mutex
	messages []Message
	delay    time.Duration
	refusal  int
	atRcpt   error
	// afterKeeping runs between keeping a message and saying so.
	afterKeeping func(*smtp.Conn)
}

// Start runs a server on a free port.
func Start(t testing.TB, options ...Option) *SMTP {
	t.Helper()
	config, caFile := selfSigned(t)
	s := &SMTP{t: t, options: options, tls: config, address: porttest.Reserve(t)}
	s.Up()
	t.Cleanup(s.Down)
	location := url.URL{Scheme: "smtp", User: url.UserPassword(User, Password), Host: s.address, RawQuery: "ca=" + url.QueryEscape(caFile)}
	if slices.Contains(options, ImplicitTLS) {
		location.Scheme = "smtps"
	}
	s.URL = location.String()
	return s
}

// Up listens again on the same port. Call Up and Down from the test's goroutine.
func (s *SMTP) Up() {
	s.t.Helper()
	if s.shutDown != nil {
		return
	}
	listener, err := net.Listen("tcp", s.address)
	if err != nil {
		s.t.Fatal(err)
	}
	down := make(chan struct{})
	server := smtp.NewServer(smtp.BackendFunc(func(conn *smtp.Conn) (smtp.Session, error) {
		return &session{server: s, conn: conn, down: down}, nil
	}))
	server.Domain = "localhost"
	server.ErrorLog = log.New(io.Discard, "", 0)
	server.EnableSMTPUTF8 = !slices.Contains(s.options, NoSMTPUTF8)
	switch {
	case slices.Contains(s.options, ImplicitTLS):
		listener = tls.NewListener(listener, s.tls)
	case slices.Contains(s.options, NoTLS):
		server.AllowInsecureAuth = true
	default:
		server.TLSConfig = s.tls
	}
	var serving sync.WaitGroup
	serving.Go(func() { _ = server.Serve(listener) })
	s.shutDown = func() {
		close(down)
		_ = listener.Close()
		serving.Wait()
		_ = server.Close()
	}
}

// Down closes the port and every connection. Received messages are kept.
func (s *SMTP) Down() {
	if s.shutDown != nil {
		s.shutDown()
		s.shutDown = nil
	}
}

// SetDelay makes the server wait before it answers each recipient, so a client
// that gives up meanwhile has delivered nothing.
func (s *SMTP) SetDelay(delay time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.delay = delay
}

// Reject refuses every message with the code, quoting its link and code as a spam
// filter might. Reject(0) accepts messages again.
func (s *SMTP) Reject(code int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refusal = code
}

// RejectRecipients refuses every recipient with the code and enhanced status.
func (s *SMTP) RejectRecipients(code int, status [3]int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.atRcpt = &smtp.SMTPError{Code: code, EnhancedCode: status, Message: "refused"}
}

// AnswerAfter makes the server keep each message at once, and wait before it says so.
func (s *SMTP) AnswerAfter(delay time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.afterKeeping = func(*smtp.Conn) { time.Sleep(delay) }
}

// NeverAnswer makes the server keep each message and hang up without saying so.
func (s *SMTP) NeverAnswer() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.afterKeeping = func(conn *smtp.Conn) { _ = conn.Conn().Close() }
}

// Messages returns the accepted messages in the order of arrival.
func (s *SMTP) Messages() []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.messages)
}

// Await waits for the nth message to an address, counting from 1.
func (s *SMTP) Await(to string, n int) Message {
	s.t.Helper()
	return await(s.t, s.Messages, to, n)
}

type session struct {
	server   *SMTP
	conn     *smtp.Conn
	down     <-chan struct{}
	loggedIn bool
	to       string
}

func (*session) Reset()                   {}
func (*session) Logout() error            { return nil }
func (*session) AuthMechanisms() []string { return []string{sasl.Plain} }

func (s *session) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, user, password string) error {
		if user != User || password != Password {
			return smtp.ErrAuthFailed
		}
		s.loggedIn = true
		return nil
	}), nil
}

func (s *session) Mail(string, *smtp.MailOptions) error {
	if !s.loggedIn {
		return smtp.ErrAuthRequired
	}
	return nil
}

func (s *session) Rcpt(to string, _ *smtp.RcptOptions) error {
	s.to = to
	s.server.mu.Lock()
	delay, answer := s.server.delay, s.server.atRcpt
	s.server.mu.Unlock()
	select {
	case <-time.After(delay):
		return answer
	case <-s.down:
		return smtp.ErrServerClosed
	}
}

func (s *session) Data(raw io.Reader) error {
	message, err := parse(raw)
	if err != nil {
		return err
	}
	message.To = s.to // the envelope decides who gets it
	s.server.mu.Lock()
	code, afterKeeping := s.server.refusal, s.server.afterKeeping
	if code == 0 {
		s.server.messages = append(s.server.messages, message)
	}
	s.server.mu.Unlock()
	if code != 0 {
		return &smtp.SMTPError{Code: code, Message: "refused " + message.Link() + " " + message.Code()}
	}
	if afterKeeping != nil {
		afterKeeping(s.conn)
	}
	return nil
}
