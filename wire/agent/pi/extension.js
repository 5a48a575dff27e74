export default (pi) => {
  const eventOf = (name, ctx, more) => ({ hook_event_name: name, session_id: ctx.sessionManager.getSessionId(), cwd: ctx.cwd, has_ui: ctx.hasUI, ...more })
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
    let answer = await guard(eventOf("tool_call", ctx, call), { call })
    signal?.removeEventListener("abort", onEscape)
    if (signal?.aborted) return { block: true, reason: "The person interrupted this action." }
    if (answer.decision === "ask") answer = await prompt(ctx, call, answer.reason)
    if (answer.decision === "deny") return { block: true, reason: answer.reason }
  })

  pi.on("input", ({ text }, ctx) => void report(eventOf("input", ctx, { prompt: text })))

  pi.on("agent_end", ({ messages }, ctx) => {
    const last = messages.findLast(({ role }) => role === "assistant")
    if (last?.stopReason === "aborted") return void report(eventOf("agent_aborted", ctx))
    const text = last?.content.filter(({ type }) => type === "text").map((part) => part.text).join("\n")
    const event = eventOf("agent_end", ctx, { last_assistant_message: text || last?.errorMessage })
    if (!options.follow || !ctx.hasUI) return void report(event)
    // Pi does not wait for this, so the desk stays free.
    reports.then(() => run(options.follow, event, {}, async (reply) => pi.sendUserMessage(reply, { deliverAs: "followUp" }))).catch(() => {})
  })

  pi.on("session_shutdown", async (_, ctx) => {
    await report(eventOf("session_shutdown", ctx))
    endHooks(() => true)
  })
}
