// Everything that the page asks of `trainsim serve`.

/** @typedef {"scenario" | "plan" | "cluster"} Kind */
/** @typedef {{name: string, kind: Kind, text: string}} Example */
/**
 * @typedef {{properties?: Record<string, Schema>, description?: string, default?: string, 
 *   "x-default"?: string, "x-kind"?: "flag" | "choice" | "text", "x-choices"?: string[]}} Schema
 */
/** @typedef {{name: string, text: string}} TextFile */
/** @typedef {{version: string, file: TextFile | Example | null, examples: Example[], schema: Schema}} Start */
/** @typedef {Record<string, string | null>} Changes A null removes its key. */
/**
 * @typedef {{command: string, text?: string, example?: string, files?: Record<string, string>,
 *   beside?: Record<string, string>, arguments?: string[]}} Request `beside` are files that the others name.
 */
/** @typedef {{result: any, html: string, text: string}} Answer `result` is described in docs/reference/json.md. */
/** @typedef {{text: string, set: string[]}} Cure Each of `set` is KEY=VALUE. */
/** @typedef {{task: string, share: number, step?: {time_s: number, mfu: number | null}}} Progress */

export const largestRequestBytes = 16 * 2 ** 20;

/** What the server refused, or why it could not be asked. */
export class Problem extends Error {
  /**
   * @param {{message: string, text?: string, kind?: string, key?: string, file?: string, line?: number,
   *   cures?: Cure[]}} details
   */
  constructor({message, text = message, kind = "input", key = "", file = "", line = 0, cures = []}) {
    // The text that was sent has no name worth showing, and the page has its own way to point at a line.
    super(file && file !== "-" ? message : (key ? `${key}: ` : "") + text);
    if (/there is no file|cannot be read/.test(text)) this.message += " Or drop that file on the page.";
    /** Without its place. */
    this.text = text;
    this.cures = cures;
    this.kind = kind;
    this.key = key ?? "";
    /** In the text that was sent; 0 if it is elsewhere. */
    this.line = file && file !== "-" ? 0 : (line ?? 0);
  }
}

/** @type {(error: unknown) => Problem} */
export const asProblem = (error) =>
  error instanceof Problem ? error : new Problem({kind: "internal", message: String(error)});

const unreachable = () =>
  new Problem({kind: "offline", message: "trainsim does not answer. Is `trainsim serve` still running?"});

/** @param {string} path @param {object} [request] @param {AbortSignal} [signal] */
async function ask(path, request, signal) {
  const body = request && new Blob([JSON.stringify(request)], {type: "application/json"});
  if (body && body.size > largestRequestBytes)
    throw new Problem({message: "That is more than the 16 MiB that the page can send."});
  const response = await fetch(path, {method: body ? "POST" : "GET", body, signal}).catch(() => {
    throw unreachable();
  });
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({}));
  throw new Problem(
    refusal.error ?? {kind: "internal", message: `trainsim refused the request, with status ${response.status}.`},
  );
}

/** @type {() => Promise<Start>} */
export const start = async () => (await ask("api/start")).json();

/** @type {(text: string, set?: Changes) => Promise<{text: string, tree: unknown}>} */
export async function edit(text, set = {}) {
  const answer = await (await ask("api/edit", {text, set})).json();
  if (answer.error) throw new Problem(answer.error);
  return answer;
}

/** @param {Response} response */
async function* linesOf(response) {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  while (reader) {
    const {value} = await reader.read().catch(() => ({value: undefined}));
    const lines = (unfinished + (value ?? "\n")).split("\n");
    unfinished = lines.pop() ?? "";
    yield* lines.filter(Boolean);
    if (value === undefined) return;
  }
}

/**
 * Aborting `signal` kills the command's process.
 * @param {Request} request @param {AbortSignal} [signal] @param {(progress: Progress) => void} [onProgress]
 * @returns {Promise<Answer>}
 */
export async function run(request, signal, onProgress) {
  for await (const line of linesOf(await ask("api/run", request, signal))) {
    const message = JSON.parse(line);
    if (message.error) throw new Problem(message.error);
    if (message.progress) onProgress?.(message.progress);
    else if (Object.keys(message).length > 0) return message;
  }
  throw unreachable();
}
