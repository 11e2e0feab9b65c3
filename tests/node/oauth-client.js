// The TypeScript SDK's OAuth client. Argument: the MCP URL. It prints a line of JSON at each step:
// first the URL for a browser to open, and once that browser has come back, what it saw.
import { once } from "node:events";
import { createServer } from "node:http";
import { UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const url = new URL(process.argv[2]);
const listener = createServer((request, response) => response.end("You can close this tab.")).listen(0, "127.0.0.1");
await once(listener, "listening");
const redirectUrl = `http://127.0.0.1:${listener.address().port}/callback`;

const saved = {};
const provider = {
  redirectUrl,
  clientMetadata: { client_name: "TypeScript SDK", redirect_uris: [redirectUrl] },
  clientInformation: () => saved.client,
  saveClientInformation: (client) => void (saved.client = client),
  tokens: () => saved.tokens,
  saveTokens: (tokens) => void (saved.tokens = tokens),
  codeVerifier: () => saved.verifier,
  saveCodeVerifier: (verifier) => void (saved.verifier = verifier),
  invalidateCredentials: () => void (saved.tokens = undefined),
  redirectToAuthorization: (target) => void (saved.consentUrl = target.href),
};
const transport = () => new StreamableHTTPClientTransport(url, { authProvider: provider });
const newClient = () => new Client({ name: "typescript", version: "1" });
const isRefused = (attempt) => attempt.then(() => false, (error) => error instanceof UnauthorizedError);

const first = transport();
const refusedAtFirst = await isRefused(newClient().connect(first));
console.log(JSON.stringify({ refusedAtFirst, consentUrl: saved.consentUrl }));

const [callback] = await once(listener, "request");
await first.finishAuth(new URL(callback.url, redirectUrl).searchParams.get("code"));
const client = newClient();
await client.connect(transport());
const say = async (name, values) => (await client.callTool({ name, arguments: values })).content[0].text;
const stored = await say("remember", { key: "editor", value: "The team edits in Helix." });

const before = saved.tokens;
saved.tokens = { ...before, access_token: "expired" };
const afterRefresh = await say("recall", { key: "editor" });
const rotated = saved.tokens.refresh_token !== before.refresh_token;

const metadata = await (await fetch(new URL("/.well-known/oauth-authorization-server", url))).json();
const { client_id, client_secret } = saved.client;
const body = new URLSearchParams({ client_id, client_secret, token: saved.tokens.refresh_token });
await fetch(metadata.revocation_endpoint, { method: "POST", body });
const refusedAtLast = await isRefused(say("ping", {}));

console.log(JSON.stringify({ stored, afterRefresh, rotated, refusedAtLast }));
process.exit(0);
