// Package slacktest is a strict stand-in for Slack's Web API and Socket Mode, on loopback.
// It refuses what Slack is known to refuse, and lets a test play the people in the app's direct messages and channels.
//
//	fake := slacktest.Start(slacktest.Config{})
//	defer fake.Close()
//	// Point the app at fake.URL with fake.BotToken and fake.AppToken, and have it ask.
//	card, err := fake.Person.WaitCard(ctx, "Deploy v2?")
//	click, err := fake.Person.Click(card, "Approve")
//	err = fake.WaitAck(ctx, click)
//
// One Server is one app in one workspace. Every method is safe for concurrent use.
package slacktest

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"time"
)

// The tokens and ids are made up.
const (
	DefaultBotToken = "xoxb-made-up-BotSecretOfTheFakeSlack0"
	DefaultAppToken = "xapp-1-" + AppID + "-0-AppSecretOfTheFakeSlack0"
	AppID           = "A0FAKEAPP"
	TeamID          = "T0FAKETEAM"

	botID = "B0FAKEBOT"
)

// Config describes the app. Its zero value works.
type Config struct {
	AppToken string // DefaultAppToken if empty
	// Scopes are the bot's; all that the fake knows if nil.
	Scopes []string
}

// Server is the fake Slack. Leave its fields as Start set them.
type Server struct {
	URL                string // http://127.0.0.1:<port>/api
	BotToken, AppToken string
	BotUser            string
	Person, Stranger   User

	scopes   []string
	listener *httptest.Server
	life     context.Context
	end      context.CancelFunc
	handlers sync.WaitGroup

	mu      sync.Mutex
	changed *sync.Cond
	lastTS  int64
	users   map[string]*account
	rooms   []*room
	groups  []group
	// messages is in the order of arrival, and revisions has each post and edit by the bot.
	messages, revisions []*Message
	byTS                map[string]*Message
	uploads             map[string]*upload
	heldShares          []func() // nil unless HoldShares is in force
	onCard              func(Message)
	calls               []Call
	faults              []*injection
	chaos               func(Call) Fault
	tickets             map[string]bool
	sockets             []*socket
	sent                int
	// retries are the pauses before each repeat of an event that was not acknowledged.
	retries []time.Duration
}

// Start listens on a free loopback port. Like httptest.NewServer, it panics if there is none.
func Start(config Config) *Server {
	s := &Server{
		BotToken: DefaultBotToken, AppToken: cmp.Or(config.AppToken, DefaultAppToken),
		BotUser: "U0PROCEED", scopes: config.Scopes, retries: []time.Duration{3 * time.Second, time.Minute, 5 * time.Minute},
		users: map[string]*account{}, byTS: map[string]*Message{}, uploads: map[string]*upload{}, tickets: map[string]bool{},
	}
	if s.scopes == nil {
		s.scopes = []string{
			"chat:write", "im:write", "im:history", "files:write", "users:read",
			"channels:read", "groups:read", "files:read", "usergroups:read", "users:read.email",
		}
	}
	s.changed = sync.NewCond(&s.mu)
	s.life, s.end = context.WithCancel(context.Background())
	s.Person, s.Stranger = s.User("person"), s.User("stranger")
	routes := http.NewServeMux()
	routes.HandleFunc("/api/{method}", s.serveMethod)
	routes.HandleFunc("POST /upload/{file}", s.serveUpload)
	routes.HandleFunc("GET /link/", s.serveSocket)
	s.listener = httptest.NewServer(routes)
	s.URL = s.listener.URL + "/api"
	return s
}

// Close ends every open call, socket and wait, and stops listening.
func (s *Server) Close() {
	s.end()
	s.listener.CloseClientConnections()
	s.listener.Close()
	s.handlers.Wait()
}

// OnCard has answer called, on a goroutine of its own, with each new message that has buttons. Nil turns it off.
func (s *Server) OnCard(answer func(card Message)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.onCard = answer
}

// nextTS is the time, and later than any before it.
func (s *Server) nextTS() string {
	s.lastTS = max(s.lastTS+1, time.Now().UnixMicro())
	return fmt.Sprintf("%d.%06d", s.lastTS/1e6, s.lastTS%1e6)
}

// await runs done under the lock until it holds, for 30 seconds unless ctx has a deadline.
func (s *Server) await(ctx context.Context, what string, done func() bool) error {
	deadline, ok := ctx.Deadline()
	if !ok {
		deadline = time.Now().Add(30 * time.Second)
	}
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	defer context.AfterFunc(s.life, cancel)()
	defer context.AfterFunc(ctx, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.changed.Broadcast()
	})()
	s.mu.Lock()
	defer s.mu.Unlock()
	for !done() {
		if ctx.Err() != nil {
			var latest strings.Builder
			for _, call := range s.calls[max(len(s.calls)-10, 0):] {
				fmt.Fprintf(&latest, "\n  %s %s %.200q", call.Method, call.Error, call.Params["text"])
			}
			return fmt.Errorf("waiting for %s: %w; the app's last calls:%s", what, context.Cause(ctx), &latest)
		}
		s.changed.Wait()
	}
	return nil
}
