// LangGraph. Usage: RUN_ID=42 node langgraph.mjs <model> "<task>"
import { execFileSync } from "node:child_process";
import { tool } from "@langchain/core/tools";
import { Command, interrupt, MemorySaver } from "@langchain/langgraph";
import { createReactAgent } from "@langchain/langgraph/prebuilt";
import { ChatOpenAI } from "@langchain/openai";
import { z } from "zod";
import { refusalOf } from "./approve.mjs";

const [model, task] = process.argv.slice(2);
const deploy = tool(
  (input) => {
    const { refusal } = interrupt({ name: "deploy", input });
    return refusal ?? execFileSync("./deploy", [input.version], { encoding: "utf8" });
  },
  { name: "deploy", description: "Deploys a version.", schema: z.object({ version: z.string() }) },
);
// With v2, each call is a task of its own, so resuming one does not run another again.
const llm = new ChatOpenAI({ model });
const graph = createReactAgent({ llm, tools: [deploy], checkpointer: new MemorySaver(), version: "v2" });
const thread = { configurable: { thread_id: process.env.RUN_ID } };

let state = await graph.invoke({ messages: [task] }, thread);
while (state.__interrupt__?.length > 0) {
  const resume = {};
  for (const { id, value } of state.__interrupt__) resume[id] = { refusal: await refusalOf(value.name, value.input) };
  state = await graph.invoke(new Command({ resume }), thread);
}
console.log(state.messages.at(-1).text);
