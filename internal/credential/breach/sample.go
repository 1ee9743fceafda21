package breach

import (
	"crypto/sha1"
	"fmt"
	"slices"
	"strings"
)

// SamplePassword is in the Sample corpus, and is long enough to pass every other rule.
const SamplePassword = "correct horse battery staple"

var samplePasswords = []string{
	SamplePassword,
	"correcthorsebatterystaple",
	"passwordpassword",
	"password12345678",
	"123456789012345",
	"1234567890123456",
	"aaaaaaaaaaaaaaa",
	"abcdefghijklmnop",
	"qwertyuiopasdfghjkl",
	"iloveyouiloveyou",
	"letmeinletmeinletmein",
	"this is my password",
}

// Sample returns a corpus file of a few obviously bad passwords. It shows the check at work and protects nobody.
func Sample() []byte {
	var rows []string
	for _, password := range samplePasswords {
		rows = append(rows, fmt.Sprintf("%X:1\n", sha1.Sum([]byte(password))))
	}
	slices.Sort(rows)
	return []byte(strings.Join(rows, ""))
}
