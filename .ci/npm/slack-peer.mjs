// Slack's own clients as an app that asks one question. It shows that the fake speaks what they expect.
// Usage: node slack-peer.mjs <user id>, with the three PROCEED_SLACK_ variables set.
import assert from "node:assert/strict";
import { SocketModeClient } from "@slack/socket-mode";
import { WebClient } from "@slack/web-api";

const user = process.argv[2];
const { PROCEED_SLACK_API_URL, PROCEED_SLACK_BOT_TOKEN, PROCEED_SLACK_APP_TOKEN } = process.env;
assert.match(PROCEED_SLACK_API_URL, /^http:\/\/127\.0\.0\.1:/);
const options = { slackApiUrl: `${PROCEED_SLACK_API_URL}/`, logLevel: "error" };
const web = new WebClient(PROCEED_SLACK_BOT_TOKEN, options);
const socket = new SocketModeClient({ appToken: PROCEED_SLACK_APP_TOKEN, clientOptions: options, logLevel: "error", clientPingTimeout: 1000 });

const next = (name, wanted = () => true) =>
  new Promise((resolve) => socket.on(name, (envelope) => wanted(envelope) && resolve(envelope)));
socket.on("slack_event", ({ ack }) => ack());
const words = (text) => ({ type: "rich_text", elements: [{ type: "rich_text_section", elements: [{ type: "text", text }] }] });

const me = await web.auth.test();
assert.ok(me.response_metadata.scopes.includes("chat:write"));
assert.equal((await web.bots.info({ bot: me.bot_id })).bot.user_id, me.user_id);
assert.equal((await web.users.info({ user })).user.id, user);
await assert.rejects(new WebClient("xoxb-wrong", options).auth.test(), (error) => error.data.error === "invalid_auth");
await socket.start();

const channel = (await web.conversations.open({ users: user })).channel.id;
await web.filesUploadV2({ channel_id: channel, filename: "question.txt", content: "all of it", blocks: [words("The whole text")] });

// The first post meets a 429, which the client waits out.
let pause;
web.on("rate_limited", (seconds) => (pause = seconds));
const click = next("interactive");
const button = { type: "button", action_id: "yes", value: "approve", text: { type: "plain_text", text: "Approve" } };
const card = await web.chat.postMessage({ channel, text: "Deploy?", blocks: [words("Deploy?"), { type: "actions", elements: [button] }] });
assert.equal(pause, 1);
const { body } = await click;
assert.deepEqual([body.type, body.user.id, body.container.message_ts, body.actions[0].value], ["block_actions", user, card.ts, "approve"]);

// The reply comes after Slack has asked for a new socket.
const reply = next("message", ({ event }) => event.user === user);
await web.chat.update({ channel, ts: card.ts, text: "Approved", blocks: [words("Approved")] });
const { event } = await reply;
assert.deepEqual([event.thread_ts, event.text], [card.ts, "a &lt; b"]);
assert.deepEqual((await web.conversations.replies({ channel, ts: card.ts })).messages.map((m) => m.ts), [card.ts, event.ts]);
assert.deepEqual((await web.conversations.history({ channel })).messages.map((m) => m.reply_count ?? m.files[0].name), [1, "question.txt"]);
await web.chat.postEphemeral({ channel, user, text: "Noted" });

// A group's card in a private channel, which is found by paging.
const [group] = (await web.usergroups.list({ include_users: true })).usergroups;
assert.deepEqual([group.handle, group.users], ["oncall", [user]]);
assert.equal((await web.users.lookupByEmail({ email: "person@team.example" })).user.id, user);
const rooms = [];
for await (const page of web.paginate("users.conversations", { types: "public_channel,private_channel" })) rooms.push(...page.channels);
assert.deepEqual(rooms.map((room) => room.name), ["general", "deploys"]);
const room = rooms[1].id;
const upload = await web.filesUploadV2({ channel_id: room, filename: "plan.txt", content: "all of it" });
assert.ok((await web.files.info({ file: upload.files[0].files[0].id })).file.shares.private[room][0].ts);
const sharedClick = next("interactive");
await web.chat.postMessage({ channel: room, text: "Deploy?", blocks: [words("Deploy?"), { type: "actions", elements: [button] }] });
const clicked = (await sharedClick).body;
assert.deepEqual([clicked.container.channel_id, clicked.channel.name], [room, "deploys"]);
await web.chat.postEphemeral({ channel: room, user: clicked.user.id, text: "Not for you" });

await socket.disconnect();
console.log("round trip complete");
