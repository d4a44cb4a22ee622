// What to record, from a typed command or a launch configuration. No shell sees either.

export interface Program {
  /** The executable and its arguments. */
  words: string[];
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

/** Splits at spaces, with a shell's quotes and backslashes. Nothing is expanded. */
export function splitWords(command: string): string[] {
  const words: string[] = [];
  let word: string | undefined;
  const tokens = /(\s+)|'([^']*)'|"((?:[^"\\]|\\[^])*)"|\\([^])|([^])/g;
  for (const [, space, single, double, escaped, plain] of command.matchAll(tokens)) {
    if (plain === "'" || plain === '"') throw new Error(`A closing ${plain} is missing.`);
    if (plain && "|&;<>".includes(plain)) {
      throw new Error(`No shell runs this command. Quote the ${plain}, or use sh -c '...'.`);
    }
    if (space) {
      if (word !== undefined) words.push(word);
      word = undefined;
    } else {
      word =
        (word ?? "") + (single ?? double?.replace(/\\(["\\$`])/g, "$1") ?? escaped ?? plain ?? "");
    }
  }
  return word === undefined ? words : [...words, word];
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
  return {
    words: [program, ...(typeof args === "string" ? splitWords(args) : args.map(String))],
    cwd: launch.cwd,
    env: Object.fromEntries([
      ...variables,
      ...environment.map(({ name, value }): [string, string] => [name, value]),
    ]),
    ...(launch.envFile && { envFile: launch.envFile }),
    build: launch.preLaunchTask,
  };
}
