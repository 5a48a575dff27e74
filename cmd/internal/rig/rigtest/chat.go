package rigtest

import "proceed-mcp/wire/chat/telegram/telegramtest"

// Card waits for a message that has buttons and contains text.
func (r *Rig) Card(text string) telegramtest.Message {
	r.tb.Helper()
	return must(r.Fake.WaitCard(r.tb.Context(), text))(r.tb)
}

// Message waits for a message from the bot that matches.
func (r *Rig) Message(match func(telegramtest.Message) bool) telegramtest.Message {
	r.tb.Helper()
	return must(r.Fake.WaitMessage(r.tb.Context(), match))(r.tb)
}

// Document waits for a file that contains text.
func (r *Rig) Document(text string) telegramtest.Message {
	r.tb.Helper()
	return must(r.Fake.WaitDocument(r.tb.Context(), text))(r.tb)
}

// Closed waits for a card to lose its answers, and returns what it then shows.
func (r *Rig) Closed(card telegramtest.Message) telegramtest.Message {
	r.tb.Helper()
	return r.Message(func(m telegramtest.Message) bool {
		return m.ID == card.ID && (!m.IsCard() || m.Buttons[0][0].Label == "Restore")
	})
}

// Tap has the Person press the button whose label contains label.
func (r *Rig) Tap(card telegramtest.Message, label string) telegramtest.Update {
	r.tb.Helper()
	return must(r.Fake.Person.Tap(card, label))(r.tb)
}

// Toast waits for the text of the bot's answer to a tap.
func (r *Rig) Toast(tap telegramtest.Update) string {
	r.tb.Helper()
	return must(r.Fake.WaitToast(r.tb.Context(), tap))(r.tb).Text
}

// Respond has the Person press Respond and reply to the prompt.
func (r *Rig) Respond(card telegramtest.Message, text string) telegramtest.Update {
	r.tb.Helper()
	sent := r.Fake.Messages()
	r.Tap(card, "Respond")
	return r.Fake.Person.Reply(must(r.Fake.WaitPrompt(r.tb.Context(), sent[len(sent)-1]))(r.tb), text)
}

// Say has the Person send text, and returns the bot's next message.
func (r *Rig) Say(text string) telegramtest.Message {
	r.tb.Helper()
	return must(r.Fake.WaitNext(r.tb.Context(), r.Fake.Person.Say(text).MessageID))(r.tb)
}

// Handled waits until the broker has confirmed an update, so that whatever effect it has is on disk.
func (r *Rig) Handled(update telegramtest.Update) {
	r.tb.Helper()
	r.Check(r.Fake.WaitConfirmed(r.tb.Context(), update))
}
