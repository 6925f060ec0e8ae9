import { execa } from "execa";
import * as z from "zod";
import { RunError, UsageError } from "../../model/errors.ts";
import { isDnsLabel } from "../../model/names.ts";

/** Actors in any other atespace are users'. */
const GOLDEN_ATESPACE = "ate-golden";

const actorSchema = z.object({
  actorId: z.string().min(1),
  atespace: z.string(),
  actorTemplateNamespace: z.string().default(""),
  actorTemplateName: z.string().default(""),
  status: z.string().default("STATUS_UNSPECIFIED"),
  latestSnapshotInfo: z
    .object({ external: z.object({ snapshotUriPrefix: z.string() }).optional() })
    .optional(),
});
/** None is `{}`. Any other object without `actors` is a format that we don't know, not an empty store. */
const actorsSchema = z.union([
  z.object({ actors: z.array(actorSchema) }).transform(({ actors }) => actors),
  z.strictObject({}).transform(() => []),
]);

export type Actor = z.infer<typeof actorSchema>;

export class AteError extends RunError {
  /** The gRPC status, where the server answered. A description can quote further codes, so the first counts. */
  readonly code: string | undefined;
  readonly description: string;

  constructor(verb: string, stderr: string) {
    super(`kubectl-ate ${verb} failed: ${stderr.slice(-700)}`);
    const [, code, description = ""] = /rpc error: code = (\w+) desc = (.*)/.exec(stderr) ?? [];
    this.code = code;
    this.description = description.trim();
  }

  /** The server also passes on a worker's NotFound, which says nothing of the actor. */
  provesGone(id: string): boolean {
    return this.code === "NotFound" && this.description === `Actor ${id} not found`;
  }
}

/** Substrate's own client, which finds the cluster through KUBECONFIG. */
export class KubectlAte {
  readonly #env: NodeJS.ProcessEnv;

  constructor(env: NodeJS.ProcessEnv) {
    this.#env = env;
  }

  async goldenActors(): Promise<Actor[]> {
    const actors = (await this.#actors("-a", GOLDEN_ATESPACE)).filter(isGolden);
    // The server pages with Redis's SCAN, which may return a key twice.
    return [...new Map(actors.map((actor) => [actor.actorId, actor])).values()];
  }

  allActors(): Promise<Actor[]> {
    return this.#actors("-A");
  }

  /** Throws an AteError if it is gone. */
  async goldenActor(id: string): Promise<Actor> {
    const [actor] = await this.#actors(...address(id));
    if (actor?.actorId === id && isGolden(actor)) return actor;
    throw new RunError(`kubectl-ate get did not describe the golden actor ${id}.`);
  }

  async suspend(id: string): Promise<void> {
    await this.#run("suspend", "actor", ...address(id));
  }

  async delete(id: string): Promise<void> {
    await this.#run("delete", "actor", ...address(id));
  }

  async #actors(...args: string[]): Promise<Actor[]> {
    const stdout = await this.#run("get", "actors", ...args, "-o", "json");
    try {
      return actorsSchema.parse(JSON.parse(stdout));
    } catch {
      throw new RunError("kubectl-ate get printed no list of actors that kgc knows. Check its version.");
    }
  }

  async #run(verb: string, ...args: string[]): Promise<string> {
    const options = {
      env: this.#env,
      extendEnv: false,
      stdin: "ignore",
      reject: false,
      verbose: "none",
    } as const;
    const { failed, code, stdout, stderr, shortMessage } = await execa(
      "kubectl-ate",
      [verb, ...args],
      options,
    );
    if (code === "ENOENT")
      throw new RunError("kubectl-ate was not found. Install it in a folder on the PATH.");
    if (failed) throw new AteError(verb, stderr || (shortMessage ?? ""));
    return stdout;
  }
}

export function isGolden(actor: Actor): boolean {
  return actor.atespace === GOLDEN_ATESPACE;
}

/** Substrate's ids are DNS labels, so a real one can't be read as a flag. */
function address(id: string): string[] {
  if (!isDnsLabel(id)) throw new UsageError(`${JSON.stringify(id)} is not an actor's id.`);
  return [id, "-a", GOLDEN_ATESPACE];
}
