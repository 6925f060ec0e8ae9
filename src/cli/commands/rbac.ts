import { Command } from "commander";
import { BESIDE_A_CONFIG, dryRunOption, withOptions } from "../flags/groups.ts";
import { output, single } from "../flags/option.ts";
import type { Invocation } from "../invocation.ts";
import type { RbacFlags } from "../rbac/flags.ts";
import { sweepOptions } from "./sweep.ts";

const EXAMPLES = `
Give it the flags and config of the sweep. It asks the cluster only which kinds it serves.

Examples:
  kgc rbac --dry-run                             read-only, for the whole cluster
  kgc rbac --exclude-kinds secrets               with no right to Secrets
  kgc rbac -n shop --service-account shop/kgc | kubectl apply -f -`;

export function rbacCommand(invocation: Invocation): Command {
  const command = new Command("rbac").description("print the least roles that a sweep needs");
  const own = [
    dryRunOption("the roles of a dry run: read-only, or with delete for --dry-run=server"),
    single("--service-account <namespace/name>", "also bind them to this account"),
    single("--name <name>", "the roles' name (default: kgc, or kgc:NAMESPACE:NAME)"),
    output(["yaml", "json"]),
  ];
  // A sweep's command line can be pasted as it is.
  const inherited = sweepOptions()
    .filter(({ long = "" }) => !["--dry-run", "--output", "--from"].includes(long))
    .map((option) =>
      option.hideHelp(option.long !== "--events" && /^(Run|Output)/.test(option.helpGroupHeading ?? "")),
    );
  return withOptions(command, own, inherited)
    .addHelpText("after", BESIDE_A_CONFIG)
    .addHelpText("after", EXAMPLES)
    .action(async (flags: RbacFlags) => {
      const { runRbac } = await import("../rbac/run.ts");
      await runRbac(invocation, flags);
    });
}
