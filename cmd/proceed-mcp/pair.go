package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/skip2/go-qrcode"
)

type pairCmd struct{}

func (*pairCmd) Run(ctx context.Context, dir stateDir) error {
	return printInvitation(ctx, dir, os.Stdout)
}

// printInvitation adds the link and its QR code when stdout is a terminal.
func printInvitation(ctx context.Context, dir stateDir, output io.Writer) error {
	client, err := controlClient(dir)
	if err != nil {
		return err
	}
	defer client.Close()
	invitation, err := client.Pair(ctx)
	if err != nil {
		return err
	}
	text := fmt.Sprintf("Pairing code: %s\nExpires at: %s\n", invitation.Code, invitation.ExpiresAt)
	if invitation.Bot == "" {
		if health, err := client.Health(ctx); err == nil && health.Telegram.Bot == "" {
			warn("the code works once the broker reaches Telegram: %s", health.Telegram.Message)
		}
	}
	if isTerminal(os.Stdout) {
		text += pairingSteps(invitation.Bot, invitation.Code)
	}
	_, err = io.WriteString(output, text)
	return err
}

func pairingSteps(bot, code string) string {
	const renew = "The code lasts five minutes; proceed-mcp pair makes a new one.\n"
	address := "https://t.me/" + bot + "?start=" + code
	picture, err := qrcode.New(address, qrcode.Low)
	if bot == "" || err != nil {
		return "\nSend your bot: /pair " + code + "\n" + renew
	}
	var steps strings.Builder
	steps.WriteString("\nScan this or open the link, then press Start:\n\n")
	for line := range strings.Lines(picture.ToSmallString(false)) {
		// White on black, so that it scans on a light theme too.
		steps.WriteString("\x1b[97;40m" + strings.TrimSuffix(line, "\n") + "\x1b[0m\n")
	}
	return steps.String() + "\n" + address + "\n" + renew
}
