// Command go is an app with one user, around latch.go.
package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/crypto/bcrypt"

	"github.com/pglatch/pglatch/db"
)

const cost = 8

type demoUsers struct {
	ada   atomic.Pointer[User]
	dummy []byte
}

func (u *demoUsers) Find(_ context.Context, email string) (*User, error) {
	if ada := u.ada.Load(); strings.EqualFold(strings.TrimSpace(email), ada.Email) {
		return ada, nil
	}
	return nil, nil
}

func (u *demoUsers) Verify(hash, password string) bool {
	kind := "dummy"
	if hash == u.ada.Load().Hash {
		kind = "stored"
	}
	log.Printf("compared with the %s hash", kind)
	return bcrypt.CompareHashAndPassword([]byte(hash), []byte(password)) == nil
}

func (u *demoUsers) DummyHash() string { return string(u.dummy) }

// MailCode prints the code. A real app mails it, and never logs it.
func (u *demoUsers) MailCode(user *User, code string) {
	fmt.Printf("mail to %s: your code is %s\n", user.Email, code)
}

func (u *demoUsers) setPassword(password string) error {
	if password == "" {
		return errors.New("send a new password")
	}
	hash, err := bcrypt.GenerateFromPassword([]byte(password), cost)
	if err == nil {
		u.ada.Store(&User{Email: "ada@example.com", Hash: string(hash)})
	}
	return err
}

func main() { log.Fatal(serve()) }

func serve() error {
	dummy, err := bcrypt.GenerateFromPassword([]byte(rand.Text()), cost)
	if err != nil {
		return err
	}
	users := &demoUsers{dummy: dummy}
	if err := users.setPassword("correct horse battery staple"); err != nil {
		return err
	}
	pool, err := pgxpool.New(context.Background(), "")
	if err != nil {
		return err
	}
	defer pool.Close()
	latch := Latch{Gate: db.New(pool), Users: users, SolvedCaptcha: func(r *http.Request) bool {
		return r.PostFormValue("captcha") == "solved" // A real app asks its CAPTCHA service.
	}}

	http.Handle("POST /login", latch.RequirePassword(func(w http.ResponseWriter, _ *http.Request, _ *User) {
		fmt.Fprint(w, "Signed in.")
	}))
	http.HandleFunc("POST /code", latch.RequestCode)
	http.Handle("POST /password", latch.RequirePassword(func(w http.ResponseWriter, r *http.Request, user *User) {
		if err := users.setPassword(r.PostFormValue("new_password")); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
		} else if err := latch.PasswordChanged(r.Context(), user); err != nil {
			http.Error(w, "The password changed, but its devices are still known.", http.StatusServiceUnavailable)
		} else {
			fmt.Fprint(w, "Changed.")
		}
	}))

	listener, err := net.Listen("tcp", "127.0.0.1:"+cmp.Or(os.Getenv("PORT"), "8000"))
	if err != nil {
		return err
	}
	fmt.Printf("http://%s\n", listener.Addr())
	return (&http.Server{ReadTimeout: 10 * time.Second}).Serve(listener)
}
