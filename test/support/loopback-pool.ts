import { ForksPoolWorker, type PoolOptions, type PoolRunnerInitializer } from "vitest/node";
import { loopbackOnlyCommand } from "../../scripts/cluster/network-namespace.ts";

const NAME = "loopback-only";

class LoopbackWorker extends ForksPoolWorker {
  override readonly name = NAME;
  readonly #program: string;

  constructor(options: PoolOptions) {
    const [program, ...args] = loopbackOnlyCommand();
    super({ ...options, execArgv: [...args, process.execPath, ...options.execArgv] });
    this.#program = program;
  }

  /** vitest forks `process.execPath` before its first `await`, and has no option for another program. */
  override start(): Promise<void> {
    const node = process.execPath;
    process.execPath = this.#program;
    try {
      return super.start();
    } finally {
      process.execPath = node;
    }
  }
}

/** Runs each test file, with all that it starts, in a network namespace that has only `lo`. */
export const loopbackPool: PoolRunnerInitializer = {
  name: NAME,
  createPoolWorker: (options) => new LoopbackWorker(options),
};
