// The far cluster's questions. Each checks its answer.
import assert from "node:assert/strict";
import { danglingRef } from "../../cluster/objects.ts";
import { NO_HOLDS } from "../dry-run.ts";
import { type Answered, answerYes } from "./answer-yes.ts";
import type { App } from "./apps.ts";
import type { FarCluster } from "./cluster.ts";
import { assertDue, assertFound, leftoversOf } from "./expected.ts";
import { type FarRun, runFar } from "./traffic.ts";

const DRY_RUN = `sweep --dry-run ${NO_HOLDS} -o json`;

export type Questions = ReturnType<typeof questionsOf>;

export function questionsOf(far: FarCluster, apps: readonly App[]) {
  async function podOf({ name: namespace }: App): Promise<string> {
    return (await far.direct.list("v1", "Pod", { namespace }))[0]?.metadata.name;
  }

  return {
    async wholeDryRun(program: string, env: Record<string, string> = {}): Promise<FarRun> {
      const run = await runFar(far, DRY_RUN, { program, env });
      const report = JSON.parse(run.stdout);
      assert.deepEqual(report.gaps, []);
      assertFound(report, leftoversOf(apps));
      return run;
    },

    async dryRunIn({ name }: App, program: string, kubeconfig = far.kubeconfig): Promise<FarRun> {
      const run = await runFar(far, `${DRY_RUN} -n ${name}`, { program, kubeconfig });
      const report = JSON.parse(run.stdout);
      if (kubeconfig === far.kubeconfig) assert.deepEqual(report.gaps, []);
      assertFound(report, leftoversOf(apps, name));
      return run;
    },

    async explainPod(app: App, program: string): Promise<FarRun> {
      const pod = await podOf(app);
      const run = await runFar(far, `explain pod/${pod} -n ${app.name} -o json`, { program });
      const { object, owners, cascade, gaps } = JSON.parse(run.stdout);
      assert.deepEqual([object.name, owners[0].state, cascade.count, gaps], [pod, "present", 0, []]);
      return run;
    },

    async explainMistyped(app: App, program: string): Promise<FarRun> {
      const name = (await podOf(app)).slice(0, -1);
      const run = await runFar(far, `explain pod/${name} -n ${app.name}`, { program, exitCodes: [1] });
      assert.match(run.stderr, new RegExp(`no Pod named "${name}"`));
      return run;
    },

    /** A whole sweep, in which only a ConfigMap of a deleted Deployment is due. */
    async deleteOne({ name }: App, program: string, pauseMs: number): Promise<Answered> {
      const ownerReferences = [danglingRef("apps/v1", "Deployment", `${name}-mailer`)];
      const orphan = await far.direct.configMap(name, `${name}-mailer`, { ownerReferences });
      const answered = await answerYes(far, [program, "sweep", "--min-age=0"], pauseMs);
      assertDue(answered.report, [orphan]);
      assert.equal(answered.passages.filter(({ method }) => method === "DELETE").length, 1);
      assert.equal(await far.direct.exists(orphan), false, "the orphan is still there");
      return answered;
    },
  };
}
