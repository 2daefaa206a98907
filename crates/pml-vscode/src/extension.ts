// Starts `pml-check lsp`, which does all the work, and shows the pages that its checks give.

import { type ExtensionContext, window, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";
import { TracePanel } from "./panel";

let client: LanguageClient | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
  const panel = new TracePanel();
  const saved = workspace.createFileSystemWatcher("**/*.{pml,prom,promela,h}");
  const start = async (): Promise<void> => {
    const settings = workspace.getConfiguration("pml-check");
    const command = settings.get("path", "pml-check");
    client = new LanguageClient(
      "pml-check",
      { command, args: ["lsp"] },
      {
        documentSelector: ["file", "untitled"].flatMap((scheme) => ["promela", "rml"].map((language) => ({ scheme, language }))),
        initializationOptions: { defines: settings.get("defines"), includeDirs: settings.get("includeDirs"), showsPages: true },
        synchronize: { fileEvents: saved },
        middleware: {
          async executeCommand(name, parameters, next) {
            const result: { page: string | null } | null = await next(name, parameters);
            if (result?.page) panel.show(result.page);
            return result;
          },
        },
      },
    );
    await client.start().catch(() => {
      void window.showErrorMessage(`Cannot start "${command} lsp". Install pml-check, or name it in the setting pml-check.path.`);
    });
  };
  // One restart at a time, however fast the settings change.
  let started = start();
  const restart = workspace.onDidChangeConfiguration((change) => {
    if (change.affectsConfiguration("pml-check")) started = started.then(deactivate).then(start, start);
  });
  context.subscriptions.push(panel, saved, restart);
  await started;
}

export async function deactivate(): Promise<void> {
  if (client?.isRunning()) await client.dispose();
}
