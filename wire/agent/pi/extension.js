// After an error Pi may try again, by default within 8 seconds.
const longestRetryDelay = 9000

export default (pi) => {
  let words // What the model last said in this turn.
  let stopped = false
  let failure // The timer that reports an error.
  const eventOf = (name, ctx, more) => ({
    hook_event_name: name,
    session_id: ctx.sessionManager.getSessionId(),
    cwd: ctx.cwd,
    has_ui: ctx.hasUI,
    last_assistant_message: words,
    ...more,
  })
  const endHooks = (matches) => hooks(matches).forEach((child) => child.kill())

  // prompt asks at the desk and in the chat at once. The first answer wins.
  const prompt = async (ctx, call, reason) => {
    const shown = new AbortController()
    const signal = AbortSignal.any([shown.signal, ctx.signal ?? shown.signal])
    const { command, path } = call.tool_input
    const inChat = run(options.ask, eventOf("prompt_shown", ctx, call), { call, prompt: true }).catch(() => ({}))
    inChat.then(({ decision }) => decision && shown.abort())
    const choice = await ctx.ui.select(`${reason}\n${call.tool_name} ${JSON.stringify(command ?? path ?? call.tool_input)}`, ["Reject", "Approve"], { signal })
    if (shown.signal.aborted) return inChat
    for (const child of hooks((waitsFor) => waitsFor.call === call)) {
      running.delete(child) // It ends by itself, once it has closed its card.
      child.stdin.end("answered")
    }
    return choice === "Approve" ? {} : { decision: "deny", reason: "The person rejected this action. Do not try it another way." }
  }

  pi.on("tool_call", async ({ toolName, input }, ctx) => {
    if (!options.guard) return
    await reports // The turn's start is on record before its first call.
    const call = { tool_name: toolName, tool_input: input ?? {} }
    const onEscape = () => endHooks((waitsFor) => waitsFor.call === call)
    const { signal } = ctx
    signal?.addEventListener("abort", onEscape)
    let answer = await guard(eventOf("tool_call", ctx, { ...call, takes_message: true }), { call })
    signal?.removeEventListener("abort", onEscape)
    if (answer.message) pi.sendUserMessage(answer.message, { deliverAs: "steer" })
    if (signal?.aborted) return { block: true, reason: "The person interrupted this action." }
    if (answer.decision === "ask") answer = await prompt(ctx, call, answer.reason)
    if (answer.stop) {
      stopped = true
      ctx.abort()
    }
    if (answer.decision === "deny") return { block: true, reason: answer.reason }
  })

  pi.on("input", ({ text }, ctx) => void report(eventOf("input", ctx, { prompt: text })))

  pi.on("agent_start", () => {
    clearTimeout(failure)
    words = undefined
  })

  pi.on("message_end", ({ message }) => {
    if (message.role === "assistant") words = message.content.filter(({ type }) => type === "text").map(({ text }) => text).join("\n") || words
  })

  pi.on("agent_end", ({ messages }, ctx) => {
    const last = messages.findLast(({ role }) => role === "assistant")
    const name = stopped ? "agent_stopped" : { aborted: "agent_aborted", error: "agent_failed" }[last?.stopReason]
    const event = eventOf(name ?? "agent_end", ctx, { cause: last?.errorMessage, takes_message: ctx.hasUI })
    stopped = false
    const onReply = async (reply) => pi.sendUserMessage(reply, { deliverAs: "followUp" })
    // Pi does not wait for this, so the desk stays free.
    const end = () => reports.then(() => run(options.follow ?? [], event, {}, onReply)).catch(() => {})
    if (!ctx.hasUI) report(event)
    else if (name === "agent_failed") failure = setTimeout(end, longestRetryDelay)
    else end()
  })

  pi.on("session_shutdown", async (_, ctx) => {
    clearTimeout(failure)
    await report(eventOf("session_shutdown", ctx))
    endHooks(() => true)
  })
}
