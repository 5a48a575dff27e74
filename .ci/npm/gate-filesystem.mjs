// The TypeScript SDK's client on the command or the address in the arguments. It reads "write <path>" and "cancel"
// on stdin, and prints one line for each write when that ends.
import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [command, ...args] = process.argv.slice(2);
const client = new Client({ name: "gate-filesystem", version: "1" });
const headers = { authorization: `Bearer ${process.env.PROCEED_TOKEN}` };
await client.connect(
  command.startsWith("http://")
    ? new StreamableHTTPClientTransport(new URL(command), { requestInit: { headers } })
    : new StdioClientTransport({ command, args, env: process.env }),
);
// Listing makes the client check each result against its tool's output schema.
await client.listTools();

let latest;
for await (const line of createInterface({ input: process.stdin })) {
  if (line === "cancel") {
    latest.abort("gave up");
    continue;
  }
  const path = line.slice("write ".length);
  latest = new AbortController();
  client.callTool({ name: "write_file", arguments: { path, content: "hello" } }, undefined, { signal: latest.signal }).then(
    (result) => console.log(`${path} ${result.isError ? "refused" : "done"}: ${result.content[0].text}`),
    (error) => console.log(`${path} failed: ${error.message}`),
  );
}
await client.close();
