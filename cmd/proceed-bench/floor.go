package main

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	"github.com/go-json-experiment/json"

	"proceed-mcp/cmd/internal/rig"
)

// serveFloor shows what the fake, the client and the operating system cost by themselves. It makes the same
// Bot API calls as a real server, from one process with no SDK, no checks, no broker and no disk.
func serveFloor() {
	api, chat := os.Getenv(rig.APIURLVariable)+"/bot"+os.Getenv(rig.TokenVariable)+"/", os.Getenv(chatVariable)
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 256}}
	post := func(method, format string, args ...any) []byte {
		response, err := client.Post(api+method, "application/json", strings.NewReader(fmt.Sprintf(format, args...)))
		check(err)
		defer response.Body.Close()
		return must(io.ReadAll(response.Body))
	}
	go func() {
		for offset := int64(0); ; {
			var batch struct {
				Updates []struct {
					ID  int64 `json:"update_id"`
					Tap struct {
						ID   string `json:"id"`
						Data string `json:"data"`
						Card struct {
							ID int `json:"message_id"`
						} `json:"message"`
					} `json:"callback_query"`
				} `json:"result"`
			}
			check(json.Unmarshal(post("getUpdates", `{"offset":%d,"timeout":50}`, offset), &batch))
			for _, update := range batch.Updates {
				offset = update.ID + 1
				fmt.Printf(
					`{"jsonrpc":"2.0","id":%s,"result":{"structuredContent":{"resolution":"approved"}}}`+"\n",
					update.Tap.Data,
				)
				go func() {
					post("answerCallbackQuery", `{"callback_query_id":%q}`, update.Tap.ID)
					post(
						"editMessageText",
						`{"chat_id":%s,"message_id":%d,"text":"approved"}`,
						chat,
						update.Tap.Card.ID,
					)
				}()
			}
		}
	}()
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		switch request := parseRequest(lines.Bytes()); request.Method {
		case "initialize":
			fmt.Printf(`{"jsonrpc":"2.0","id":%s,"result":{"serverInfo":{}}}`+"\n", request.ID)
		case "tools/call":
			go post(
				"sendMessage",
				`{"chat_id":%s,"text":"Restart?","reply_markup":{"inline_keyboard":[[{"text":"Approve","callback_data":"%s"}]]}}`,
				chat,
				request.ID,
			)
		}
	}
}
