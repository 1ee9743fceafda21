package localpg

import (
	"errors"
	"fmt"
	"os"
	"os/user"
	"strconv"
	"syscall"
)

// account is the operating system's user that a server runs as.
type account struct{ uid, gid uint32 }

// serverAccount returns the current user, unless that is root, which PostgreSQL
// refuses: then the owner of existing data, or else an unprivileged account.
func serverAccount(dataDir string) (account, error) {
	if os.Geteuid() != 0 {
		return account{uint32(os.Geteuid()), uint32(os.Getegid())}, nil
	}
	var data syscall.Stat_t
	if syscall.Stat(dataDir, &data) == nil && data.Uid != 0 {
		return account{data.Uid, data.Gid}, nil
	}
	found, err := user.Lookup("postgres")
	if err != nil {
		found, err = user.Lookup("nobody")
	}
	if err != nil {
		return account{}, fmt.Errorf("run as an ordinary user, or add one named postgres, since PostgreSQL refuses root: %w", err)
	}
	uid, badUID := strconv.ParseInt(found.Uid, 10, 64)
	gid, badGID := strconv.ParseInt(found.Gid, 10, 64)
	return account{uint32(uid), uint32(gid)}, errors.Join(badUID, badGID)
}

// credential is nil when there is no need to change user.
func (a account) credential() *syscall.Credential {
	if os.Geteuid() != 0 {
		return nil
	}
	return &syscall.Credential{Uid: a.uid, Gid: a.gid}
}

func (a account) take(path string) error {
	return os.Lchown(path, int(a.uid), -1)
}

func (a account) ownsPrivately(dir string) bool {
	var stat syscall.Stat_t
	return syscall.Lstat(dir, &stat) == nil && stat.Uid == a.uid && stat.Mode&(syscall.S_IFMT|0o777) == syscall.S_IFDIR|0o700
}
