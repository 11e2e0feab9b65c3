// The TypeScript SDK on stdio. Arguments: the server's command. Prints what it saw as JSON.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [command, ...args] = process.argv.slice(2);
const client = new Client({ name: "typescript", version: "1" });
await client.connect(new StdioClientTransport({ command, args, env: process.env }));

const call = (name, values) => client.callTool({ name, arguments: values });
const seen = {
  tools: (await client.listTools()).tools.map((tool) => tool.name),
  stored: await call("remember", { key: "editor", value: "The team edits in Helix.", tags: ["tools"] }),
  found: await call("search_memories", { query: "Helix" }),
  missing: await call("recall", { key: "nothing" }),
};
await client.close();
console.log(JSON.stringify(seen));
