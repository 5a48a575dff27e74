package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/skip2/go-qrcode"

	"proceed-mcp/cmd/internal/chats"
	"proceed-mcp/wire/card"
	"proceed-mcp/wire/chat"
	"proceed-mcp/wire/link"
)

type pairCmd struct {
	Name string `placeholder:"NAME" help:"Who the code is for: a further person, or one who adds an account. The first person is me unless named."`
}

func (c *pairCmd) Run(ctx context.Context, dir stateDir) error {
	return pairingOffer{person: c.Name}.print(ctx, dir, os.Stdout)
}

type pairingOffer struct {
	// person is empty for the first.
	person string
	// chat, if it is set, leaves out the other chats' steps. Setup waits for one at a time, and a code works once.
	chat string
}

// print makes a code. It adds the link and its QR code when stdout is a terminal.
func (o pairingOffer) print(ctx context.Context, dir stateDir, output io.Writer) error {
	client, err := controlClient(dir)
	if err != nil {
		return err
	}
	defer client.Close()
	invitation, err := client.Pair(ctx, o.person)
	if err != nil {
		return err
	}
	health, err := client.Health(ctx)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(health.Channels, func(chat link.ChannelHealth) bool { return chat.Bot != "" }) {
		for _, chat := range channelsInUse(health) {
			if !chat.Console {
				warn("the code works once the broker reaches %s: %s", chat.Title, chat.Message)
			}
		}
	}
	text := fmt.Sprintf("Pairing code: %s\nExpires at: %s\n", invitation.Code, invitation.ExpiresAt)
	if invitation.Approvals > 0 {
		text += fmt.Sprintf("It is for %s, and needs %s from the people who are paired.\n", invitation.Person,
			card.Count(invitation.Approvals, "approval"))
	}
	if len(health.People) == 1 && !health.People.Has(invitation.Person) {
		warn("in a team, an agent's finished turns go only to its owner's person; to keep yours, "+
			"run proceed-mcp owner set <id> --person %s",
			health.People.First())
	}
	for _, service := range chats.All() {
		state := health.Channel(service.Name)
		if o.chat == service.Name || o.chat == "" && slices.Contains(channelsInUse(health), state) {
			text += o.steps(service.Service, state.Bot, invitation.Code)
		}
	}
	if isTerminal(os.Stdout) {
		text += "The code lasts five minutes; proceed-mcp pair makes a new one.\n"
	}
	_, err = io.WriteString(output, text)
	return err
}

func (o pairingOffer) steps(service chat.Service, bot, code string) string {
	typed := service.PairingSteps + code + "\n"
	switch {
	case service.PairingLink != nil && !isTerminal(os.Stdout) && o.chat == "":
		return "" // a script reads the code
	case service.PairingLink == nil || !isTerminal(os.Stdout) || bot == "":
		return typed
	}
	address := service.PairingLink(bot, code)
	picture, err := qrcode.New(address, qrcode.Low)
	if err != nil {
		return typed
	}
	var steps strings.Builder
	steps.WriteString("\nScan this or open the link, then press Start:\n\n")
	for line := range strings.Lines(picture.ToSmallString(false)) {
		// White on black, so that it scans on a light theme too.
		steps.WriteString("\x1b[97;40m" + strings.TrimSuffix(line, "\n") + "\x1b[0m\n")
	}
	return steps.String() + "\n" + address + "\n"
}
