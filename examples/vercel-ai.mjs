// The Vercel AI SDK. Usage: RUN_ID=42 node vercel-ai.mjs <model> "<task>"
import { execFileSync } from "node:child_process";
import { openai } from "@ai-sdk/openai";
import { generateText, tool } from "ai";
import { z } from "zod";
import { refusalOf } from "./approve.mjs";

const [model, task] = process.argv.slice(2);
const deploy = tool({
  description: "Deploys a version.",
  inputSchema: z.object({ version: z.string() }),
  needsApproval: true,
  execute: ({ version }) => execFileSync("./deploy", [version], { encoding: "utf8" }),
});

const messages = [{ role: "user", content: task }];
for (;;) {
  const result = await generateText({ model: openai(model), tools: { deploy }, messages });
  const answers = [];
  for (const { approvalId, toolCall } of result.content.filter((part) => part.type === "tool-approval-request")) {
    const reason = await refusalOf(toolCall.toolName, toolCall.input);
    answers.push({ type: "tool-approval-response", approvalId, approved: !reason, reason: reason ?? undefined });
  }
  if (answers.length === 0) {
    console.log(result.text);
    break;
  }
  messages.push(...result.response.messages, { role: "tool", content: answers });
}
