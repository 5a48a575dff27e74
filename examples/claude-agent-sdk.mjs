// The Claude Agent SDK: what would prompt at the desk comes to the chat.
// Usage: RUN_ID=42 node claude-agent-sdk.mjs <model> "<task>"
import { query } from "@anthropic-ai/claude-agent-sdk";
import { refusalOf } from "./approve.mjs";

const [model, prompt] = process.argv.slice(2);
async function canUseTool(name, input) {
  // The model words a command's description anew each time, which would make a retried command a new question.
  const message = await refusalOf(name, name === "Bash" ? { ...input, description: undefined } : input);
  return message ? { behavior: "deny", message } : { behavior: "allow", updatedInput: input };
}
const env = { ...process.env, PROCEED_TOKEN: undefined }; // the agent's commands do not need it

for await (const message of query({ prompt, options: { model, canUseTool, env, permissionMode: "default" } })) {
  if (message.type === "result") console.log(message.result);
}
