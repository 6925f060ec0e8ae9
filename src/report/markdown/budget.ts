import { figure } from "../wording.ts";

/** A heading and its list or table, which may be cut short. */
export interface Block {
  readonly title: string;
  readonly intro?: string | undefined;
  readonly lines: readonly string[];
  /** How many there are in all, where `lines` is a sample. */
  readonly total?: number;
}

/** What every block gets before any gets more. */
const FIRST_SHARE = 1500;
/** For a block's blank lines, and its note of what was left out. */
const OVERHEAD = 150;

/** Fills the room with whole lines, the earlier blocks first, and says how many were left out. */
export function fitBlocks(blocks: readonly Block[], bytes: number): string[] {
  const fills = blocks.filter(({ lines }) => lines.length > 0).map((block) => ({ ...block, taken: 0 }));
  let room = fills.reduce(
    (rest, { title, intro = "" }) => rest - Buffer.byteLength(title + intro) - OVERHEAD,
    bytes,
  );
  for (const share of [FIRST_SHARE, Infinity]) {
    for (const fill of fills) {
      const floor = Math.max(0, room - share);
      for (const line of fill.lines.slice(fill.taken)) {
        const size = Buffer.byteLength(line) + 1;
        if (room - size < floor) break;
        room -= size;
        fill.taken += 1;
      }
    }
  }
  return fills.flatMap(({ title, intro, lines, taken, total = lines.length }) => {
    const body = lines.slice(0, taken).join("\n").trimStart();
    const rest = `**${figure(total - taken)} of ${figure(total)} left out** to fit a comment. \`-o json\` and \`-o html\` have them all.`;
    return [
      `### ${title}`,
      ...(intro ? [intro] : []),
      ...(taken > 0 ? [body] : []),
      ...(taken < total ? [rest] : []),
    ];
  });
}
