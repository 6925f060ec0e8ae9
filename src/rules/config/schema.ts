import * as z from "zod";

const text = z.string().min(1);
const duration = z.union([text, z.literal(0)], { error: "expected a duration like 0, 90s, 1h30m or 7d" });
const limit = z.union([z.int().min(0), z.literal("unlimited")], {
  error: 'expected a whole number or "unlimited"',
});
const names = z.union([text, z.array(text)], { error: "expected a name or a list of names" });
/** To Kubernetes an empty scope means everything, which a template that came out empty must not. */
const someNames = z.union([text, z.array(text).min(1)], {
  error: "expected a name or a list of at least one",
});

const VALUE_FORMS =
  "expected text, or exactly one of {label: KEY}, {annotation: KEY}, {field: PATH}, {cel: EXPRESSION}";
const value = z
  .union(
    [
      text,
      z
        .strictObject({ label: text, annotation: text, field: text, cel: text })
        .partial()
        .refine((source) => Object.keys(source).length === 1, VALUE_FORMS)
        .meta({ minProperties: 1, maxProperties: 1 }),
    ],
    { error: VALUE_FORMS },
  )
  .meta({ id: "value", description: "A literal, or {label}, {annotation}, {field} or {cel}." });

const labels = z.record(text, value).meta({ minProperties: 1 });
const SELECTOR = "A lone {field} or {cel} gives a whole selector.";

const sourceName = text.optional().describe("Where the owner lives, if not in the swept cluster.");
const command = z.array(z.string()).min(1).describe("The adapter and its arguments. No shell is involved.");
const timeout = duration.optional().describe("For each call. Default: 30s.");

const source = z
  .strictObject({
    context: text.optional().describe("A cluster's context. Default: the current one of its kubeconfig."),
    kubeconfig: text.optional().describe("Relative to this file. Default: the swept cluster's."),
    uid: text.optional().describe("A cluster's pin: the UID of its kube-system."),
    presets: names.optional().describe("These seek their owners here, and in the swept cluster too."),
    command: command.optional(),
    anchor: text.optional().describe("A command's pin: the id of an item that is always there."),
    timeout,
  })
  .meta({ id: "source" });

const owner = z
  .strictObject({
    source: sourceName,
    kind: value
      .optional()
      .describe("The owner's kind, as kubectl spells it. An owner from a command has none."),
    name: value.optional().describe("Where this is missing or null, the object is no dependent."),
    labels: labels
      .optional()
      .describe(`In place of a name: the owner is any object that has these labels. ${SELECTOR}`),
    labelsAt: text.optional().describe("Where the owner has those labels, if not in its metadata."),
    namespace: value.optional().describe("Default: the dependent's own."),
    anyNamespace: z.boolean().optional().describe("Seek the owner in every namespace."),
    anyKind: z
      .boolean()
      .optional()
      .describe("With labels: an object of any other kind that has them will do too."),
    uid: value.optional().describe("An owner with another UID counts as replaced."),
    each: value.optional().describe("A list with one owner for each element, which CEL sees as `item`."),
    releasedIf: text
      .optional()
      .describe("CEL. True when an owner that lives on has let go of the dependent."),
    ifKindRemoved: z.literal("absent").optional().describe("Count the owner as absent once its CRD is gone."),
  })
  .meta({ id: "owner" });

const lookup = z.strictObject({
  kind: value,
  name: value.optional().describe("With a name this is a GET, and null if absent. Without, it is a listing."),
  namespace: value.optional().describe("Default: the dependent's own."),
  anyNamespace: z.boolean().optional().describe("List across all namespaces, also when a name is given."),
  selector: text.optional().describe("A label selector for the listing."),
  labels: labels.optional().describe(`Labels that the listed objects must have. ${SELECTOR}`),
  where: text.optional().describe("CEL. False means that it is not read for this dependent, and is null."),
});

const claim = z
  .strictObject({
    source: sourceName,
    kind: text,
    names: value.describe("Read on the owner: the name, or the list of names, that it claims."),
    namespace: value.optional().describe("Read on the owner: where those names are. Default: its own."),
    dependentKind: value.optional().describe("Read on the owner: the Kind.group of what it claims."),
    each: value.optional().describe("A list with one claim for each element, which CEL sees as `item`."),
  })
  .meta({ id: "claim" });

const dependents = z.strictObject({
  kinds: someNames.optional().describe('Kinds as kubectl spells them, or "*".'),
  external: z
    .strictObject({ command, timeout })
    .optional()
    .describe("In place of kinds: items outside the cluster."),
  selector: text.optional().describe("A label selector."),
  hasAnnotation: text.optional().describe("Only objects with this annotation."),
  hasOwnerReferences: z.boolean().optional().describe("Only objects with, or without, ownerReferences."),
  where: text.optional().describe("CEL. False means that the object is no dependent of this rule."),
});

