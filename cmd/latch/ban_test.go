package main

import (
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/operate/netlist"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

func TestBanAndUnban(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	failTimes(db, 1, ada, "login")
	prints(t, db, pgtest.Monitor, "[]\n", "bans", "--json")
	refuses(t, as(t, db, pgtest.Admin, "ban"), "", "either a network or --from")
	refuses(t, as(t, db, pgtest.Admin, "ban", "192.0.2"), "", "is not an address")
	refuses(t, as(t, db, pgtest.Admin, "ban", "0.0.0.0/0"), "", "latch siege begin")
	refuses(t, as(t, db, pgtest.Admin, "ban", "224.0.0.0/3"), "", "IPv6 /19. To stop every stranger")
	refuses(t, as(t, db, pgtest.Support, "ban", "192.0.2.1"), "", "GRANT latch_admin")

	const reason = "it \x1b[2Jwas\nthem"
	prints(t, db, pgtest.Admin, "Banned 192.0.2.0/24 for 2h.", "ban", "192.0.2.9/24", "--for=2h", "--reason", reason)
	prints(t, db, pgtest.Admin, "Banned 192.0.2.1/32 with no end.", "ban", "192.0.2.1")
	check.Equal(t, "a claim from it", outcomeFrom(db, "192.0.2.200"), "banned")
	prints(t, db, pgtest.Monitor, `"it \x1b[2Jwas\nthem"`, "bans")
	bans := listed(t, db, pgtest.Monitor, "bans", "192.0.2.200")
	if len(bans) != 1 || bans[0]["reason"] != reason || bans[0]["until"] == nil {
		t.Errorf("want the /24 alone, got %v", bans)
	}
	check.Equal(t, "the logged reason", pgtest.Value[string](db, pgtest.Monitor, "SELECT max(reason) FROM latch.admin_log"), reason)
	prints(t, db, pgtest.Monitor, "latch unban 192.0.2.0/24", "status", ada)
	prints(t, db, pgtest.Monitor, "Bans in force: 2", "status", "new@x.test")

	prints(t, db, pgtest.Admin, "no ban of its own.\nBans within it that stay: 2.", "unban", "192.0.0.0/16")
	prints(t, db, pgtest.Admin, "Lifted the ban of 192.0.2.1/32.\nThe ban of 192.0.2.0/24 still covers it.", "unban", "::ffff:192.0.2.1")
	check.Equal(t, "the last unban", prints(t, db, pgtest.Admin, "", "unban", "192.0.2.0/24", "--reason=ours"), "Lifted the ban of 192.0.2.0/24.\n")
	check.Equal(t, "a claim afterwards", outcomeFrom(db, "192.0.2.200"), "compare")
	expectRows(t, db, 1, "admin_log WHERE (action, reason) = ('unban_network', 'ours')")
}

func TestAllowAndDisallow(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	refuses(t, as(t, db, pgtest.Admin, "allow", "0.0.0.0/0"), "", "too wide to allow")
	refuses(t, as(t, db, pgtest.Admin, "allow", "--reason=office"), "", "give the network")
	refuses(t, as(t, db, pgtest.Support, "allow", "192.0.2.1"), "", "GRANT latch_admin")
	prints(t, db, pgtest.Admin, "No ban applies to 192.0.2.0/28", "allow", "192.0.2.1/28", "--reason=our\x1boffice")
	prints(t, db, pgtest.Admin, "where no ban applies: 1, such as 192.0.2.0/28", "ban", "192.0.2.0/24")
	prints(t, db, pgtest.Admin, "192.0.2.0/28 is allowed, so no ban refuses anyone in 192.0.2.1/32", "ban", "192.0.2.1")
	check.Equal(t, "a claim from it", outcomeFrom(db, "192.0.2.1"), "compare")
	check.Equal(t, "a claim from next door", outcomeFrom(db, "192.0.2.16"), "banned")
	prints(t, db, pgtest.Monitor, `"our\x1boffice"`, "bans")
	check.Equal(t, "refusals", fmt.Sprint(listed(t, db, pgtest.Monitor, "bans")[0]["refused"]), "1")
	check.Equal(t, "allowed networks", len(listed(t, db, pgtest.Monitor, "allow")), 1)

	prints(t, db, pgtest.Admin, "not on the list of allowed networks.\n192.0.2.0/28 is allowed", "disallow", "192.0.2.1")
	prints(t, db, pgtest.Admin, "Bans that touch it: 2.", "disallow", "192.0.2.0/28")
	check.Equal(t, "a claim afterwards", outcomeFrom(db, "192.0.2.1"), "banned")
}

func TestBanAList(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	const list = "# A list\r\n192.0.2.0/24 ; SBL1\r\n8.0.0.0/7\r\n10.0.0.0/8\r\nnonsense\r\n192.0.2.1/24\r\n"
	said := refuses(t, as(t, db, pgtest.Admin, "ban", "--from", "-"), list, "bad lines, 2 of 5")
	if !strings.Contains(said, "line 3: 8.0.0.0/7 is too wide") || !strings.Contains(said, `line 5: "nonsense"`) {
		t.Errorf("the bad lines are not named: %s", said)
	}
	refuses(t, as(t, db, pgtest.Admin, "ban", "--from", "-", "--skip-invalid"), "<html>", "holds no network")
	expectRows(t, db, 0, "bans")

	path := filepath.Join(t.TempDir(), "list")
	check.NoError(t, os.WriteFile(path, []byte(list), 0o600))
	prints(t, db, pgtest.Admin, "for 2d: 1.\nLeft out as private, shared or special: 1, such as 10.0.0.0/8.\nLines skipped: 2.",
		"ban", "--from", path, "--skip-invalid", "--for=2d", "--reason=feed")
	expectRows(t, db, 1, "banned_networks WHERE reason = 'feed' AND until > now() + interval '47 hours'")
	expectRows(t, db, 1, "admin_log WHERE (action, reason) = ('ban_networks', 'feed')")
}

func TestAListLeavesOutSpecialNetworksAndNeverShortensABan(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	load := func(want, list string, flags ...string) {
		t.Helper()
		path := filepath.Join(t.TempDir(), "list")
		check.NoError(t, os.WriteFile(path, []byte(list), 0o600))
		prints(t, db, pgtest.Admin, want, append([]string{"ban", "--from", path}, flags...)...)
	}
	prints(t, db, pgtest.Admin, "with no end", "ban", "192.0.2.0/24", "--reason=a botnet")
	prints(t, db, pgtest.Admin, "for 1h", "ban", "10.1.0.0/16", "--for=1h")
	load("for 1d: 1.\nAlready banned for at least as long, and unchanged: 1.\nLeft out as private, shared or special: 5, such as 100.0.0.0/8.",
		"192.0.2.0/24\n198.51.100.7\n10.1.0.0/16\n100.0.0.0/8\n240.0.0.0/4\n::ffff:127.0.0.1\nfc00::/7\n", "--for=1d", "--reason=feed")
	check.Equal(t, "a claim from loopback", outcomeFrom(db, "127.0.0.1"), "compare")
	expectRows(t, db, 1, "banned_networks WHERE until IS NULL AND reason = 'a botnet'")
	expectRows(t, db, 1, "banned_networks WHERE until < now() + interval '2 hours'")
	load("for 1w: 1.\nLines where the number after the address was ignored as a count: 1.", "198.51.100.7 3", "--for=1w")
	expectRows(t, db, 1, "banned_networks WHERE until > now() + interval '6 days' AND reason = 'feed'")
	load("with no end: 1.\nLines skipped: 1.", "ip,tag\n1.0.0.0-5.0.0.0,a\n203.0.113.1,b", "--skip-invalid", "--ignore-column=tag")
	refuses(t, as(t, db, pgtest.Admin, "ban", "--from", "-"), "127.0.0.1", "only private, shared or special")

	refuses(t, as(t, db, pgtest.Admin, "ban", "192.0.2.0/24", "--for=1d"), "", "already banned with no end (a botnet). To end that ban sooner, add --shorten")
	prints(t, db, pgtest.Admin, "for 1d", "ban", "192.0.2.0/24", "--for=1d", "--shorten")
	prints(t, db, pgtest.Admin, "for 1d", "ban", "192.0.2.0/24", "--for=1d")
	expectRows(t, db, 1, "banned_networks WHERE until IS NOT NULL AND reason = 'a botnet'")
}

func TestTheCommandReadsANetworkAsTheDatabaseDoes(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	for _, address := range []string{"203.0.113.77", "2001:db8::77", "::ffff:203.0.113.77", "64:ff9b::cb00:714d"} {
		for bits := range netip.MustParseAddr(address).BitLen() + 1 {
			text := fmt.Sprintf("%s/%d", address, bits)
			network, err := netlist.Parse(text)
			check.NoError(t, err)
			check.Equal(t, text, network, pgtest.Value[netip.Prefix](db, pgtest.Owner, "SELECT latch._plain_network($1::text::inet::cidr)", text))
			_, err = db.Pool(pgtest.Admin).Exec(t.Context(), "SELECT latch.ban_network($1::text::inet::cidr)", text)
			tooWide := network.Bits() < 8 || network.Addr().Is6() && network.Bits() < 19
			check.Equal(t, text+" is refused", err != nil, tooWide)
			// A list leaves out a reserved network, however wide.
			reserved := netip.MustParsePrefix("::/3").Contains(network.Addr()) && bits >= 3
			check.Equal(t, text+" is found too wide",
				pgtest.Value[bool](db, pgtest.Admin, "SELECT EXISTS (SELECT FROM latch.check_bans(ARRAY[$1::text::inet::cidr]))", text), tooWide && !reserved)
		}
	}
}
