package slack

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/wire/card"
	"proceed-mcp/wire/chat"
)

const (
	// rosterTimeout outlasts one wait for a rate limit, which Slack counts by the minute.
	rosterTimeout = 90 * time.Second
	// userLifetime is how long an account's handle and standing are remembered. A deactivated one cannot click anyway.
	userLifetime = 10 * time.Minute
	nameWidth    = 100
)

type (
	userGroup struct {
		Handle  string   `json:"handle"`
		Members []string `json:"users"`
	}
	room struct {
		ID   string `json:"id"`
		Name string `json:"name"`
	}
	// user is what Slack says of an account.
	user struct {
		ID          string `json:"id"`
		Name        string `json:"name"`
		RealName    string `json:"real_name"`
		Deactivated bool   `json:"deleted"`
		IsBot       bool   `json:"is_bot"`
	}
	userAnswer struct {
		User user `json:"user"`
	}
)

// isRoom tells a public or private channel's id from a user's, and from that of direct messages.
func isRoom(id string) bool { return strings.HasPrefix(id, "C") || strings.HasPrefix(id, "G") }

// LookUp implements chat.Directory.
func (c *Client) LookUp(ctx context.Context, wanted approval.Lookup) (*approval.Roster, error) {
	ctx, cancel := context.WithTimeout(ctx, rosterTimeout)
	defer cancel()
	roster := &approval.Roster{Chat: Name, Title: "Slack"}
	err := c.fillRoster(ctx, roster, wanted, time.Now())
	if err == nil {
		return roster, nil
	}
	if _, isOurs := errors.AsType[*fault.Error](err); isOurs {
		return nil, err
	}
	failure, code := chat.Failure(err, c.Scrub), fault.NotDelivered
	if failure.Kind == chat.Refused { // such as a missing scope, which no retry fixes
		code = fault.InvalidArgument
	}
	return nil, fault.New(code, "Slack did not say who may answer: %s", failure.Detail)
}

func (c *Client) fillRoster(
	ctx context.Context, roster *approval.Roster, wanted approval.Lookup, askedAt time.Time,
) (err error) {
	roster.Room, err = c.findRoom(ctx, wanted.Room, askedAt)
	if err != nil {
		return err
	}
	roster.Groups = map[string][]approval.Account{}
	for _, name := range wanted.Groups {
		roster.Groups[name], err = c.findMembers(ctx, name, askedAt)
		if err != nil {
			return err
		}
	}
	roster.Requester, err = c.findRequester(ctx, wanted.Requester)
	return err
}

// findRoom looks only among the channels that the bot is in, which are few and are the ones that it can post to.
func (c *Client) findRoom(ctx context.Context, name string, askedAt time.Time) (id string, err error) {
	if name == "" {
		return "", nil
	}
	rooms, err := c.rooms.since(askedAt, func() ([]room, error) { return c.listRooms(ctx) })
	if err != nil {
		return "", err
	}
	bare := strings.TrimPrefix(name, "#")
	for _, r := range rooms {
		if r.ID == bare || strings.EqualFold(r.Name, bare) {
			return r.ID, nil
		}
	}
	return "", fault.New(fault.InvalidArgument, "the Slack app is in no channel called #%s; "+
		"a person must correct the rule, or invite the app to that channel", card.Line(bare, nameWidth))
}

func (c *Client) listRooms(ctx context.Context) (rooms []room, err error) {
	type page struct {
		paged
		Rooms []room `json:"channels"`
	}
	arguments := url.Values{
		"types": {"public_channel,private_channel"}, "exclude_archived": {"true"}, "limit": {strconv.Itoa(pageSize)},
	}
	for {
		list, err := callPatiently[page](ctx, c, "users.conversations", arguments)
		rooms = append(rooms, list.Rooms...)
		if err != nil || list.Metadata.Next == "" {
			return rooms, err
		}
		arguments.Set("cursor", list.Metadata.Next)
	}
}

