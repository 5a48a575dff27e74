// Written by proceed-mcp connect, which replaces this file each time that it runs.
// It hands OpenCode's events to "proceed-mcp hook opencode", and does what that prints.
import { spawn } from "node:child_process"

const command = COMMAND
const options = OPTIONS

// The permission that a tool asks for, where it is not the tool's name.
const permissions = { write: "edit", multiedit: "edit", patch: "edit", apply_patch: "edit" }

// Some providers number their calls anew in each session.
const callKey = (session, callID) => `${session} ${callID}`

export const Proceed = async ({ client, directory }) => {
  const parents = new Map() // Each session's parent, or null.
  const calls = new Map() // Tool calls that have begun. A prompt names its call but leaves out the input.
  const running = new Map() // Hooks that wait, and what for.
  const reported = new Map() // The message with which each session's last turn ended.
  let servers = []
  let reports = Promise.resolve()

  // run resolves to the hook's last answer. An answer to continue goes to onReply instead, whose failure the hook is told.
  const run = (flags, event, waitsFor = {}, onReply) =>
    new Promise((resolve, reject) => {
      const child = spawn(command[0], [...command.slice(1), ...flags], { stdio: ["pipe", "pipe", "ignore"], windowsHide: true })
      running.set(child, waitsFor)
      let output = ""
      let answer = {}
      child.stdout.setEncoding("utf8").on("data", (text) => {
        if (!(output += text).endsWith("\n")) return
        try {
          answer = JSON.parse(output)
        } catch (error) {
          return reject(error)
        }
        if (answer.decision !== "continue") return
        onReply(answer.reason).then(
          () => child.stdin.end(),
          (error) => child.stdin.end(String(error)),
        )
      })
      child.on("error", reject)
      child.on("close", (code) => {
        running.delete(child)
        code === 0 ? resolve(answer) : reject(new Error(`it ended with ${code ?? "a signal"}`))
      })
      child.stdin.on("error", () => {}) // The exit code says what went wrong.
      child.stdin.write(JSON.stringify({ ...event, cwd: directory }) + "\n")
    })

  const hooks = (matches) => [...running].filter(([, waitsFor]) => matches(waitsFor)).map(([child]) => child)

  // Reports keep their order, and the agent never waits for one.
  const report = (name, session, more) => (reports = reports.then(() => run([], { hook_event_name: name, session_id: session, ...more })).catch(() => {}))

  // A subagent has a session of its own, but belongs to the one that the person started.
  const rootOf = async (id) => {
    if (!parents.has(id)) {
      try {
        parents.set(id, (await client.session.get({ path: { id } })).data.parentID ?? null)
      } catch {
        parents.set(id, null)
      }
    }
    return parents.get(id) ? rootOf(parents.get(id)) : id
  }

  // OpenCode names an MCP tool after its server, with other characters than these replaced.
  const serverOf = (tool) => servers.find((name) => tool.startsWith(name.replace(/[^\w-]/g, "_") + "_"))
  const describe = (call) => ({ tool_name: call.tool, tool_input: call.args ?? {}, mcp_server: serverOf(call.tool) })

  const answerPrompt = async (prompt) => {
    let call = calls.get(callKey(prompt.sessionID, prompt.tool?.callID))
    // The person must never be shown another command than the one that the prompt is for.
    if (prompt.metadata?.command !== undefined && prompt.metadata.command !== call?.args?.command) call = undefined
    const ofTheTool = call && prompt.permission === (permissions[call.tool] ?? call.tool)
    const leavesProject = call && prompt.permission === "external_directory"
    const approve = () => client.postSessionIdPermissionsPermissionId({ path: { id: prompt.sessionID, permissionID: prompt.id }, body: { response: "once" } })
    // A call that leaves the project prompts twice, and the person has seen all of it the first time.
    if (ofTheTool && call.approved) {
      call.approved = false
      return approve()
    }

    let subject = { tool_name: prompt.permission, tool_input: { patterns: prompt.patterns, ...prompt.metadata } }
    if (ofTheTool) subject = describe(call)
    if (leavesProject) subject = { ...describe(call), also_asks: { external_directory: prompt.patterns } }
    const event = { hook_event_name: "permission.asked", session_id: await rootOf(prompt.sessionID), ...subject }
    const { decision, reason } = await run(options.ask, event, { prompt: prompt.id, session: prompt.sessionID })
    if (decision === "allow") {
      if (leavesProject) call.approved = true
      return approve()
    }
    if (decision !== "deny") return
    // OpenCode rejects the session's other prompts along with this one, which must not count as answers at the desk.
    for (const child of hooks((waitsFor) => waitsFor.prompt && waitsFor.session === prompt.sessionID)) {
      running.delete(child)
      child.kill()
    }
    // The typed client cannot give the model the reason.
    const refused = await client._client?.post({ url: `/permission/${prompt.id}/reply`, body: { reply: "reject", message: reason } })
    if (!refused?.data) await client.postSessionIdPermissionsPermissionId({ path: { id: prompt.sessionID, permissionID: prompt.id }, body: { response: "reject" } })
  }

  const endTurn = async (id) => {
    for (const child of hooks((waitsFor) => waitsFor.session === id)) child.kill()
    calls.forEach((call, key) => call.session === id && calls.delete(key))
    if ((await rootOf(id)) !== id) return
    const { info, parts = [] } = (await client.session.messages({ path: { id }, query: { limit: 1 } })).data?.at(-1) ?? {}
    if (info?.id && reported.get(id) === info.id) return // OpenCode can say twice that it is idle.
    reported.set(id, info?.id)
    if (info?.error?.name === "MessageAbortedError") return report("session.interrupted", id)
    if (!options.follow) return report("session.idle", id)

    const text = parts.filter((part) => part.type === "text").map((part) => part.text).join("\n")
    const event = { hook_event_name: "session.idle", session_id: id, last_assistant_message: text || info?.error?.data?.message }
    await reports
    await run(options.follow, event, {}, async (reply) => {
      // Without the agent and the model, OpenCode would go back to its defaults, out of plan mode for one.
      const model = info?.modelID && { providerID: info.providerID, modelID: info.modelID }
      const sent = await client.session.promptAsync({ path: { id }, body: { agent: info?.agent, model, variant: info?.variant, parts: [{ type: "text", text: reply }] } })
      if (sent?.error) throw sent.error.name ?? "an error"
    })
  }

  const onEvent = async ({ type, properties }) => {
    if (type === "permission.asked") return answerPrompt(properties)
    if (type === "permission.replied") {
      const [child] = hooks(({ prompt }) => prompt && prompt === properties.requestID)
      running.delete(child) // It ends by itself. A turn that ended first would kill it, and cancel its card.
      return child?.stdin.end("answered")
    }
    if (type === "session.idle") return endTurn(properties.sessionID)
    if (type === "session.deleted" && !properties.info.parentID) return report("session.closed", properties.info.id)
  }

  return {
    config: async (config) => {
      servers = Object.keys({ ...config.mcp, ...config.mcp?.servers }).sort((a, b) => b.length - a.length)
    },
    "chat.message": async ({ sessionID }, { parts }) => {
      const prompt = parts.find((part) => part.type === "text" && !part.synthetic)?.text
      if (prompt !== undefined && (await rootOf(sessionID)) === sessionID) report("chat.message", sessionID, { prompt })
    },
    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      const call = { tool, args, session: sessionID }
      calls.set(callKey(sessionID, callID), call)
      if (!options.guard) return
      const event = { hook_event_name: "tool.execute.before", session_id: await rootOf(sessionID), ...describe(call) }
      const { decision, reason } = await run(options.guard, event, { session: sessionID }).catch((error) => ({
        decision: "deny",
        reason: `This action is not approved, because proceed-mcp did not run: ${error.message}. Tell the person to run proceed-mcp doctor.`,
      }))
      if (decision === "deny") throw new Error(reason)
    },
    "tool.execute.after": async ({ sessionID, callID }) => void calls.delete(callKey(sessionID, callID)),
    // A failure here leaves OpenCode's own prompt open.
    event: async ({ event }) => void onEvent(event).catch(() => {}),
    dispose: async () => {
      parents.forEach((parent, id) => parent || report("session.closed", id))
      await reports
      for (const child of running.keys()) child.kill()
    },
  }
}
