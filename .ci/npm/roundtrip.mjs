// Drives the server named on the command line with the TypeScript SDK. A Go test plays the person.
import assert from 'node:assert/strict'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'

const [command, ...args] = process.argv.slice(2)
const client = new Client({ name: 'roundtrip', version: '1' })
client.onerror = (error) => assert.fail(error)
await client.connect(new StdioClientTransport({ command, args, env: process.env }))

// Once it has listed the tools, the SDK checks every result, errors too, against its tool's output schema.
const { tools } = await client.listTools()
assert.equal(tools.length, 5)

async function call(name, input, options) {
  const { content, structuredContent, isError } = await client.callTool({ name, arguments: input }, undefined, options)
  const result = JSON.parse(content[0].text)
  assert.deepEqual(structuredContent, result)
  assert.equal(Boolean(isError), 'error' in result)
  return result
}

const { request_handle, request_id, request_capability } = await call('prepare_approval', { session_label: 'TypeScript' })
const request = { request_id, request_capability }
assert.equal((await call('get_approval', request)).error.code, 'NOT_FOUND')

const question = { request_handle, request_capability, client_request_id: 'first', action: 'Please approve', context: '' }
const { resolution, decision_id } = await call('request_approval', question, { onprogress() {} })
assert.equal(resolution, 'approved')
assert.equal((await call('get_approval', request)).decision_id, decision_id)
assert.equal((await call('acknowledge_approval', { ...request, decision_id })).delivery_state, 'confirmed')
assert.equal((await call('cancel_approval', request)).resolution, 'approved')

const ask = (id, action) => call('request_approval', { client_request_id: id, action, context: 'From the one-call form.' })
assert.equal((await ask('second', 'Please reject')).resolution, 'rejected')
assert.equal((await ask('third', 'Please respond')).response_text, 'Use the staging cluster')
assert.equal((await ask('fourth', '')).error.code, 'INVALID_ARGUMENT')

await client.close()
console.log('round trip complete')
