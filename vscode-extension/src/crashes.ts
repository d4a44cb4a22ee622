// Decides what follows a crash. The client's own policy restarts for ever if crashes are rare.
import * as lsp from "vscode-languageclient/node";

const mostRestarts = 3;

/** One handler serves one client, so a restart by the user starts the count again. */
export function restartAFewTimes(giveUp: (reason: string) => void): lsp.ErrorHandler {
  let crashes = 0;
  return {
    // A broken pipe is followed by its closing, which is what counts.
    error: () => ({ action: lsp.ErrorAction.Continue, handled: true }),
    closed() {
      if (++crashes <= mostRestarts) return { action: lsp.CloseAction.Restart, handled: true };
      giveUp(`The heatlens server stopped ${crashes} times, so it was not started again.`);
      return { action: lsp.CloseAction.DoNotRestart, handled: true };
    },
  };
}
