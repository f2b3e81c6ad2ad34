// The keys that are shown first. Their meanings, defaults and names come from the schema.

/**
 * @typedef {object} MainKey
 * @property {string} key
 * @property {string} label
 * @property {string[]} [stops] For a slider. Its box takes any other value.
 * @property {string[]} [choices] For a menu. With neither, the schema decides between a menu and a box.
 * @property {string} [empty] What an empty box means.
 * @property {(result: any) => number | undefined} [outcome] What `auto` came to.
 */

/** @type {(first: number, last: number) => string[]} */
const doublings = (first, last) =>
  Array.from({length: Math.log2(last / first) + 1}, (_, step) => String(first * 2 ** step));

/** @type {Record<string, MainKey[]>} */
export const mainKeys = {
  Cluster: [
    {key: "platform.gpu", label: "GPU"},
    // Doubling keeps a batch divisible among the replicas.
    {key: "platform.nodes", label: "Nodes", stops: doublings(1, 16384)},
  ],
  Fabric: [
    {key: "platform.fabric.topology", label: "Wiring"},
    {key: "platform.fabric.oversubscription", label: "Oversubscription", stops: ["1", "2", "3", "4", "7", "15"]},
    {key: "platform.fabric.transport", label: "Network"},
    {key: "platform.fabric.routing", label: "Routing"},
  ],
  Job: [
    {key: "model", label: "Model"},
    {key: "training.global_batch", label: "Global batch", stops: doublings(8, 32768)},
    {key: "training.sequence_length", label: "Sequence length", stops: doublings(512, 131072)},
  ],
  Layout: [
    {key: "parallelism.tensor", label: "Tensor", choices: doublings(1, 64)},
    {key: "parallelism.context", label: "Context", choices: doublings(1, 64)},
    {key: "parallelism.pipeline", label: "Pipeline", choices: doublings(1, 64)},
    {
      key: "parallelism.virtual_stages",
      label: "Virtual stages",
      choices: ["1", "2", "3", "4", "5", "6", "8", "10", "12", "16"],
    },
    {key: "parallelism.expert", label: "Expert", choices: doublings(1, 256)},
    {key: "parallelism.sharding", label: "Sharding"},
  ],
  "Faults and checkpoints": [
    {key: "failures", label: "Faults"},
    {key: "failures.scale", label: "Fault rate ×", stops: ["0.1", "0.25", "0.5", "1", "1.5", "2", "3", "4", "6", "10"]},
    {key: "recovery", label: "Operator"},
    {key: "recovery.spares", label: "Spare nodes"},
    {
      key: "checkpoint.interval",
      label: "Save every",
      stops: ["1min", "2min", "5min", "10min", "15min", "20min", "30min", "45min", "1h", "2h", "4h", "8h"],
      outcome: (result) => result.checkpoint?.interval_s,
    },
    {
      key: "recovery.restart",
      label: "Restart takes",
      stops: ["10s", "30s", "1min", "2min", "3min", "5min", "10min", "15min", "20min", "30min", "1h", "2h"],
      outcome: (result) => result.run?.restart_s,
    },
  ],
  "Prices, in US dollars": [
    {key: "platform.cost.node", label: "To buy a node", empty: "rented"},
    {key: "platform.cost.gpu_hour", label: "Or a GPU-hour", empty: "not rented"},
  ],
};