func (c *Client) findMembers(ctx context.Context, name string, askedAt time.Time) ([]approval.Account, error) {
	groups, err := c.groups.since(askedAt, func() ([]userGroup, error) {
		type list struct {
			Groups []userGroup `json:"usergroups"`
		}
		result, err := callPatiently[list](ctx, c, "usergroups.list", url.Values{"include_users": {"true"}})
		return result.Groups, err
	})
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(groups, func(group userGroup) bool { return strings.EqualFold("@"+group.Handle, name) })
	if at < 0 {
		return nil, fault.New(fault.InvalidArgument, "Slack has no user group %s; a person must correct the rule",
			card.Line(name, nameWidth))
	}
	if count := len(groups[at].Members); count > approval.MaxApprovers {
		return nil, fault.New(fault.InvalidArgument, "%s has %d members, and a question can have %d approvers; "+
			"a person must name a smaller group",
			card.Line(name, nameWidth), count, approval.MaxApprovers)
	}
	return c.activeAccounts(ctx, groups[at].Members)
}

// activeAccounts leaves out bots and deactivated accounts. Slack describes one account in each call.
func (c *Client) activeAccounts(ctx context.Context, ids []string) ([]approval.Account, error) {
	const callsAtOnce = 8
	accounts := make([]approval.Account, len(ids))
	calls, ctx := errgroup.WithContext(ctx)
	calls.SetLimit(callsAtOnce)
	for i, id := range ids {
		calls.Go(func() error {
			found, err := c.findUser(ctx, id)
			if err == nil && !found.Deactivated && !found.IsBot {
				accounts[i] = approval.Account{Channel: Name, ID: id, Name: found.Name}
			}
			if isUnknownUser(err) {
				return nil
			}
			return err
		})
	}
	err := calls.Wait()
	return slices.DeleteFunc(accounts, func(account approval.Account) bool { return account.ID == "" }), err
}

func (c *Client) findUser(ctx context.Context, id string) (user, error) {
	c.mu.Lock()
	if c.users[id] == nil {
		c.users[id] = &sharedFetch[user]{}
	}
	known := c.users[id]
	c.mu.Unlock()
	return known.since(time.Now().Add(-userLifetime), func() (user, error) {
		result, err := callPatiently[userAnswer](ctx, c, "users.info", url.Values{"user": {id}})
		return result.User, err
	})
}

func (c *Client) findRequester(ctx context.Context, requester string) (id string, err error) {
	if requester == "" {
		return "", nil
	}
	method, arguments := "users.info", url.Values{"user": {requester}}
	if strings.Contains(requester, "@") {
		method, arguments = "users.lookupByEmail", url.Values{"email": {requester}}
	}
	result, err := callPatiently[userAnswer](ctx, c, method, arguments)
	if isUnknownUser(err) || err == nil && result.User.ID == "" {
		return "", fault.New(fault.InvalidArgument, "this question counts Slack accounts only, "+
			"and its requester %s has none; "+
			"name them by their Slack e-mail address or member id", requester)
	}
	return result.User.ID, err
}

func isUnknownUser(err error) bool {
	return slices.Contains([]string{"user_not_found", "users_not_found", "user_not_visible"}, chat.Classify(err).Detail)
}

// callPatiently waits out a rate limit, but tries only a few times after any other passing fault: a caller waits.
func callPatiently[T any](ctx context.Context, c *Client, method string, arguments url.Values) (result T, err error) {
	const tries = 4
	err = retry(ctx, tries, func() error {
		return c.call(ctx, callTimeout, func(ctx context.Context) (err error) {
			result, err = callAPI[T](ctx, c, method, arguments)
			return err
		})
	})
	return result, err
}

// sharedFetch lets the callers who queue behind one fetch share the next.
// Slack lists the groups only 20 times a minute.
type sharedFetch[T any] struct {
	mu      sync.Mutex
	value   T
	begunAt time.Time
}

// since returns a value whose fetch began after that time.
func (s *sharedFetch[T]) since(oldest time.Time, fetch func() (T, error)) (T, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.begunAt.After(oldest) {
		return s.value, nil
	}
	begunAt := time.Now()
	value, err := fetch()
	if err == nil {
		s.value, s.begunAt = value, begunAt
	}
	return value, err
}
