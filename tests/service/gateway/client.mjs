// client.mjs PYTHON CALLS: makes these calls to `skillpick mcp` with the official client, and prints what it got.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const [command, calls] = process.argv.slice(2);
const client = new Client({ name: "test", version: "1" }, { capabilities: { elicitation: {} } });
client.setRequestHandler(ElicitRequestSchema, () => ({ action: "accept", content: { name: "Ada" } }));
await client.connect(new StdioClientTransport({ command, args: ["-m", "skillpick", "mcp"], env: process.env }));

await client.listTools(); // From now on it checks results against each tool's outputSchema.
const results = [];
const progress = [];
for (const call of JSON.parse(calls)) {
  results.push(await client.callTool(call, undefined, { onprogress: (step) => progress.push(step.progress) }));
}
const read = await client.readResource({ uri: (await client.listResources()).resources[0].uri });
console.log(JSON.stringify({ results, progress, read }));
await client.close();
