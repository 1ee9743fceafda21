package accountfile_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/cli/accountfile"
)

// export makes a file of one account from JSON members, or from name=value pairs with | between them.
func export(extra string) string {
	if strings.HasPrefix(extra, `"`) {
		return `{"email":"a@x.test","password":"h",` + extra + "}"
	}
	header, values := "email\tpassword", "a@x.test\th"
	for pair := range strings.SplitSeq(extra, "|") {
		name, value, _ := strings.Cut(pair, "=")
		header, values = header+"\t"+name, values+"\t"+value
	}
	return header + "\n" + values
}

func statesOf(text string, chosen columns) string {
	rows, err := read(strings.NewReader(text), chosen)
	if err != nil {
		return err.Error()
	}
	var states []string
	for _, r := range rows {
		if r.Fault != nil {
			return r.Fault.Error()
		}
		for state, name := range map[accountfile.State]string{
			accountfile.Deleted:  "deleted",
			accountfile.Disabled: "disabled", accountfile.SecondFactor: "factor", accountfile.Unconfirmed: "unconfirmed", accountfile.MustReset: "reset",
		} {
			if r.Is(state) {
				states = append(states, name)
			}
		}
	}
	return strings.Join(states, " ")
}

func TestStatesAreReadAsOtherSystemsSpellThem(t *testing.T) {
	for want, exports := range map[string][]string{
		"": {
			"is_active=t", "enabled=\x01", "deleted_at=NULL", `deleted_at=\N`, "deleted_at=0000-00-00 00:00:00", "banned=", "Status=Active",
			"banned_until=2001-01-01 00:00:00+00", "locked_until=1/2/2001", "locked_until=1000000000000", "LockoutEnd=",
			"banned=true|banExpires=2001-01-01T00:00:00.000Z", "suspended_at=2001-01-01|suspended_till=2001-02-01", "otp_required_for_login=f",
			"email_verified_at=3/4/2020 9:15", "confirmed_at=3/4/25 9:15", "ID=1|First Name=Ada|created_at=2020-01-01",
			`"mfaInfo":[ ]`, `"groups":[],"_id":{"$oid":"1"}`,
		},
		"disabled": {
			"is_active=f", "IsActive=FALSE", `enabled=\0`, "status=inactive",
			"banned_until=2925-01-01 00:00:00+00", "banned_until=infinity", "banned_until=294276-12-31 23:59:59+00", "locked_until=253402300799",
			"LockoutEnd=9999-12-31 23:59:59.9999999 +00:00", "LockoutEnd=12/31/9999 11:59:59 PM", "suspended_till=31.12.2999",
			"banned=true|banExpires=", "banned=1|ban_expires=32503680000000", "is_active=1|blocked=1",
			`"blocked":true`, `"Enabled":false`, `"disabled":true,"disabled":false`,
		},
		"deleted": {
			"deleted_at=2020-01-02 03:04:05.123456", "is_deleted=1", "deleted_at=04-Mar-25", "status=deleted",
			`"deletedAt":{"$date":{"$numberLong":"1600000000000"}}`,
		},
		"factor": {
			"TwoFactorEnabled=1", "two_factor_secret=abc|two_factor_confirmed_at=NULL", "otp_required_for_login=t", `"totp":true`, `"mfaInfo":[{}]`,
		},
		"unconfirmed": {
			"email_verified_at=NULL", "confirmed_at=", "email_confirmed_at=", "EmailConfirmed=0", "UserStatus=UNCONFIRMED",
			`"emailVerified":false`, `"emailVerified":null`,
			`"identifiers":[{"type":"email","value":"a@x.test","verified":false}]`, `"Attributes":[{"Name":"email_verified","Value":"false"}]`,
		},
		"reset": {"UserStatus=RESET_REQUIRED", "password_reset_required=1"},
	} {
		for _, extra := range exports {
			if got := statesOf(export(extra), columns{}); got != want {
				t.Errorf("%q: got %q, want %q", extra, got, want)
			}
		}
	}
}

