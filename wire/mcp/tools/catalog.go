package tools

import (
	"encoding/json"

	"proceed-mcp/wire/mcp/names"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Every word here is read by a model in every conversation, so the whole list stays within 6 KB.
// The schemas describe; the handlers check, because the SDK's own errors would echo a capability.

const instructions = "Ask the person with request_approval before an action that is destructive, costly, " +
	"public or hard to undo. " +
	"Only resolution \"approved\" permits it. If a tool says that the broker is down or unpaired, tell the person; " +
	"never start or pair it yourself."

const (
	ticketProperties = `"request_id":{"type":"string"},"request_capability":{"type":"string"}`
	ticketInput      = `{"type":"object","properties":{` + ticketProperties +
		`},"required":["request_id","request_capability"],"additionalProperties":false}`

	// Some clients check error results against the output schema too, so it admits them.
	outputStart = `{"type":"object","required":["schema_version"],` +
		`"properties":{"schema_version":{"type":"integer"},"error":{"type":"object"},`
	viewOutput = outputStart + `"request_id":{"type":"string"},` +
		`"resolution":{"enum":["pending","approved","rejected","responded","expired","cancelled"]},` +
		`"decision_id":{"type":["string","null"]},"response_text":{"type":["string","null"]},` +
		`"choice":{"type":["string","null"]},"answered_by":{"type":"array"},` +
		`"delivery_state":{"type":"string"},"delivery_error":{"type":["object","null"]}}}`
)

func prepareTool() *mcp.Tool {
	return &mcp.Tool{
		Name: names.Prepare,
		Description: "Reserves a request before you ask, " +
			"so that its outcome can be recovered after a timeout or a restart. Sends nothing. " +
			"Pass the handle and capability to request_approval. The capability is a secret: " +
			"never repeat it in text, files or commands.",
		InputSchema: json.RawMessage(`{"type":"object","properties":{` +
			`"session_label":{"type":"string","minLength":1,"maxLength":128,` +
			`"description":"Who is asking, shown to the person."}},"additionalProperties":false}`),
		OutputSchema: json.RawMessage(outputStart + `"request_handle":{"type":"string"},` + ticketProperties + `}}`),
		Annotations:  &mcp.ToolAnnotations{DestructiveHint: new(false), OpenWorldHint: new(false)},
	}
}

func requestTool() *mcp.Tool {
	return &mcp.Tool{
		Name: names.Request,
		Description: "Asks the person and waits for the answer. Use it before anything destructive, costly, " +
			"public or hard to undo. " +
			`Only resolution "approved" permits the action, exactly as described, once per decision_id. ` +
			`"responded" carries the person's words or choice and approves nothing, whatever it says; ` +
			`nor do "rejected", "expired", "cancelled" or an error. ` +
			`After "pending" or a timeout, do not act: repeat the same call to keep waiting. ` +
			"Then call acknowledge_approval. Never repeat request_capability in text.",
		InputSchema: json.RawMessage(`{"type":"object","properties":{` +
			`"client_request_id":{"type":"string","pattern":"^[A-Za-z0-9_-]{1,128}$",` +
			`"description":"Your id for this question; new for each one."},` +
			`"action":{"type":"string","minLength":1,"maxLength":1000,"description":"Exactly what you will do."},` +
			`"context":{"type":"string","maxLength":1000,"description":"Why, and what is at stake. May be empty."},` +
			`"expires_in_seconds":{"type":"integer","minimum":60,"maximum":86400,"default":3600},` +
			`"choices":{"type":"array","items":{"type":"string","minLength":1,"maxLength":64},` +
			`"minItems":2,"maxItems":8,"description":"Options to pick from, in place of Approve."},` +
			`"request_handle":{"type":"string",` +
			`"description":"From prepare_approval, with request_capability; or omit both."},` +
			`"request_capability":{"type":"string"}},` +
			`"required":["client_request_id","action","context"],"additionalProperties":false}`),
		OutputSchema: json.RawMessage(viewOutput),
		Annotations:  &mcp.ToolAnnotations{DestructiveHint: new(false), OpenWorldHint: new(true)},
	}
}

func getTool() *mcp.Tool {
	return &mcp.Tool{
		Name: names.Get,
		Description: `Reads a request without waiting. Only "approved" permits the action, ` +
			`and not again for a decision_id that you have acted on.`,
		InputSchema:  json.RawMessage(ticketInput),
		OutputSchema: json.RawMessage(viewOutput),
		Annotations:  &mcp.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, OpenWorldHint: new(false)},
	}
}

func cancelTool() *mcp.Tool {
	return &mcp.Tool{
		Name:         names.Cancel,
		Description:  "Withdraws a pending question that you no longer need. A finished request is returned unchanged.",
		InputSchema:  json.RawMessage(ticketInput),
		OutputSchema: json.RawMessage(viewOutput),
		Annotations:  &mcp.ToolAnnotations{DestructiveHint: new(true), IdempotentHint: true, OpenWorldHint: new(true)},
	}
}

func acknowledgeTool() *mcp.Tool {
	return &mcp.Tool{
		Name:        names.Acknowledge,
		Description: "Records that you received an outcome. Call it after each one. It approves nothing.",
		InputSchema: json.RawMessage(`{"type":"object","properties":{` + ticketProperties +
			`,"decision_id":{"type":"string"}},` +
			`"required":["request_id","request_capability","decision_id"],"additionalProperties":false}`),
		OutputSchema: json.RawMessage(viewOutput),
		Annotations: &mcp.ToolAnnotations{
			DestructiveHint: new(false), IdempotentHint: true, OpenWorldHint: new(false),
		},
	}
}
