package mail

import (
	"context"
	"errors"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/mailtest"
)

func wantRetry(t *testing.T, err error, cause string) {
	t.Helper()
	if err == nil || errors.Is(err, ErrPermanent) || !strings.Contains(err.Error(), cause) {
		t.Errorf("want a temporary error with %q, got %v", cause, err)
	}
}

func TestConcurrentDeliveryOverEachKindOfConnection(t *testing.T) {
	for _, options := range [][]mailtest.Option{nil, {mailtest.ImplicitTLS}, {mailtest.NoTLS}} {
		server := mailtest.Start(t, options...)
		mailer := open(t, Options{SMTPURL: server.URL})
		var senders sync.WaitGroup
		for range 5 {
			senders.Go(func() {
				if err := mailer.Send(t.Context(), letter("reset")); err != nil {
					t.Error(options, err)
				}
			})
		}
		senders.Wait()
		if got := server.Await("owner@example.com", 5).Token(); got != token {
			t.Errorf("token %q", got)
		}
	}
}

func TestWhatAnOperatorCanFixIsRetried(t *testing.T) {
	server := mailtest.Start(t)
	untrusted, _, _ := strings.Cut(server.URL, "?")
	untrustedImplicit, _, _ := strings.Cut(mailtest.Start(t, mailtest.ImplicitTLS).URL, "?")
	for location, cause := range map[string]string{
		untrusted:         "certificate",
		untrustedImplicit: "certificate",
		strings.Replace(server.URL, "s3cret", "wrong", 1):         "authentication failed",
		"smtp://" + server.URL[strings.Index(server.URL, "@")+1:]: "MAIL FROM",
	} {
		wantRetry(t, open(t, Options{SMTPURL: location}).Send(t.Context(), letter("reset")), cause)
	}
	mailer := open(t, Options{SMTPURL: server.URL})
	server.Down()
	wantRetry(t, mailer.Send(t.Context(), letter("reset")), "refused")
	server.Up()
	check.NoError(t, mailer.Send(t.Context(), letter("reset")))
}

func TestARemoteServerMustOfferSTARTTLS(t *testing.T) {
	mailer := open(t, Options{SMTPURL: "smtp://mail.example.com"})
	local := open(t, Options{SMTPURL: mailtest.Start(t, mailtest.NoTLS).URL})
	mailer.transport.(*relay).address = local.transport.(*relay).address
	wantRetry(t, mailer.Send(t.Context(), letter("reset")), "STARTTLS")
}

func TestARefusedMessageIsRetriedAndHidesTheToken(t *testing.T) {
	server := mailtest.Start(t)
	mailer := open(t, Options{SMTPURL: server.URL})
	for _, code := range []int{451, 530, 550, 554} {
		server.Reject(code)
		err := mailer.Send(t.Context(), letter("reset"))
		if err == nil || errors.Is(err, ErrPermanent) || !strings.Contains(err.Error(), "token=[hidden]") {
			t.Errorf("%d: %v", code, err)
		}
	}
	if got := redact("token=3D"+token[:20]+"=\n"+token[20:40]+"...", token); got != "token=3D[hidden]= [hidden]..." {
		t.Errorf("a wrapped token became %q", got)
	}
}

func TestOnlyARefusalOfTheRecipientItselfIsPermanent(t *testing.T) {
	server := mailtest.Start(t)
	mailer := open(t, Options{SMTPURL: server.URL})
	none := [3]int{-1, -1, -1} // as in Exim's "550 relay not permitted"
	for status, permanent := range map[[3]int]bool{
		{5, 1, 1}: true, {5, 1, 10}: true, {5, 2, 1}: true,
		{5, 1, 0}: false, {5, 1, 8}: false, {5, 7, 1}: false, {5, 4, 5}: false, {5, 2, 0}: false, {5, 2, 121}: false, {4, 2, 2}: false, none: false,
	} {
		code := 550
		if status[0] == 4 {
			code = 450
		}
		server.RejectRecipients(code, status)
		if err := mailer.Send(t.Context(), letter("reset")); err == nil || errors.Is(err, ErrPermanent) != permanent {
			t.Errorf("%v: %v", status, err)
		}
	}
}

func TestNonASCIIAddressNeedsSMTPUTF8(t *testing.T) {
	sent := letter("reset")
	sent.To = "büro@bücher.example"
	server := mailtest.Start(t)
	check.NoError(t, open(t, Options{SMTPURL: server.URL}).Send(t.Context(), sent))
	server.Await(sent.To, 1)
	err := open(t, Options{SMTPURL: mailtest.Start(t, mailtest.NoSMTPUTF8).URL}).Send(t.Context(), sent)
	if !errors.Is(err, ErrPermanent) || !strings.Contains(err.Error(), "SMTPUTF8") {
		t.Error(err)
	}
}

func TestContextEndsAHungDelivery(t *testing.T) {
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	check.NoError(t, err)
	defer silent.Close()
	slow := mailtest.Start(t)
	slow.SetDelay(time.Hour)
	for _, location := range []string{slow.URL, "smtp://" + silent.Addr().String(), "smtps://" + silent.Addr().String()} {
		ctx, cancel := context.WithTimeout(t.Context(), 150*time.Millisecond)
		err := open(t, Options{SMTPURL: location}).Send(ctx, letter("reset"))
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Error(err)
		}
	}
}

func TestUnusualAddressesReachARelayThatLacksSMTPUTF8(t *testing.T) {
	server := mailtest.Start(t, mailtest.NoSMTPUTF8)
	mailer := open(t, Options{SMTPURL: server.URL})
	for stored, envelope := range map[string]string{
		"ines@Bücher.example":     "ines@xn--bcher-kva.example",
		"taro..k@carrier.example": "taro..k@carrier.example",
		"taro.@carrier.example":   "taro.@carrier.example",
	} {
		sent := letter("reset")
		sent.To = stored
		check.NoError(t, mailer.Send(t.Context(), sent))
		server.Await(envelope, 1)
	}
}

func TestTheAnswerToAWholeMessageIsAwaitedPastTheSendTimeout(t *testing.T) {
	t.Parallel()
	server := mailtest.Start(t)
	server.AnswerAfter(4 * time.Second)
	mailer := open(t, Options{SMTPURL: server.URL})
	mailer.transport.(*relay).sendTimeout = 3 * time.Second
	check.NoError(t, mailer.Send(t.Context(), letter("reset")))
}
