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
	const list = "# A list\r\n192.0.2.0/24 ; SBL1\r\n224.0.0.0/3\r\n10.0.0.0/8\r\nnonsense\r\n192.0.2.1/24\r\n"
	said := refuses(t, as(t, db, pgtest.Admin, "ban", "--from", "-"), list, "bad lines, 2 of 5")
	if !strings.Contains(said, "line 3: 224.0.0.0/3 is too wide") || !strings.Contains(said, `line 5: "nonsense"`) {
		t.Errorf("the bad lines are not named: %s", said)
	}
	refuses(t, as(t, db, pgtest.Admin, "ban", "--from", "-", "--skip-invalid"), "<html>", "holds no network")
	expectRows(t, db, 0, "bans")

	path := filepath.Join(t.TempDir(), "list")
	check.NoError(t, os.WriteFile(path, []byte(list), 0o600))
	prints(t, db, pgtest.Admin, "for 2d: 2.\nLines skipped: 2.\nThe list has private or loopback networks, such as 10.0.0.0/8.",
		"ban", "--from", path, "--skip-invalid", "--for=2d", "--reason=feed")
	expectRows(t, db, 2, "banned_networks WHERE reason = 'feed' AND until > now() + interval '47 hours'")
	expectRows(t, db, 1, "admin_log WHERE (action, reason) = ('ban_networks', 'feed')")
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
			check.Equal(t, text+" is found too wide",
				pgtest.Value[bool](db, pgtest.Admin, "SELECT EXISTS (SELECT FROM latch.check_bans(ARRAY[$1::text::inet::cidr]))", text), tooWide)
		}
	}
}