func TestAnUnknownColumnIsAskedAbout(t *testing.T) {
	for extra, want := range map[string]string{
		"role=BANNED":                            "role: BANNED in 1 row\n  --disabled-if=role=BANNED",
		"approved=false":                         "--active-column=approved",
		"locked_at=2020-01-02 03:04:05":          "--locked-until-column=locked_at",
		"checked_on=":                            "checked_on: (empty) in 1",
		"=1":                                     "--ignore-column='column 3'",
		"it's $(x), y=1":                         `--ignore-column='it'\''s $(x)  y'`,
		"a\x1b[2J=1":                             `"a\x1b[2J": 1 in 1`,
		"app_secret=SECRET":                      "app_secret: (not shown) in 1",
		"x=SECRET234567ABCD":                     "x: (not shown) in 1",
		`"groups":["staff","banned"]`:            `["staff","banned"] in 1`,
		`"verifiable_addresses":[{"value":"a"}]`: "--ignore-column=verifiable_addresses",
		"unverified_email_addresses=a":           "--ignore-column=unverified_email_addresses",
		`"a":{"b":{"mfa":true}}`:                 "--second-factor-column=a.b.mfa",
		`"credentials":{"totp":{}}`:              "--second-factor-column=credentials.totp",
		`"credentials":[{"type":"otp"}]`:         "--second-factor-column=credentials.otp",

		`"identifiers":[{"type":"totp","value":"k"}]`:                        "--second-factor-column=identifiers.totp",
		`"identifiers":[{"type":"email","value":"a@x.test","blocked":true}]`: "--disabled-column=identifiers.blocked",
		`"Attributes":[{"Name":"phone","Value":"1","mfa":true}]`:             "--second-factor-column=Attributes.mfa",
	} {
		got := statesOf(export(extra), columns{})
		if !strings.Contains(got, want) || !strings.Contains(got, "--ignore-other-columns") || strings.Contains(got, "SECRET") || strings.Contains(got, "\x1b") {
			t.Errorf("%q: got %q, want %q", extra, got, want)
		}
		if got := statesOf(export(extra), columns{IgnoreOthers: true}); got != "" {
			t.Errorf("%q, ignored: got %q", extra, got)
		}
	}
}

func TestARareBanIsListedAmongManyValues(t *testing.T) {
	text := "email,password,role\n"
	for i := range 400 {
		text += fmt.Sprintf("a@x.test,h,%d\n", i/2)
	}
	if got := statesOf(text+"a@x.test,h,banned\n", columns{}); !strings.Contains(got, "banned in 1") || len(got) > 600 {
		t.Errorf("got %q", got)
	}
}

func TestARareValueIsListedAmongFew(t *testing.T) {
	text := "email,password,plan\n"
	for i := range 20 {
		text += fmt.Sprintf("a@x.test,h,%d\n", i/2)
	}
	if got := statesOf(text+"a@x.test,h,frozen\n", columns{}); !strings.Contains(got, "frozen in 1") {
		t.Errorf("got %q", got)
	}
}

func TestNamingOneStatusDoesNotSettleTheOthers(t *testing.T) {
	const text = "email,password,status\na@x.test,h,active\nb@x.test,h,frozen\nc@x.test,h,on_hold\n"
	chosen := columns{Conditions: []accountfile.Condition{{Column: "status", Value: "frozen", State: accountfile.Disabled}}}
	if got := statesOf(text, chosen); !strings.Contains(got, "status: on_hold in 1 row\n") {
		t.Errorf("got %q", got)
	}
	chosen.Ignored = []string{"status"}
	if got := statesOf(text, chosen); got != "disabled" {
		t.Errorf("with the others ignored: got %q", got)
	}
}

func TestAStateThatCannotBeReadIsAskedAboutEvenIfOthersAreIgnored(t *testing.T) {
	for _, extra := range []string{
		"is_active=", "is_active=NULL", "is_active=2", "banned=SECRET1", "deleted_at=yesterday", "banned_until=45000", "banned_until=1/1/30",
		"banned_until=2999-13-01", "banned_until=2001-01-01 25:00", "locked_until=-1", "status=1", "status=", "email_verified=SECRET1",
		"confirmed_at=1/1/70",
	} {
		_, err := read(strings.NewReader(export(extra)), columns{IgnoreOthers: true})
		if err == nil || !strings.Contains(err.Error(), "cannot be read") || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%q: got %v", extra, err)
		}
	}
}

func TestNoFlagThatIsOfferedDisablesTheActive(t *testing.T) {
	got := statesOf(export("is_active=NULL"), columns{})
	if !strings.Contains(got, "--disabled-if=is_active=false") || strings.Contains(got, "--disabled-column") {
		t.Errorf("got %q", got)
	}
}

func TestAStateIsNotLostToTheShapeOfARow(t *testing.T) {
	for text, naming := range map[string]string{
		`{"model":"user","banned":true,"fields":{"email":"a@x.test","password":"h"}}`:        "disabled",
		"email,password,banned\na@x.test,h\n":                                                "this row has 2",
		"email,password,name,staff,banned,note\na@x.test,h,Doe, J,false,true,\n":             "this row has 7",
		`{"email":"b@x.test","password":"h"}` + "\n" + export(`"confirmed_at":"2020-01-01"`): "missing from 1 of 2 rows",
	} {
		if got := statesOf(text, columns{}); !strings.Contains(got, naming) {
			t.Errorf("%q: got %q, want %q", text, got, naming)
		}
	}
}

func TestAMissingKeyMeansYesOnlyIfNoRowSaysYes(t *testing.T) {
	yes, no, silent := export(`"email_verified":true`)+"\n", export(`"email_verified":false`)+"\n", export(`"id":1`)+"\n"
	if got := statesOf(yes+no+silent, columns{}); !strings.Contains(got, "missing from 1 of 3 rows") {
		t.Errorf("with yes, no and neither: got %q", got)
	}
	if got := statesOf(no+silent, columns{}); got != "unconfirmed" {
		t.Errorf("with no and neither: got %q", got)
	}
}

