package telegram

import (
	"bytes"
	"context"
	stdjson "encoding/json"
	"mime/multipart"
	"strconv"
	"strings"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"proceed-mcp/wire/card"
	"proceed-mcp/wire/chat"
)

// Post implements chat.Client.
func (c *Client) Post(ctx context.Context, account string, message card.Message, file string) (id string, err error) {
	params := &bot.SendMessageParams{
		ChatID: number(account), Text: message.Text, Entities: entities(message), LinkPreviewOptions: noPreview(),
		DisableNotification: message.Silent,
	}
	switch {
	case message.WantsReply:
		params.ReplyMarkup = &models.ForceReply{ForceReply: true, InputFieldPlaceholder: "Your response"}
	case len(message.Buttons) > 0:
		params.ReplyMarkup = keyboard(message)
	}
	if file != "" {
		params.ReplyParameters = &models.ReplyParameters{MessageID: int(number(file)), AllowSendingWithoutReply: true}
	}
	var sent sentMessage
	return sent.id(c.call(ctx, callTimeout, "sendMessage", params, &sent))
}

// Upload implements chat.Client.
func (c *Client) Upload(ctx context.Context, account string, file card.File) (id string, err error) {
	// Nothing here can fail but the call: the form is written to memory, and entities are plain data.
	body := bytes.NewBuffer(make([]byte, 0, len(file.Content)+2048))
	form := multipart.NewWriter(body)
	captionEntities, _ := stdjson.Marshal(entities(file.Caption))
	_ = form.WriteField("chat_id", account)
	_ = form.WriteField("caption", file.Caption.Text)
	_ = form.WriteField("caption_entities", string(captionEntities))
	_ = form.WriteField("disable_notification", "true") // the card rings
	document, _ := form.CreateFormFile("document", file.Name)
	_, _ = document.Write(file.Content)
	_ = form.Close()
	var sent sentMessage
	return sent.id(c.post(ctx, uploadTimeout, "sendDocument", form.FormDataContentType(), body.Bytes(), &sent))
}

// Edit implements chat.Client.
func (c *Client) Edit(ctx context.Context, account, id string, message card.Message) error {
	err := c.call(ctx, callTimeout, "editMessageText", &bot.EditMessageTextParams{
		ChatID: number(account), MessageID: int(number(id)), Text: message.Text, Entities: entities(message),
		LinkPreviewOptions: noPreview(), ReplyMarkup: keyboard(message),
	}, new(sentMessage))
	if failure := chat.Classify(err); failure.Kind == chat.Refused &&
		strings.Contains(failure.Detail, "message is not modified") {
		return nil
	}
	return err
}

// Toast implements chat.Client.
func (c *Client) Toast(ctx context.Context, _, tap, text string) error {
	const maxToast = 200
	return c.call(ctx, callTimeout, "answerCallbackQuery", &bot.AnswerCallbackQueryParams{CallbackQueryID: tap,
		Text: card.Line(text, maxToast)}, new(bool))
}

// sentMessage leaves out the rest of the message that Telegram echoes, which would be a third of the call's
// cost to decode.
type sentMessage struct {
	ID int `json:"message_id"`
}

func (m *sentMessage) id(err error) (string, error) {
	if err != nil {
		return "", err
	}
	if m.ID == 0 {
		return "", &chat.Error{Kind: chat.Unreachable, Detail: "the answer names no message"}
	}
	return strconv.Itoa(m.ID), nil
}

// number gives 0, which Telegram refuses, for an id that is not one of Telegram's.
func number(id string) int64 {
	n, _ := strconv.ParseInt(id, 10, 64)
	return n
}

func keyboard(message card.Message) *models.InlineKeyboardMarkup {
	rows := make([][]models.InlineKeyboardButton, len(message.Buttons))
	for i, row := range message.Buttons {
		for _, button := range row {
			rows[i] = append(rows[i], models.InlineKeyboardButton{Text: button.Label, Style: style(button.Tone),
				CallbackData: button.Data})
		}
	}
	return &models.InlineKeyboardMarkup{InlineKeyboard: rows}
}

func style(tone card.Tone) string {
	switch tone {
	case card.Positive:
		return "success"
	case card.Negative:
		return "danger"
	default:
		return ""
	}
}

func entities(message card.Message) []models.MessageEntity {
	list := make([]models.MessageEntity, len(message.Spans))
	for i, span := range message.Spans {
		list[i] = models.MessageEntity{
			Type: models.MessageEntityType(span.Style), Offset: span.Offset, Length: span.Length,
			Language: span.Language,
		}
	}
	return list
}

func noPreview() *models.LinkPreviewOptions {
	return &models.LinkPreviewOptions{IsDisabled: bot.True()}
}
