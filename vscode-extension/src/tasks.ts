import * as vscode from "vscode";

/** Runs a task in a terminal until it ends. Resolves to whether it succeeded. */
export async function runTask(task: vscode.Task): Promise<boolean> {
  // A short task can end before executeTask returns, so it is known by name and not by execution.
  const isOurs = ({ task: { name, source } }: vscode.TaskExecution) =>
    name === task.name && source === task.source;
  const listeners: vscode.Disposable[] = [];
  try {
    return await new Promise<boolean>((resolve, reject) => {
      listeners.push(
        vscode.tasks.onDidEndTaskProcess(({ execution, exitCode }) => {
          if (isOurs(execution)) resolve(exitCode === 0);
        }),
        // A task that only depends on others has no process.
        vscode.tasks.onDidEndTask(({ execution }) => {
          if (isOurs(execution)) resolve(!task.execution);
        }),
      );
      vscode.tasks.executeTask(task).then(undefined, reject);
    });
  } finally {
    vscode.Disposable.from(...listeners).dispose();
  }
}

/** Finds a task by what a launch configuration calls it. */
export async function findTask(label: string, folder: vscode.Uri): Promise<vscode.Task> {
  const named = (await vscode.tasks.fetchTasks()).filter(({ name, source, group }) =>
    label === "${defaultBuildTask}"
      ? group?.id === vscode.TaskGroup.Build.id && group.isDefault
      : label === name || label === `${source}: ${name}`,
  );
  const isInFolder = ({ scope }: vscode.Task) =>
    typeof scope === "object" && scope.uri.toString() === folder.toString();
  const task = named.find(isInFolder) ?? named[0];
  if (!task) throw new Error(`There is no task “${label}” to build the program with.`);
  return task;
}
