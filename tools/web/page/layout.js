// The changes that keep a parallel layout in step with the rest of the scenario.

/** @typedef {import("./draft.js").Draft} Draft */
/** @typedef {import("./server.js").Changes} Changes */
/** @typedef {{label: string, changes: Changes}} Remedy */

/** Giving one of these writes a layout. The other keys of `parallelism` only adjust `auto`. */
const layoutKeys =
  "tensor context pipeline data virtual_stages stage_layers expert expert_tensor sharding shard_group".split(" ");

/** The keys that decide how many replicas fit. */
const sizingKeys = /^(platform\.(gpu|nodes|gpus_per_node)|parallelism\.(tensor|context|pipeline))$/;

/** @type {(draft: Draft, settings: Map<string, string>) => boolean} */
export function isAutomatic(draft, settings) {
  const written = draft.written("parallelism");
  if (written === "auto" || draft.written("parallelism.base") === "auto") return true;
  if (!draft.written("base")) return !layoutKeys.some((key) => draft.written(`parallelism.${key}`));
  return [...settings].some(([key, value]) => key.startsWith("parallelism.") && value === "auto");
}

/**
 * The changes that go before one to `key`, so that the layout follows it.
 * @type {(draft: Draft, settings: Map<string, string>, key: string) => Changes}
 */
export function layoutFollowing(draft, settings, key) {
  if (isAutomatic(draft, settings) && !draft.written("parallelism.base") && draft.written("parallelism") !== "auto") {
    // The first key of a layout should pin only itself, and not set the others to 1.
    return Object.fromEntries(key.startsWith("parallelism.") ? [["parallelism.base", "auto"]] : []);
  }
  // A written number of replicas is right for one size of cluster only.
  const mayBePinned = draft.written("parallelism.data") || (draft.written("base") && !isAutomatic(draft, settings));
  return sizingKeys.test(key) && mayBePinned ? draft.defaults("parallelism.data") : {};
}

/** @type {(draft: Draft) => Changes} */
export const automaticLayout = (draft) => ({
  parallelism: "auto",
  ...draft.defaults("training.micro_batch", "training.recompute"),
});

/**
 * Writes the layout of a `run` result into the scenario.
 * @type {(draft: Draft, schema: import("./server.js").Schema, result: any) => Changes}
 */
export function fixedLayout(draft, schema, {parallelism, training, gradient_precision, generation}) {
  const keys = schema.properties?.parallelism.properties ?? {};
  // What is left out would come from the base file, and not from the default.
  const needed = Object.entries(parallelism).filter(
    ([key, value]) => draft.written("base") || (value !== null && String(value) !== keys[key]?.default),
  );
  const spelled = (/** @type {unknown} */ value) => (Array.isArray(value) ? `[${value.join(", ")}]` : String(value));
  return {
    parallelism: null,
    ...(draft.written("base") ? {"parallelism.stage_layers": "null"} : {}),
    ...Object.fromEntries(needed.map(([key, value]) => [`parallelism.${key}`, spelled(value)])),
    "training.micro_batch": String(training.micro_batch),
    "training.recompute": training.recompute,
    ...(gradient_precision ? {"training.software.gradient_precision": gradient_precision} : {}),
    ...(generation && {
      "training.rl.generation.gpus": generation.is_shared ? "shared" : String(generation.gpus),
      "training.rl.generation.tensor": String(generation.tensor),
      "training.rl.generation.expert": String(generation.expert),
    }),
  };
}

/** @type {(draft: Draft) => Remedy} */
export const chooseLayout = (draft) => ({label: "Let trainsim choose the layout", changes: automaticLayout(draft)});

/**
 * Each of `assignments` is KEY=VALUE.
 * @type {(draft: Draft, assignments: string[]) => Changes}
 */
export function changesOf(draft, assignments) {
  const changes = assignments.map((assignment) => {
    const [key, value] = assignment.split(/=(.*)/s);
    return value === "null" ? draft.defaults(key) : {[key]: value};
  });
  return Object.assign({}, ...changes);
}

/**
 * The cures of a result's warnings, once each.
 * @type {(draft: Draft, result: {remarks?: {cures: import("./server.js").Cure[]}[]}) => Remedy[]}
 */
export function curesIn(draft, {remarks = []}) {
  const byText = new Map(remarks.flatMap(({cures}) => cures).map((cure) => [cure.text, cure]));
  return [...byText.values()].map(({text, set}) => ({label: text, changes: changesOf(draft, set)}));
}

/**
 * The changes that may cure an error: its own, and a layout that is not pinned.
 * @type {(draft: Draft, problem: import("./server.js").Problem) => Remedy[]}
 */
export function remediesFor(draft, {key, cures}) {
  const remedies = curesIn(draft, {remarks: [{cures}]});
  const isAboutLayout = key.startsWith("parallelism") || (key === "training.global_batch" && cures.length > 0);
  return isAboutLayout && draft.written("parallelism") !== "auto" ? [...remedies, chooseLayout(draft)] : remedies;
}
