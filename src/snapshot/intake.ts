import { UsageError } from "../model/errors.ts";
import { kindKey } from "../model/kind.ts";
import type { Gap } from "../model/report.ts";
import { counted } from "../model/text.ts";
import { readWhole, unpack } from "./bytes.ts";
import { namespacesOfLists, textWithoutLogs } from "./cluster-info.ts";
import { Contents } from "./contents.ts";
import { parseDocuments } from "./documents.ts";
import { Extent, type Listing, type Loss } from "./extent.ts";
import type { LoneFile, Tree } from "./files.ts";
import { slotOf, type Collector, type Slot } from "./layouts.ts";
import { MAX_BYTES, tooLarge } from "./limits.ts";
import { isFailedListing, kindsOfManifests, mentionsObjects, resemblesObjects } from "./lookalikes.ts";
import type { Member } from "./member.ts";
import { batchesIn, type Batch } from "./objects.ts";
import { isRedacted, MASK } from "./redaction.ts";

/** A YAML or JSON file that gave no objects. Whether that is a gap depends on the files around it. */
interface Failure {
  readonly member: Member;
  readonly slot: Slot | undefined;
  readonly error: UsageError;
  /** `foreign` parses as something else. `garbled` doesn't parse or is an error, and has no word of an object. */
  readonly content: "empty" | "foreign" | "garbled" | "objects";
  readonly kinds?: readonly string[] | undefined;
}

export interface Intaken {
  readonly contents: Contents;
  readonly extent: Extent;
  readonly fileTimes: readonly number[];
  readonly gaps: Gap[];
  readonly warnings: string[];
}

/** Reads a dump's files, one in memory at a time, and notes what each shows and what it has lost. */
export class Intake {
  readonly #name: string;
  readonly #contents = new Contents();
  readonly #collectors = new Set<Collector>();
  readonly #listings: Listing[] = [];
  readonly #losses: Loss[] = [];
  readonly #failures: Failure[] = [];
  readonly #skipped: string[] = [];
  readonly #redacted: string[] = [];
  readonly #fileTimes: number[] = [];
  #size = 0;

  constructor(name: string) {
    this.#name = name;
  }

  /** A fault in the only file is a refusal. */
  addFile({ bytes, modifiedAt }: LoneFile): void {
    const name = this.#name;
    const text = textWithoutLogs(bytes, name);
    this.#add(batchesIn(parseDocuments(text, name), name), { name, path: "", modifiedAt }, undefined, text);
  }

