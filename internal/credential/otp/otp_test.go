package otp

import (
	"bytes"
	"image/png"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"
)

// The key of RFC 6238's appendix B.
var rfcSecret = []byte("12345678901234567890")

func TestStepMatchesTheVectorsOfRFC6238(t *testing.T) {
	for seconds, code := range map[int64]string{59: "287082", 1111111109: "081804", 20000000000: "353130"} {
		if step, matched := Step(rfcSecret, code, time.Unix(seconds, 0)); !matched || step != seconds/30 {
			t.Errorf("%s at %d: got step %d, %v", code, seconds, step, matched)
		}
	}
}

func TestStepAllowsOneStepOfDriftEachWay(t *testing.T) {
	const at = 1111111109
	for drift, want := range map[int64]bool{-2: false, -1: true, 1: true, 2: false} {
		step, matched := Step(rfcSecret, "081 804", time.Unix(at+30*drift, 0))
		if matched != want || matched && step != at/30 {
			t.Errorf("drift %d: got step %d, %v", drift, step, matched)
		}
	}
	for _, code := range []string{"", "81804", "0818040", "081805", "07081804"} {
		if _, matched := Step(rfcSecret, code, time.Unix(at, 0)); matched {
			t.Errorf("%q matched", code)
		}
	}
}

func TestEnrolKeepsNamesAsTextInTheURI(t *testing.T) {
	const secret = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ"
	for email, label := range map[string]string{
		"bob+x@x.test": "bob+x@x.test", "a?secret=b&c#d/%@x.test": "a?secret=b&c#d/%@x.test",
		strings.Repeat("𐐀", 313) + "@x.test": strings.Repeat("𐐀", 100),
	} {
		enrolment, err := Enrol(rfcSecret, "Heron Weir", email)
		if err != nil {
			t.Fatal(err)
		}
		uri, err := url.Parse(enrolment.URI)
		if err != nil {
			t.Fatal(err)
		}
		if enrolment.Secret != secret || uri.Scheme != "otpauth" || uri.Host != "totp" || uri.Path != "/Heron Weir:"+label ||
			uri.RawQuery != "algorithm=SHA1&digits=6&issuer=Heron%20Weir&period=30&secret="+secret {
			t.Errorf("got %s and %s", enrolment.Secret, enrolment.URI)
		}
		if _, err := png.Decode(bytes.NewReader(enrolment.QR)); err != nil {
			t.Error(err)
		}
	}
}

func TestRecoveryCodesDifferAndHashHoweverTheyAreTyped(t *testing.T) {
	codes, hashes := NewRecoveryCodes()
	form, distinct := regexp.MustCompile(`^[a-z2-7]{4}(-[a-z2-7]{4}){5}$`), map[string]bool{}
	for i, code := range codes {
		distinct[string(hashes[i])] = true
		if !form.MatchString(code) {
			t.Errorf("%q is not six groups of four", code)
		}
		for _, typed := range []string{code, strings.ToUpper(code), strings.ReplaceAll(code, "-", ""), " " + strings.ReplaceAll(code, "-", " ") + "\n"} {
			if !bytes.Equal(HashRecoveryCode(typed), hashes[i]) {
				t.Errorf("%q is not taken for %q", typed, code)
			}
		}
	}
	if len(distinct) != 10 {
		t.Errorf("got %d distinct hashes, want 10", len(distinct))
	}
}

func TestTheURIKeepsAnyNameAndEmailWhole(t *testing.T) {
	const service, email = "Tea & Biscuits + more = 100%?", "a/b+c#d@x.test"
	enrolment, err := Enrol(rfcSecret, service, email)
	if err != nil {
		t.Fatal(err)
	}
	uri, err := url.Parse(enrolment.URI)
	if err != nil {
		t.Fatal(err)
	}
	if uri.Query().Get("issuer") != service || uri.Path != "/"+service+":"+email || strings.Contains(uri.RawQuery, "+") {
		t.Errorf("got %s", enrolment.URI)
	}
}
