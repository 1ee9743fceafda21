// Package mailtest receives mail in tests, through a real SMTP server on
// loopback or a folder, and reads it back with the standard library's parsers.
package mailtest

import (
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/mail"
	"regexp"
	"strings"
	"testing"
	"time"
)

const patience = time.Minute

var linkPattern = regexp.MustCompile(`https?://\S*[?&#]token=([^&#\s]+)\S*`)

var codePattern = regexp.MustCompile(`(?m)^[0-9A-Z]{4}-[0-9A-Z]{4}-[0-9A-Z]{4}$`)

// Message is a received message, decoded.
type Message struct {
	To, Subject, Text, HTML string
}

// Link is the first address in the text that carries a token, or "".
func (m Message) Link() string { return linkPattern.FindString(m.Text) }

// Token is the token as it is written in Link, or "".
func (m Message) Token() string {
	if match := linkPattern.FindStringSubmatch(m.Text); match != nil {
		return match[1]
	}
	return ""
}

// Code is the code that has a line of the text to itself, or "".
func (m Message) Code() string { return codePattern.FindString(m.Text) }

func parse(raw io.Reader) (Message, error) {
	received, err := mail.ReadMessage(raw)
	if err != nil {
		return Message{}, err
	}
	to, toErr := mail.ParseAddress(received.Header.Get("To"))
	subject, subjectErr := new(mime.WordDecoder).DecodeHeader(received.Header.Get("Subject"))
	_, params, typeErr := mime.ParseMediaType(received.Header.Get("Content-Type"))
	if err := errors.Join(toErr, subjectErr, typeErr); err != nil {
		return Message{}, err
	}
	message := Message{To: to.Address, Subject: subject}
	parts := multipart.NewReader(received.Body, params["boundary"])
	for {
		part, err := parts.NextPart()
		if err == io.EOF { //nolint:errorlint // a wrapped EOF means the message was cut short
			return message, nil
		}
		if err != nil {
			return Message{}, err
		}
		body, err := io.ReadAll(part)
		if err != nil {
			return Message{}, err
		}
		content := strings.ReplaceAll(string(body), "\r\n", "\n")
		if strings.HasPrefix(part.Header.Get("Content-Type"), "text/html") {
			message.HTML = content
		} else {
			message.Text = content
		}
	}
}

func await(t testing.TB, messages func() []Message, to string, n int) Message {
	t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(10 * time.Millisecond) {
		seen := 0
		for _, message := range messages() {
			if message.To != to {
				continue
			}
			if seen++; seen == n {
				return message
			}
		}
		if time.Now().After(deadline) {
			t.Fatalf("waited %s for message %d to %s: %d arrived", patience, n, to, seen)
		}
	}
}