func TestStrayQuotesNeverJoinTwoAccounts(t *testing.T) {
	for text, joins := range map[string]bool{
		"email,name,password\na@x.test,\"Open,A\nb@x.test,B,B\nc@x.test,Seven 7\",C\n": true,
		"banned;name;email;password\n\n0;\"Open;a@x.test;A\n1;7\";c@x.test;C\n":        true,
		"email,name,password\na@x.test,\"one, two\nthree, four, five\",A\n":            false,
		"email,name,password\na@x.test,\"copy to\nb@x.test, c@x.test\",A\n":            false,
	} {
		if got := statesOf(text, columns{}); strings.Contains(got, "over another account") != joins || !joins && got != "" {
			t.Errorf("%q: got %q", text, got)
		}
	}
}

func TestFlagsNameOtherColumns(t *testing.T) {
	x := []string{"x"}
	when := func(value string) columns {
		return columns{Conditions: []accountfile.Condition{{Column: "X", Value: value, State: accountfile.Disabled}}}
	}
	for _, c := range []struct {
		extra  string
		chosen columns
		want   string
	}{
		{"x=1", columns{Disabled: x}, "disabled"},
		{"status=0", columns{Active: []string{"Status"}}, "disabled"},
		{"#=1|⛔=1", columns{Ignored: []string{"#"}, Disabled: []string{"⛔"}}, "disabled"},
		{"x=2999-01-01", columns{LockedUntil: x}, "disabled"},
		{"x=pending", columns{Status: x}, "unconfirmed"},
		{"x=", columns{Confirmed: x}, "unconfirmed"},
		{"x=sms", columns{SecondFactor: x}, "factor"},
		{"state=Ohio", columns{Ignored: []string{"state"}}, ""},
		{`"meta":{"gone":true}`, columns{Disabled: []string{"meta.gone"}}, "disabled"},
		{`"mfa":{"kind":"sms"}`, columns{SecondFactor: []string{"mfa"}}, "factor"},
		{`"x":{"gone":{"$date":"2020-01-01"},"theme":1}`, columns{Disabled: []string{"x.gone"}, Ignored: x}, "disabled"},
		{"x=Gone", when("gone"), "disabled"},
		{"banned=1\nb@x.test\th\t2\nc@x.test\th\t0", columns{Conditions: []accountfile.Condition{{Column: "banned", Value: "2", State: accountfile.MustReset}}},
			"disabled reset"},
		{"x=sms\nb@x.test\th\tgone", columns{SecondFactor: x, Conditions: when("gone").Conditions}, "factor disabled"},
		{"x=TRUE", when("1"), "disabled"},
		{`"x":["staff","gone"]`, when("gone"), "disabled"},
		{"x=gone\nb@x.test\th\tuser\nc@x.test\th\tpending", when("gone"), "disabled unconfirmed"},
		{"x=gone", when("gon"), `a flag names the value "gon", which no row has in a column "X"`},
		{`"app_metadata":{"status":"gold"}`, columns{Ignored: []string{"app_metadata.status"}}, ""},
		{"y=1", columns{Disabled: x}, `a flag names the column "x", which the file does not have`},
		{`"y":1`, columns{Disabled: x}, `a flag names the column "x", which the file does not have`},
	} {
		if got := statesOf(export(c.extra), c.chosen); got != c.want {
			t.Errorf("%q: got %q, want %q", c.extra, got, c.want)
		}
	}
}

func TestTabsAreReadAsWrittenOrRefused(t *testing.T) {
	const (
		header  = "email\tname\tpassword\n"
		runsOn  = "a@x.test\t\"Open\tA\nb@x.test\tB\tB\nc@x.test\tSeven 7\"\tC\n"
		twoLine = "a@x.test\t\"one\ntwo\"\tA\n"
	)
	for _, c := range []struct {
		rows, tabs string
		want       []string
	}{
		{"a@x.test\tThe \"A\" Team\tA\nb@x.test\t\"B\" Side\tB\n", "", []string{"a@x.test A", "b@x.test B"}},
		{"\"a@x.test\"\t\"x y\"\t\"A\"\n\"b@x.test\"\t\"\"\t\"B\"\n", "", []string{"a@x.test A", "b@x.test B"}},
		{twoLine, "", nil},
		{twoLine, accountfile.QuotedTabs, []string{"a@x.test A"}},
		{runsOn, accountfile.PlainTabs, []string{"a@x.test A", "b@x.test B", "c@x.test C"}},
		{runsOn, "", nil},
		{"a@x.test\t\"Open\tA\nc@x.test\tSeven 7\"\tC\n", "", nil},
		{"a@x.test\t\"Open\tA\n", "", nil},
	} {
		rows, err := read(strings.NewReader(header+c.rows), columns{Tabs: c.tabs})
		var got []string
		for _, r := range rows {
			got = append(got, r.Email+" "+r.Hash)
		}
		if refused := err != nil && strings.Contains(err.Error(), "--tabs=plain"); !slices.Equal(got, c.want) || refused != (c.want == nil) {
			t.Errorf("%q as %q: got %q, %v", c.rows, c.tabs, got, err)
		}
	}
}
