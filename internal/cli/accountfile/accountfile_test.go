package accountfile_test

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/pglatch/pglatch/internal/cli/accountfile"
)

type (
	row     = accountfile.Row
	columns = accountfile.Columns
)

func read(input io.Reader, chosen columns) (rows []row, err error) {
	file := accountfile.New(input, chosen)
	for r, err := range file.Rows() {
		if err != nil {
			return rows, err
		}
		rows = append(rows, r)
	}
	if file.InDoubt() {
		return rows, errors.New(file.Questions())
	}
	return rows, nil
}

func utf16(text string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

// Each export holds the same account, on the given line.
var exports = map[string]struct {
	text string
	line int
}{
	"plain":               {"email,password_hash\né@x.test,\"a,b\"\n", 2},
	"mark and CRLF":       {"\uFEFFEmail,PasswordHash\r\né@x.test,\"a,b\"\r\n", 2},
	"lone CR":             {"email;password\r\ré@x.test;a,b\r", 3},
	"UTF-16":              {utf16("E-mail\tPassword Hash\r\né@x.test\ta,b"), 2},
	"empty tab fields":    {"id\temail\tname\tencrypted_password\n\té@x.test\t\ta,b\n", 2},
	"sep line":            {"sep=;\nemail;password_digest\né@x.test;a,b\n", 3},
	"title and blanks":    {"\n[Users], by \"ops\" a@x.test\n,,\nemail,password\n\n , \n\né@x.test,\"a,b\"\n,\n", 8},
	"title over a state":  {"Users,1 May,\nemail,password,enabled\né@x.test,\"a,b\",true\n", 3},
	"padding":             {" EMAIL ADDRESS , password \n  é@x.test\u00A0, \" a,b \"\n", 2},
	"extra columns":       {"password,name,NormalizedEmail,email\n\"a,b\",\"one\n\ntwo\",X,é@x.test,,\n", 2},
	"trailing separator":  {"email;password;\né@x.test;a,b;\n", 2},
	"in the header alone": {"email;password;\né@x.test;a,b\n", 2},
	"JSON Lines":          {"\uFEFF\n{\"id\":[1],\"Email\":\" \\u00e9@x.test\",\"passwordHash\":\"a,b\"}\r\n\n", 2},
	"JSON array":          {"\uFEFF [\n {\n  \"email\": \"é@x.test\",\n  \"password\": \"a,b\"\n }\n]\n", 1},
	"Auth0 identifiers":   {`{"passwordHash":"a,b","identifiers":[{"type":"username","value":"e"},{"type":"email","value":"é@x.test"}]}`, 1},
	"Django dumpdata":     {`{"model":"auth.user","pk":1,"fields":{"password":"a,b","email":"é@x.test"}}`, 1},
}

func TestExportsAreReadAlike(t *testing.T) {
	for name, export := range exports {
		want := []row{{Line: export.line, Email: "é@x.test", Hash: "a,b"}}
		for _, input := range []io.Reader{strings.NewReader(export.text), iotest.OneByteReader(strings.NewReader(export.text))} {
			if got, err := read(input, columns{}); err != nil || !slices.Equal(got, want) {
				t.Errorf("%s: got %v, %v; want %v", name, got, err, want)
			}
		}
	}
}

func TestABadRowSpoilsOnlyItself(t *testing.T) {
	const header, object = "email,password,name\n", `{"email":"b@x.test","password":"h"}` + "\n"
	for _, c := range []struct{ before, bad, naming string }{
		{header, "a@x.test,$argon2id$v=19$m=8,t=1,p=1$SECRET$SECRET", "split at its commas"},
		{header, "a@x.test,SECRET,x,y", "this row has 4"},
		{header, "a@x.test", "this row has 1"},
		{header, ",SECRET,", "email is empty"},
		{header, "a@x.test,SEC\"RET,", "quote"},
		{header, "\xe9@x.test,SECRET,", "not UTF-8"},
		{header, "a\x00@x.test,SECRET,", "NUL"},
		{object, `{"email":"a@x.test","password":"SECRET"`, "whole JSON object"},
		{object, `{"email":"a@x.test","password":"SECRET"}{}`, "whole JSON object"},
		{object, `{"password":"SECRET"}`, "--email-column"},
		{"\n", `{"emails":[{"address":"a@gmail.test"}],"services":{"bcrypt":"SECRET"}}`, "--email-column"},
		{object, `{"email":1,"password":"SECRET"}`, "not a JSON string"},
		{object, `{"email":"\ud800@x.test","password":"SECRET"}`, "damaged"},
		{object, "{\"email\":\"\xe9@x.test\",\"password\":\"SECRET\"}", "not UTF-8"},
	} {
		after := map[string]string{header: "b@x.test,h,\n", object: object, "\n": object}[c.before]
		rows, err := read(strings.NewReader(c.before+c.bad+"\n"+after), columns{})
		if err != nil || len(rows) < 2 {
			t.Fatalf("%q: got %v, %v", c.bad, rows, err)
		}
		bad, next := rows[len(rows)-2], rows[len(rows)-1]
		if bad.Line != 2 || bad.Fault == nil || !strings.Contains(bad.Fault.Error(), c.naming) || strings.Contains(bad.Fault.Error(), "SEC") {
			t.Errorf("%q: got %v, want a fault on line 2 that names %q", c.bad, bad, c.naming)
		}
		if next != (row{Line: 3, Email: "b@x.test", Hash: "h"}) {
			t.Errorf("%q: the next row is %v", c.bad, next)
		}
	}
}

func TestAFileInDoubtIsRefused(t *testing.T) {
	for text, naming := range map[string]string{
		"\uFEFF\n ":              "empty",
		"[\n{},":                 "item 2: the JSON array is broken",
		"[{}":                    "item 2: the JSON array is broken",
		"[{} {}]":                "item 2: the JSON array is broken",
		"[]\n[]":                 "goes on after",
		`[{"email":"a@x.test"}]`: "--hash-column",
		"{\n \"realm\": \"a\",\n \"users\": [{\"email\": \"a@x.test\"":           "jq -c '.users[]?'",
		`{"data":{"by":"o@x.test","our people":[{"email":"a@x.test"}]}}`:         `jq -c '.data."our people"[]?'`,
		`{"users":{"u1":{"email":"a@x.test"},"u2":{"email":"b@x.test"}}}`:        "jq -c '.users[]?'",
		`[{"type":"header"},{"type":"table","data":[{"email":"a@x.test"}]}]`:     "jq -c '.[].data[]?'",
		"{\n \"email\": \"a@x.test\",\n \"password\": \"h\"\n}":                  "jq -c . if",
		`[{"model":"auth.user","fields":{}},{"model":"otp.device","fields":{}}]`: "export the users alone",
		"- email: a@x.test\n  password: " + strings.Repeat("h", 60):              "YAML",
		"users:\n  - {email: a@x.test, password: " + strings.Repeat("h", 60):     "YAML",
		"Account,,Two factor\nemail,password,enabled\na@x.test,h,true":           `"Two factor" stands above the column "enabled" on line 2`,
		"a@x.test,!\nb@x.test,!\n":                                               "has no header",
		"login,secret\na@x.test," + strings.Repeat("h", 60):                      "--email-column",
		"# users\n{\"id\":1}":                     "line 2 is JSON",
		"// users\n[\n{}]":                        "line 2 is JSON",
		"login,password\n":                        "--email-column",
		"email;secret\n":                          "--hash-column",
		"email,Password,password_hash\n":          `"Password" and "password_hash"`,
		"email,pass,password\n":                   `"pass" and "password"`,
		"email,mail,password\n":                   "--email-column",
		`{"email":"a","email":"b","password":""}`: "two columns",
		"e\x00m\x00a\x00i\x00l\x00":               "line 1: the text is not UTF-8",
		"email,password\na,\"b\nc,d\n":            "line 2: a quote opens",
		"a@x.test," + strings.Repeat("h", 60) + "\nemail,password\n": "line 1 looks like an account, but the file has no header",
	} {
		if _, err := read(strings.NewReader(text), columns{}); err == nil || !strings.Contains(err.Error(), naming) {
			t.Errorf("%q: got %v, want an error that names %q", text, err, naming)
		}
	}
}

func TestAChosenColumnSettlesIt(t *testing.T) {
	rows, err := read(strings.NewReader("User Name,email,password,Password\na,b,c,d\n"), columns{Email: "username", Hash: "Password"})
	if want := []row{{Line: 2, Email: "a", Hash: "d"}}; err != nil || !slices.Equal(rows, want) {
		t.Errorf("got %v, %v; want %v", rows, err, want)
	}
}

func TestALongRowIsRefusedWithoutReadingOn(t *testing.T) {
	for start, filler := range map[string]string{"email,password\n": "x", "email,password\na,\"": "x\n", "{}\n{": "x", `[{},"`: "x"} {
		input := strings.NewReader(start + strings.Repeat(filler, 4*accountfile.MaxRowBytes))
		_, err := read(input, columns{})
		if err == nil || !strings.Contains(err.Error(), " 2: the row is longer") || input.Size()-int64(input.Len()) > 2*accountfile.MaxRowBytes {
			t.Errorf("%q: got %v with %d bytes unread", start, err, input.Len())
		}
	}
}

func TestALongDocumentOnOneLineIsNamed(t *testing.T) {
	text := `{"users":[` + strings.Repeat(`{"email":"a@x.test"},`, accountfile.MaxRowBytes/10) + "{}]}"
	if _, err := read(strings.NewReader(text), columns{}); err == nil || !strings.Contains(err.Error(), ".users[]") {
		t.Errorf("got %v", err)
	}
}

func TestAFailedReadIsNotTheEndOfTheFile(t *testing.T) {
	broken := errors.New("the disk failed")
	rows, err := read(io.MultiReader(strings.NewReader("email,password\na@x.test,cut"), iotest.ErrReader(broken)), columns{})
	if !errors.Is(err, broken) || len(rows) > 0 {
		t.Errorf("got %v, %v", rows, err)
	}
}

func FuzzRows(f *testing.F) {
	for _, export := range exports {
		f.Add(export.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		rows, _ := read(strings.NewReader(text), columns{})
		previous, lastLine := 0, 1+strings.Count(text, "\n")+strings.Count(text, "\r")
		if strings.Contains(text, "[") {
			lastLine += strings.Count(text, ",") // The items of an array may share a line.
		}
		for _, r := range rows {
			if r.Line <= previous || r.Line > lastLine {
				t.Fatalf("line %d follows %d, in a file of at most %d", r.Line, previous, lastLine)
			}
			previous = r.Line
			if values := r.Email + r.Hash; (r.Fault == nil) == (r.Email == "") || !utf8.ValidString(values) || strings.Contains(values, "\x00") {
				t.Fatalf("a row that the database could not take: %#v", r)
			}
		}
	})
}