  async addTree({ root, members }: Tree): Promise<void> {
    let hasDumpFile = false;
    for await (const member of members) {
      if (member.open === undefined) {
        this.#skipped.push(member.name);
        continue;
      }
      hasDumpFile = true;
      const slot = slotOf(root, member.path);
      if (slot?.isTelling === true) this.#collectors.add(slot.collector);
      const failure = await this.#addMember(member, member.open, slot);
      if (failure !== undefined) this.#failures.push({ ...failure, member, slot });
      if (this.#size > MAX_BYTES) throw tooLarge(this.#name);
    }
    if (!hasDumpFile) throw new UsageError(`${this.#name} holds no .yaml, .yml or .json file.`);
  }

  finish(): Intaken {
    const gaps: Gap[] = [];
    const empty: string[] = [];
    let firstError: UsageError | undefined;
    for (const { member, error, content, kinds, slot: guess } of this.#failures) {
      const slot = guess && this.#collectors.has(guess.collector) ? guess : undefined;
      // Beside a collector's lists lies the output of any program, under any name.
      const isLost = content === "objects" || (content === "garbled" && this.#collectors.size === 0);
      if (slot === undefined && !isLost) {
        (content === "empty" ? empty : this.#skipped).push(member.name);
        continue;
      }
      firstError ??= error;
      gaps.push(gapOf(member, error));
      this.#losses.push({
        kinds: slot?.resource === undefined ? kinds : [slot.resource],
        namespace: slot?.namespace,
        why: `the dump's file ${member.path} can't be read`,
      });
    }
    const contents = this.#contents;
    if (![...contents.shelves.values()].some(({ objects }) => objects.size > 0)) {
      const none = `${this.#name} holds no objects. Make a dump with "kubectl get KINDS -A -o yaml".`;
      throw firstError ?? new UsageError(none);
    }
    const extent = new Extent(contents, this.#collectors, this.#listings, this.#losses);
    const warnings = [
      ...(extent.isCollected ? [collectedWarning([...this.#collectors])] : []),
      ...noted(this.#skipped, (files) => `Skipped ${files} with no objects in YAML or JSON`),
      ...empty.map((name) => `${name} is empty, as when kubectl fails.`),
      ...noted(
        this.#redacted,
        (files) => `A link through a redacted value may look broken. ${MASK} is in ${files}`,
      ),
    ];
    return { contents, extent, fileTimes: this.#fileTimes, gaps, warnings };
  }

  async #addMember(
    member: Member,
    open: NonNullable<Member["open"]>,
    slot: Slot | undefined,
  ): Promise<Omit<Failure, "member" | "slot"> | undefined> {
    const { name } = member;
    let text: string | undefined;
    let documents: unknown[] | undefined;
    try {
      const bytes = await readWhole(this.#metered((await unpack(open(), name)).chunks), name);
      text = textWithoutLogs(bytes, name);
      documents = parseDocuments(text, name);
      if (documents.every((document) => document === null))
        return { error: new UsageError(`${name} is empty.`), content: "empty" };
      const batches = batchesIn(documents, name, slot?.type);
      // A bare `[]` is an empty listing only in a collector's slot.
      if (slot === undefined && batches.every(({ form, items }) => form === "array" && items.length === 0))
        this.#skipped.push(name);
      else this.#add(batches, member, slot, text);
      return undefined;
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      if (documents !== undefined) {
        const content = resemblesObjects(documents)
          ? "objects"
          : isFailedListing(documents, text)
            ? "garbled"
            : "foreign";
        return { error, content, kinds: kindsOfManifests(documents)?.map(kindKey) };
      }
      const hint = isRedacted(text) ? ` A redactor's ${MASK} may have broken it.` : "";
      const content = text === undefined || mentionsObjects(text) ? "objects" : "garbled";
      return { error: new UsageError(error.message + hint), content };
    }
  }

  /** A compressed file counts at its full size. */
  async *#metered(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
    for await (const chunk of chunks) {
      if ((this.#size += chunk.length) > MAX_BYTES) throw tooLarge(this.#name);
      yield chunk;
    }
  }

  #add(batches: readonly Batch[], member: Member, slot: Slot | undefined, text: string): void {
    const { name, path, modifiedAt } = member;
    this.#contents.add(batches);
    if (modifiedAt !== undefined) this.#fileTimes.push(modifiedAt);
    const collector = "cluster-info dump";
    const namespaces = namespacesOfLists(batches);
    if (namespaces !== undefined) this.#collectors.add(collector);
    for (const [index, batch] of batches.entries()) {
      const own: Slot = { collector, isTelling: true, isListing: true, namespace: namespaces?.[index] };
      this.#listings.push({ batch, path, slot: namespaces === undefined ? slot : own });
      if (batch.type !== undefined && slot?.isTelling === true)
        this.#contents.kind(batch.type).filedAsNamespaced ??= slot.namespace !== undefined;
    }
    if (!isRedacted(text)) return;
    this.#redacted.push(name);
    for (const { type, object } of batches.flatMap(({ items }) => items)) {
      const { namespace } = object.metadata;
      if (isRedacted(object.metadata.name) || isRedacted(object.metadata.uid))
        this.#losses.push({
          kinds: [kindKey(type)],
          namespace,
          why: "the dump redacts a name or UID of that kind",
        });
    }
  }
}

function gapOf({ name, path }: Member, { message }: UsageError): Gap {
  const cause = message
    .replace(`cannot read the dump ${name}: `, "")
    .replace(`${name}, `, "")
    .replace(name, "it");
  return { what: `the file ${path}`, why: cause.replace(/\.$/, "") };
}

function collectedWarning(collectors: readonly Collector[]): string {
  const what = collectors.length === 0 ? "a collector's dump" : `a ${collectors.join(" and a ")}`;
  return `This is ${what}, which holds some kinds in some namespaces. An owner is absent only where it holds the list of that kind.`;
}

function noted(names: readonly string[], say: (files: string) => string): string[] {
  const [first] = names;
  return first === undefined ? [] : [`${say(counted(names.length, "file"))}, such as ${first}.`];
}
