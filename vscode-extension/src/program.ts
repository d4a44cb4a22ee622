// What to record, from a typed command or a launch configuration. No shell expands either.

export interface Redirection {
  /** As in a shell: "<", ">", ">>", "2>", "2>>" or "2>&1". */
  operator: string;
  /** Empty for "2>&1". */
  file: string;
}

export interface Command {
  /** The executable and its arguments. */
  words: string[];
  redirections: Redirection[];
}

export interface Program extends Command {
  cwd?: string;
  env?: Record<string, string>;
  /** More variables, which those above override. */
  envFile?: string;
  /** The name of a task that builds it. */
  build?: string;
}

/** The keys that cppdbg, CodeLLDB and lldb-dap use. */
export interface LaunchConfiguration {
  name?: string;
  type?: string;
  request?: string;
  program?: string;
  args?: string | string[];
  cwd?: string;
  env?: Record<string, string> | string[];
  envFile?: string;
  environment?: { name: string; value: string }[];
  preLaunchTask?: string;
}

const operators = /2>&1|2?>>?|</.source;

type Token = { word: string } | { operator: string };

function commandOf(tokens: Token[]): Command {
  const command: Command = { words: [], redirections: [] };
  for (let token = tokens.shift(); token; token = tokens.shift()) {
    if ("word" in token) {
      command.words.push(token.word);
      continue;
    }
    const target = token.operator === "2>&1" ? { word: "" } : tokens.shift();
    if (!target || !("word" in target)) throw new Error(`A file must follow ${token.operator}.`);
    command.redirections.push({ operator: token.operator, file: target.word });
  }
  return command;
}

/** Splits at spaces, with a shell's quotes, backslashes and redirections. Nothing is expanded. */
export function parseCommand(command: string): Command {
  const tokens: Token[] = [];
  let word: string | undefined;
  const pieces = new RegExp(
    String.raw`(\s+)|((?<!\S)(?:${operators})|>>?|<)|'([^']*)'|"((?:[^"\\]|\\[^])*)"|\\([^])|([^])`,
    "g",
  );
  for (const [, space, operator, single, double, escaped, plain] of command.matchAll(pieces)) {
    if (plain === "'" || plain === '"') throw new Error(`A closing ${plain} is missing.`);
    if (plain && "|&;".includes(plain)) {
      throw new Error(`No shell runs this command. Quote the ${plain}, or use sh -c '...'.`);
    }
    if (space ?? operator) {
      if (word !== undefined) tokens.push({ word });
      if (operator) tokens.push({ operator });
      word = undefined;
    } else {
      word =
        (word ?? "") + (single ?? double?.replace(/\\(["\\$`])/g, "$1") ?? escaped ?? plain ?? "");
    }
  }
  return commandOf(word === undefined ? tokens : [...tokens, { word }]);
}

/** Debuggers take "<" and "<input.txt" in a list of arguments as a shell does. */
function parseArguments(list: string[]): Command {
  const redirection = new RegExp(`^(${operators})\\s*([^<>]*)$`);
  return commandOf(
    list.flatMap((word): Token[] => {
      const [, operator, file] = redirection.exec(word) ?? [];
      if (!operator) return [{ word }];
      return file ? [{ operator }, { word: file }] : [{ operator }];
    }),
  );
}

/** The words that run `command` with its redirections. Each file's name stays a word of its own. */
export function withRedirections({ words, redirections }: Command): string[] {
  if (redirections.length === 0) return words;
  const opening = redirections.map(({ operator, file }, index) =>
    file ? `${operator}"\${${index + 1}}"` : operator,
  );
  const script = `exec ${opening.join(" ")} && shift ${redirections.length} && exec "$@"`;
  return ["/bin/sh", "-c", script, "sh", ...redirections.map(({ file }) => file), ...words];
}

/** Whether a configuration starts native code, and not a script or a debugger's attachment. */
export function isNativeLaunch({ type = "", request, program }: LaunchConfiguration): boolean {
  return request === "launch" && typeof program === "string" && /cppdbg|lldb|gdb/.test(type);
}

export function programOf(launch: LaunchConfiguration): Program {
  const { program = "", args = [], env = {}, environment = [] } = launch;
  const variables: [string, string][] = Array.isArray(env)
    ? env.map((entry) => [entry.replace(/=[^]*/, ""), entry.replace(/^[^=]*=?/, "")])
    : Object.entries(env);
  const { words, redirections } =
    typeof args === "string" ? parseCommand(args) : parseArguments(args.map(String));
  return {
    words: [program, ...words],
    redirections,
    cwd: launch.cwd,
    env: Object.fromEntries([
      ...variables,
      ...environment.map(({ name, value }): [string, string] => [name, value]),
    ]),
    ...(launch.envFile && { envFile: launch.envFile }),
    build: launch.preLaunchTask,
  };
}
