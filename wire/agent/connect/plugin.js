// Written by proceed-mcp connect, which replaces this file each time that it runs.
// It hands the agent's events to "proceed-mcp hook", and does what that prints.
import { spawn } from "node:child_process"

const command = COMMAND
const options = OPTIONS

// Hooks that wait, and what for.
const running = new Map()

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
    child.stdin.write(JSON.stringify({ ...event, pid: process.pid }) + "\n")
  })

const hooks = (matches) => [...running].filter(([, waitsFor]) => matches(waitsFor)).map(([child]) => child)

// guard is run for a call that must not go on unchecked.
const guard = (event, waitsFor) =>
  run(options.guard, event, waitsFor).catch((error) => ({
    decision: "deny",
    reason: `This action is not approved, because proceed-mcp did not run: ${error.message}. Tell the person to run proceed-mcp doctor.`,
  }))

// Reports keep their order.
let reports = Promise.resolve()
const report = (event) => (reports = reports.then(() => run([], event)).catch(() => {}))

