package flows

import (
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestAPINIsSetProvedAndChanged(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	owner := s.signedIn()
	tryPIN(owner, rightPIN).Expect(401, "INVALID_PIN")
	setPIN(owner)
	owner.Post("/pin", object{"pin": freshPIN, "password": right}).Expect(409, "CONFLICT")
	check.Equal(t, "amr", amr(t, tryPIN(owner, rightPIN)), "pwd pin")
	check.Equal(t, "amr of a refreshed token", amr(t, owner.Post("/token", nil)), "pwd")
	tryPIN(s.neighbour(), rightPIN).Expect(401, "INVALID_PIN")

	owner.Post("/pin", object{"pin": freshPIN, "currentPin": wrongPIN}).Expect(401, "INVALID_PIN")
	owner.Post("/pin", object{"pin": freshPIN, "currentPin": rightPIN}).Expect(204, "")
	check.Equal(t, "notices", s.DB.Count("latch.mail WHERE kind = 'pin_set'"), 2)
	tryPIN(owner, rightPIN).Expect(401, "INVALID_PIN")
	tryPIN(owner, freshPIN).Expect(200, "")
}

func TestABurstOfWrongPINsHasThreeCompared(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	owner := s.signedIn()
	setPIN(owner)
	got := burst(12, func(i int) servertest.Reply {
		if i%2 == 0 {
			return owner.Post("/pin", object{"pin": freshPIN, "currentPin": wrongPIN})
		}
		return tryPIN(owner, wrongPIN)
	})
	if got["401 INVALID_PIN"] != 3 || got["429 PIN_LOCKED"] != 9 {
		t.Errorf("got %v, want 3 wrong and 9 locked", got)
	}
	expectPause(t, tryPIN(s.signedIn(), rightPIN), "PIN_LOCKED")
	check.Equal(t, "PINs read", s.read("pin"), 3)
	s.DB.Elapse(15 * time.Minute)
	tryPIN(owner, rightPIN).Expect(200, "")
}

func TestAForgottenPINIsRemovedWithItsLock(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	owner := s.signedIn()
	setPIN(owner)
	for range 3 {
		tryPIN(owner, wrongPIN).Expect(401, "INVALID_PIN")
	}
	owner.Post("/pin/remove", object{"password": right}).Expect(204, "")
	tryPIN(owner, rightPIN).Expect(401, "INVALID_PIN")
	setPIN(owner)
	tryPIN(owner, rightPIN).Expect(200, "")
}
