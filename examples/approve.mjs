// Asks about one tool call. It returns null if the call may run now, and otherwise the reason to give the model.
// The key is made of RUN_ID and the call, so a run that is started again rejoins its card and never acts twice.
import { createHash } from "node:crypto";

const { PROCEED_URL, PROCEED_TOKEN, RUN_ID } = process.env;
if (!RUN_ID) throw new Error("set RUN_ID to a name that stays the same when this run is retried");

export async function refusalOf(name, input) {
  const key = createHash("sha256").update(JSON.stringify([RUN_ID, name, input])).digest("hex");
  const question = { action: `Run ${name}`, tool: { server: "agent", name, arguments: input } };
  let result;
  do {
    result = await call("PUT", `${key}?wait=50`, question).catch(pause); // the broker may be restarting
  } while (result.resolution === "pending" || result.error?.retryable);
  if (result.resolution === "approved") result = await call("POST", `${key}/claim`);
  if (result.claimed) return null;
  return result.error?.message ?? `Not approved: ${result.response_text ?? result.resolution}`;
}

async function call(method, path, body) {
  const headers = { authorization: `Bearer ${PROCEED_TOKEN}` };
  const response = await fetch(`${PROCEED_URL}/v1/requests/${path}`, { method, headers, body: JSON.stringify(body) });
  const result = await response.json();
  if (result.error?.retryable) await pause(result.error);
  return result;
}

async function pause(cause) {
  console.error(`waiting for the broker: ${cause.message}`);
  await new Promise((resolve) => setTimeout(resolve, 5000));
  return { resolution: "pending" };
}
