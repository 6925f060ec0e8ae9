// Keeps the far cluster up, to profile a command against it by hand.
import { Command } from "commander";
import { once } from "node:events";
import { appendFileSync, copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { HOME, wholeNumber } from "../options.ts";
import { appsOf, FULL_SIZE } from "./apps.ts";
import { DELAY_MS, withFarCluster } from "./cluster.ts";

await new Command("npm run script -- scripts/bench/far/serve.ts")
  .description("Serves a copy of the far cluster behind its proxy, until it is interrupted.")
  .argument("<dir>", "gets the kubeconfigs, apps.json, and requests.jsonl with a line for each request")
  .option("--crds <n>", "how many CRDs", wholeNumber, FULL_SIZE.crds)
  .option("--apps <n>", "how many apps", wholeNumber, FULL_SIZE.apps)
  .option("--delay <ms>", "what the proxy adds to a request", wholeNumber, DELAY_MS)
  .option("--home <dir>", "where etcd's data is kept between runs", HOME)
  .action((dir: string, { crds, apps, delay, home }) =>
    withFarCluster(
      home,
      { ...FULL_SIZE, crds, apps },
      async (far) => {
        const all = appsOf({ ...FULL_SIZE, apps });
        const namespace = (all.find((app) => app.isOwnerGone) ?? all[0])?.name ?? "default";
        const kubeconfigs = {
          admin: far.kubeconfig,
          user: await far.userOf(namespace),
          direct: far.direct.kubeconfig,
        };
        mkdirSync(dir, { recursive: true });
        for (const [name, file] of Object.entries(kubeconfigs)) copyFileSync(file, join(dir, `${name}.yaml`));
        writeFileSync(join(dir, "apps.json"), JSON.stringify(all, undefined, 2));
        far.listen((passage) => appendFileSync(join(dir, "requests.jsonl"), `${JSON.stringify(passage)}\n`));
        console.log(`Ready, as process ${process.pid}. In ${dir}:`);
        console.log(`admin.yaml, user.yaml (a user of ${namespace} alone) and direct.yaml (no proxy)`);
        await Promise.race([once(process, "SIGINT"), once(process, "SIGTERM")]);
      },
      delay,
    ),
  )
  .parseAsync();
