package report

import (
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/operate/show"
	"github.com/pglatch/pglatch/internal/test/check"
)

func TestAShellReadsEachLoginAsOneUnchangedWord(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	alphabet := []rune("ab@'\"`$(){}[]*?~!#&|;<>=%^ -é")
	words := []string{"o'brien@example.com", "$(echo x)@example.com", ""}
	for range 500 {
		word := make([]rune, 1+random.IntN(6))
		for i := range word {
			word[i] = alphabet[random.IntN(len(alphabet))]
		}
		words = append(words, strings.Trim(string(word), ` "`))
	}
	line, safe := show.ShellLine(words)
	check.Equal(t, "safe", safe, true)
	shell := exec.Command("sh", "-c", `printf '%s\n' `+line)
	shell.Dir = t.TempDir()
	printed, err := shell.CombinedOutput()
	check.NoError(t, err)
	check.Equal(t, "the words", string(printed), strings.Join(words, "\n")+"\n")

	for _, word := range []string{"a\nb", "a\x15b", "a\u202eb", `a\'b`} {
		if line, safe := show.ShellLine([]string{word}); safe {
			t.Errorf("%q is suggested as %s", word, line)
		}
	}
	check.Equal(t, "a login like a flag", strings.Join(show.WithOperand([]string{"status"}, "--dev"), " "), "status -- --dev")
}

func TestMoments(t *testing.T) {
	now := time.Date(2026, 1, 31, 12, 0, 0, 0, time.UTC)
	for text, hoursAgo := range map[string]float64{
		"2h": 2, "7d": 168, "2026-01-31": 12, "2026-01-31 09:00": 3, "2026-01-31T09:00:00Z": 3,
		"2026-01-31T09:00+02:00": 5, "2026-01-31 09:00:00.000-01": 2,
	} {
		var moment Moment
		check.NoError(t, moment.UnmarshalText([]byte(text)))
		check.Equal(t, text, now.Sub(moment.resolve(now, now)).Hours(), hoursAgo)
	}
}

func TestEverySpanFitsTheTimeline(t *testing.T) {
	for span := time.Second; span <= longestSpan; span += span / 50 {
		if bucket := bucketFor(span); span/bucket > columns {
			t.Fatalf("%s makes %d buckets of %s", span, span/bucket, bucket)
		}
	}
}
