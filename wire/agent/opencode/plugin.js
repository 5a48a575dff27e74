// The permission that a tool asks for, where it is not the tool's name.
const permissions = { write: "edit", multiedit: "edit", patch: "edit", apply_patch: "edit" }

const longestEventLag = 500
const longestWindUp = 5000

// Some providers number their calls anew in each session.
const callKey = (session, callID) => `${session} ${callID}`

export const Proceed = async ({ client, directory }) => {
  const parents = new Map() // Each session's parent, or null.
  const calls = new Map() // Tool calls that have begun. A prompt names its call but leaves out the input.
  const reported = new Map() // The message with which each session's last turn ended.
  const words = new Map() // What the model last said in each session's turn.
  const announcedCalls = new Map() // The ids of the calls of each session's turn whose events have come.
  const errors = new Map() // A session can be idle before its last message has its error.
  const windingUp = new Map() // For each session that has failed, the timer that ends its turn.
  const stopped = new Set() // Sessions that the chat has stopped.
  let servers = []

  const eventOf = (name, session, more) => ({ hook_event_name: name, session_id: session, cwd: directory, ...more })
  const tell = (name, session, more) => report(eventOf(name, session, more))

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
  const describe = (call) => ({ tool_name: call.tool, tool_input: call.args ?? {}, mcp_server: serverOf(call.tool), last_assistant_message: words.get(call.session) })

  // A tool can start before the events that lead up to it have come, the model's words among them.
  const catchUp = async (session, callID) => {
    const latest = Date.now() + longestEventLag
    while (!announcedCalls.get(session)?.has(callID) && Date.now() < latest) await new Promise((resolve) => setTimeout(resolve, 5))
  }

  const notePart = ({ type, sessionID, callID, state, text, time }) => {
    if (type === "text" && time && text) words.set(sessionID, text)
    if (type === "tool" && state?.status !== "pending") announcedCalls.set(sessionID, (announcedCalls.get(sessionID) ?? new Set()).add(callID))
  }

  const lastMessage = async (id) => {
    const { info, parts = [] } = (await client.session.messages({ path: { id }, query: { limit: 1 } })).data?.at(-1) ?? {}
    return { info, text: parts.filter((part) => part.type === "text").map((part) => part.text).join("\n") }
  }

  // send starts a turn, or joins the one that runs.
  const send = async (id, text) => {
    // Without the agent and the model, OpenCode would go back to its defaults, out of plan mode for one.
    const { info } = await lastMessage(id)
    const model = info?.modelID ? { providerID: info.providerID, modelID: info.modelID } : info?.model
    const sent = await client.session.promptAsync({ path: { id }, body: { agent: info?.agent, model, variant: info?.variant, parts: [{ type: "text", text }] } })
    if (sent?.error) throw sent.error.name ?? "an error"
  }

  const stop = (id) => {
    stopped.add(id)
    client.session.abort({ path: { id } }).catch(() => {}) // Each further call is refused too.
  }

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
    const event = eventOf("permission.asked", await rootOf(prompt.sessionID), subject)
    const answer = await run(options.ask, event, { prompt: prompt.id, session: prompt.sessionID })
    const { decision, reason } = answer
    if (answer.stop) return stop(event.session_id)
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
    words.delete(id)
    announcedCalls.delete(id)
    const announced = errors.get(id)
    errors.delete(id)
    if ((await rootOf(id)) !== id) return
    const { info, text } = await lastMessage(id)
    if (info?.id && reported.get(id) === info.id) return // OpenCode can say twice that it is idle.
    reported.set(id, info?.id)
    const error = info?.error ?? announced
    let name = error ? "session.error" : "session.idle"
    if (stopped.delete(id)) name = "session.stopped"
    else if (error?.name === "MessageAbortedError") return tell("session.interrupted", id)
    const event = eventOf(name, id, { last_assistant_message: text, cause: error?.data?.message ?? error?.name, takes_message: true })
    await reports
    await run(options.follow ?? [], event, { turn: id }, (reply) => send(id, reply))
  }

  const cancelWindUp = (id) => {
    clearTimeout(windingUp.get(id))
    return windingUp.delete(id)
  }

  // After an error OpenCode says that it is idle, winds up, and says so again. A reply between the two would never run.
  const noteIdle = async (id) => {
    const failed = errors.has(id) && errors.get(id)?.name !== "MessageAbortedError"
    if (cancelWindUp(id) || !failed) return endTurn(id)
    windingUp.set(id, setTimeout(() => noteIdle(id).catch(() => {}), longestWindUp))
  }

  const onEvent = async ({ type, properties }) => {
    if (type === "permission.asked") return answerPrompt(properties)
    if (type === "permission.replied") {
      const [child] = hooks(({ prompt }) => prompt && prompt === properties.requestID)
      running.delete(child) // It ends by itself. A turn that ended first would kill it, and cancel its card.
      return child?.stdin.end("answered")
    }
    if (type === "message.part.updated") notePart(properties.part)
    if (type === "session.error") errors.set(properties.sessionID, properties.error)
    if (type === "session.status" && properties.status.type === "busy") {
      errors.delete(properties.sessionID)
      cancelWindUp(properties.sessionID)
    }
    if (type === "question.asked") return tell(type, await rootOf(properties.sessionID), { cause: properties.questions?.[0]?.question })
    if (type === "session.idle") return noteIdle(properties.sessionID)
    if (type === "session.deleted" && !properties.info.parentID) return tell("session.closed", properties.info.id)
  }

  return {
    config: async (config) => {
      servers = Object.keys({ ...config.mcp, ...config.mcp?.servers }).sort((a, b) => b.length - a.length)
    },
    "chat.message": async ({ sessionID }, { parts }) => {
      const prompt = parts.find((part) => part.type === "text" && !part.synthetic)?.text
      if (prompt !== undefined && (await rootOf(sessionID)) === sessionID) tell("chat.message", sessionID, { prompt })
    },
    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      const call = { tool, args, session: sessionID }
      calls.set(callKey(sessionID, callID), call)
      if (!options.guard) return
      await reports // The turn's start is on record before its first call.
      await catchUp(sessionID, callID)
      const event = eventOf("tool.execute.before", await rootOf(sessionID), { ...describe(call), takes_message: true })
      const answer = await guard(event, { session: sessionID })
      if (answer.stop) stop(event.session_id)
      if (answer.decision === "deny") throw new Error(answer.reason)
      if (answer.message) await send(event.session_id, answer.message)
    },
    "tool.execute.after": async ({ sessionID, callID }) => void calls.delete(callKey(sessionID, callID)),
    // A failure here leaves OpenCode's own prompt open.
    event: async ({ event }) => void onEvent(event).catch(() => {}),
    dispose: async () => {
      windingUp.forEach((timer) => clearTimeout(timer))
      parents.forEach((parent, id) => parent || tell("session.closed", id))
      await reports
      // One process may serve several folders, each with its own instance of this plugin.
      for (const child of hooks(({ session, turn }) => parents.has(session ?? turn))) child.kill()
    },
  }
}
