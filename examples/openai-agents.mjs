// The OpenAI Agents SDK. Usage: RUN_ID=42 node openai-agents.mjs <model> "<task>"
import { execFileSync } from "node:child_process";
import { Agent, run, tool } from "@openai/agents";
import { z } from "zod";
import { refusalOf } from "./approve.mjs";

const [model, task] = process.argv.slice(2);
const deploy = tool({
  name: "deploy",
  description: "Deploys a version.",
  parameters: z.object({ version: z.string() }),
  needsApproval: true,
  execute: ({ version }) => execFileSync("./deploy", [version], { encoding: "utf8" }),
});
const agent = new Agent({ name: "deployer", model, tools: [deploy] });

let result = await run(agent, task);
while (result.interruptions.length > 0) {
  for (const call of result.interruptions) {
    const message = await refusalOf(call.name, JSON.parse(call.arguments));
    if (message) result.state.reject(call, { message });
    else result.state.approve(call);
  }
  result = await run(agent, result.state);
}
console.log(result.finalOutput);
