// Holds one fixed conversation with the server-everything that the arguments start, and prints
// every line that the server sends, as it was sent.
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { createInterface } from "node:readline";

const [command, ...args] = process.argv.slice(2);
const server = spawn(command, args, { stdio: ["pipe", "pipe", "inherit"] });
const send = (message) => server.stdin.write(JSON.stringify({ jsonrpc: "2.0", ...message }) + "\n");

const answers = {
  "roots/list": { roots: [{ uri: "file:///project", name: "Project" }] },
  "sampling/createMessage": { role: "assistant", model: "none", content: { type: "text", text: "Sampled 🙂" } },
  "elicitation/create": { action: "accept", content: { name: "Someone", integer: 42 } },
};
const heard = new EventEmitter();
createInterface({ input: server.stdout }).on("line", (line) => {
  console.log(line);
  const { id, method } = JSON.parse(line);
  if (method && id !== undefined) send({ id, result: answers[method] });
  heard.emit(method ?? `response ${id}`);
});

let lastID = 0;
function request(method, params) {
  send({ id: ++lastID, method, params });
  return once(heard, `response ${lastID}`);
}
const call = (name, input, _meta) => request("tools/call", { name, arguments: input, _meta });

await request("initialize", {
  protocolVersion: "2025-11-25",
  capabilities: { roots: { listChanged: true }, sampling: {}, elicitation: {} },
  clientInfo: { name: "gate-everything", version: "1" },
});
send({ method: "notifications/initialized" });
// The server asks for the roots by itself, and logs their arrival.
await once(heard, "notifications/message");

const uri = "demo://resource/static/document/architecture.md";
await request("ping");
await request("tools/list");
await call("echo", { message: "Привет \u2028 \ud83d <&>" });
await call("get-sum", { a: 1e21, b: 0.1 });
await call("get-sum", { a: "not a number" });
await call("get-tiny-image", {});
await call("get-structured-content", { location: "Chicago" });
await call("trigger-long-running-operation", { duration: 0.03, steps: 3 }, { progressToken: "steps" });
await call("trigger-sampling-request", { prompt: "Say something" });
await call("trigger-elicitation-request", {});
await call("get-roots-list", {});
await call("no-such-tool", {});
await request("resources/list");
await request("resources/templates/list");
await request("resources/read", { uri });
await request("resources/subscribe", { uri });
await request("prompts/list");
await request("prompts/get", { name: "args-prompt", arguments: { city: "Oslo" } });
await request("completion/complete", { ref: { type: "ref/prompt", name: "completable-prompt" }, argument: { name: "department", value: "E" } });
await request("logging/setLevel", { level: "debug" });
await request("tasks/list");
await request("no/such/method", { anything: [1] });
server.stdin.end();
