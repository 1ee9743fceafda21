package accountfile

import "strings"

// This file is the few names that mean the same in every system. It need not grow: any other name is asked about.
// Names are folded: in lower case, with only their letters and digits.

var (
	emailColumn = column{"email", "--email-column", strings.Fields("email emailaddress mail useremail primaryemailaddress primaryemail traitsemail")}
	hashColumn  = column{"password hash", "--hash-column", strings.Fields(`passwordhash password encryptedpassword passworddigest hashedpassword
		userpass userpassword pass passwd cryptedpassword`)}
)

var knownColumns = byWord(map[*reading]string{
	deletedIfSet:         "deleted isdeleted deletedat discardedat",
	disabledIfSet:        "disabled isdisabled disabledat banned isbanned bannedat blocked isblocked suspended suspendedat",
	disabledUnlessSet:    "active isactive enabled isenabled",
	disabledUntil:        "banneduntil banexpires lockeduntil lockoutend suspendedtill",
	statusWord:           "status userstatus",
	unconfirmedUnlessSet: "emailverified emailverifiedat emailconfirmed emailconfirmedat confirmedat",
	factorIfFilled: `secondfactor twofactorenabled twofactorsecret twofactorconfirmedat twofactorrecoverycodes mfaenabled mfainfo
		totp totpsecret otprequiredforlogin`,
	resetIfSet:    "passwordresetrequired",
	passwordIfSet: "haspassword",
	normalisation: "passwordnormalization",
	harmless: `id pk uid uuid guid userid localid instanceid tenant connection aud tmpisunique
		name username userlogin usernicename nickname displayname fullname firstname lastname givenname familyname title
		normalizedemail normalizedusername phone phonenumber locale timezone avatar picture image userurl
		created createdat createdon datejoined userregistered invitedat updated updatedat modifiedat passwordsetdate
		lastlogin lastloginat lastsigninat currentsigninat lastsigninip currentsigninip signincount failedattempts
		remembertoken remembercreatedat resetpasswordtoken resetpasswordsentat recoverytoken useractivationkey emailchange
		securitystamp concurrencystamp admin isadmin isstaff issuperuser issuperadmin`,
})

// banEnds pairs a column that stays set after its ban has run out with the one that says when it does.
var banEnds = map[string]string{"banned": "banexpires", "suspendedat": "suspendedtill"}

var statusWords = byWord(map[State]string{
	noState:     "active activated enabled confirmed verified approved normal ok externalprovider",
	Disabled:    "inactive disabled deactivated banned blocked suspended locked lockedout archived closed terminated rejected spam",
	Deleted:     "deleted removed",
	Unconfirmed: "unconfirmed unverified pending invited",
	MustReset:   "resetrequired forcechangepassword passwordexpired compromised",
})

func byWord[Meaning comparable](lists map[Meaning]string) map[string]Meaning {
	meanings := map[string]Meaning{}
	for meaning, words := range lists {
		for word := range strings.FieldsSeq(words) {
			meanings[word] = meaning
		}
	}
	return meanings
}
