// For each Secret on stdin: a GET of its owner, then a DELETE with preconditions.
// With BENCH_PLANS it first reads every owner, as a plan must.
import { json } from "node:stream/consumers";
import { eightAtATime, send } from "./bare-client.mjs";

const secrets = await json(process.stdin);
const readOwner = ({ namespace, ownerReferences }) =>
  send("GET", `/api/v1/namespaces/${namespace}/configmaps/${ownerReferences[0].name}`, { expected: 404 });

if (process.env.BENCH_PLANS) await eightAtATime([...secrets], readOwner);
await eightAtATime(secrets, async (secret) => {
  const { namespace, name, uid, resourceVersion } = secret;
  await readOwner(secret);
  const body = JSON.stringify({ propagationPolicy: "Background", preconditions: { uid, resourceVersion } });
  await send("DELETE", `/api/v1/namespaces/${namespace}/secrets/${name}`, { body });
});