export const ruleSchema = z.strictObject({
  id: text,
  description: text.optional().describe("What is wrong with its findings. Reports head them with it."),
  nextStep: text.optional().describe("For an advisory rule: what to do about a finding."),
  finds: z
    .enum(["orphans", "missing-targets", "released"])
    .optional()
    .describe("Default: orphans. The others show whoever else owns the object."),
  action: z.enum(["delete", "report", "advisory"]).optional().describe("Default: report."),
  requires: names.optional().describe("The rule is off unless these kinds are served."),
  dependents,
  owner: z
    .union([owner, z.array(owner).min(1)], { error: "expected an owner or a list of owners" })
    .optional(),
  claimedBy: z
    .union([claim, z.array(claim).min(1)], { error: "expected a claimant or a list of claimants" })
    .optional()
    .describe("For owners that name their dependents."),
  generations: z
    .strictObject({ length: z.int().min(1).max(63), alphabet: text })
    .optional()
    .describe(
      "In place of an owner: names end in a dash and such a hash. It finds the unused beside a used one.",
    ),
  lookups: z.record(text, lookup).optional().describe("Named reads that CEL sees as lookups.NAME."),
  keepIf: z
    .union([text, z.array(z.strictObject({ cel: text, because: text })).min(1)], {
      error: "expected CEL, or a list of {cel: EXPRESSION, because: TEXT}",
    })
    .optional()
    .describe("CEL. True protects the object. In a list, any that is true does, and the finding says why."),
  after: names.optional().describe("The same owner's dependents under these rules must be gone first."),
  finalizer: z.boolean().optional().describe("Hold owners with kgc/RULE until their items are reclaimed."),
  oneOwner: z.boolean().optional().describe("A dependent's owners are guesses at one, and count as one."),
  minAge: duration.optional(),
  grace: duration.optional().describe("As --grace, for this rule alone. The longer of the two counts."),
  allowNamespaces: names.optional().describe("The protected namespaces that this rule may delete in."),
  allowKinds: names.optional(),
  allowNoOwners: z.boolean().optional(),
  allowInUse: z.boolean().optional(),
});

export const useSchema = z.strictObject({
  by: someNames.describe("The users' kind, as kubectl spells it, or a list of kinds."),
  where: text.optional().describe("CEL. False means that this user, or this item, uses nothing."),
  kind: text.optional().describe("The kind that they use."),
  names: z
    .union([value, z.array(value).min(1, "expected at least one value")], {
      error: `${VALUE_FORMS}, or a list of those`,
    })
    .optional()
    .describe("Read on the user: the name, or the list of names, that it uses."),
  namespace: value.optional().describe("Read on the user: where those names are. Default: its own."),
  each: value.optional().describe("A list with one use for each element, which CEL sees as `item`."),
  numbered: z.boolean().optional().describe("A name stands for NAME-0, NAME-1 and so on."),
  podSpec: text
    .optional()
    .describe("In place of kind and names: the path of a PodSpec, with all that it uses."),
});

export const configSchema = z
  .strictObject({
    $schema: z.string(),
    version: z.literal(1, { error: "this kgc reads version 1" }),
    enforce: names.describe("Rules or presets that delete."),
    enable: names.describe("Presets that start another program, and so wait to be asked."),
    disable: names.describe("Rules or presets to switch off. This wins over enforce."),
    only: someNames.describe("Other rules still protect, but find and delete nothing."),
    finalize: names.describe("External rules whose owners get kgc's finalizer."),
    namespace: someNames.describe("Only dependents in these namespaces."),
    excludeNamespace: names.describe(
      "Protect these namespaces, and hide their findings. Takes globs: team-*.",
    ),
    selector: text.describe("Only dependents that match this label selector."),
    kinds: someNames.describe("Only dependents of these kinds."),
    ownerKinds: someNames.describe("Only dependents with an owner of these kinds."),
    excludeKinds: names.describe(
      "Kinds that are never requested. *.GROUP covers that API group and the groups under it.",
    ),
    minAge: duration.describe("Keep anything younger. Default: 5m."),
    grace: duration.describe("Mark an orphan first, and delete it only after this long."),
    maxDeletes: limit.describe("Over this, nothing is deleted. Default: 100."),
    maxCascade: limit.describe("The same, for what goes along. Default: 1000."),
    batch: limit.describe("Delete at most this many a run, oldest first. The rest wait."),
    allowKinds: names.describe("Protected kinds that may be deleted."),
    allowNoOwners: z.boolean().describe("Let a rule delete although it finds no owner present."),
    allowInUse: z.boolean().describe("Delete an orphan although something uses it."),
    failOn: names.describe("Exit with 3 on any of: orphans, unknown, incomplete, advisory, stuck."),
    backupDir: text.describe("Save each object here before deleting it."),
    backupRetention: duration.describe("Remove backups older than this."),
    events: z.boolean().describe("Record a Kubernetes Event for each deletion and each grace mark."),
    notify: text.describe("A webhook's URL, told of a run that deleted, marked, failed or was refused."),
    concurrency: z
      .int()
      .min(1)
      .max(256)
      .describe("The most requests at a time. Default: 8, and up to 64 reads on a far cluster."),
    qps: z.number().positive().describe("Requests a second. Default: no limit."),
    sources: z.record(text, source).describe("Other places where owners live: clusters and commands."),
    rules: z.array(ruleSchema).max(1000),
    uses: z.array(useSchema).max(1000).describe("More ways in which one object uses another."),
  })
  .partial()
  .meta({ title: "kgc config" });

export type ValueSource = z.infer<typeof value>;
export type WrittenSource = z.infer<typeof source>;
export type OwnerSource = z.infer<typeof owner>;
export type ClaimSource = z.infer<typeof claim>;
export type LookupSource = z.infer<typeof lookup>;
export type RuleSource = z.infer<typeof ruleSchema>;
export type UseSource = z.infer<typeof useSchema>;
export type ConfigSource = z.infer<typeof configSchema>;

export function configJsonSchema(): unknown {
  return z.toJSONSchema(configSchema, { target: "draft-7" });
}
