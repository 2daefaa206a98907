// The counterexample page, beside the source. Each step moves the cursor to its line.

import { realpathSync } from "node:fs";
import { type Disposable, Range, type TextEditor, ThemeColor, Uri, ViewColumn, type WebviewPanel, window } from "vscode";

/** What the page's `pml-step` event carries. The line counts from 1. */
interface Step {
  file: string;
  line: number;
}

const RELAY = `<script>
  const editor = acquireVsCodeApi();
  document.documentElement.dataset.hide = "source";
  addEventListener("pml-step", (event) => editor.postMessage(event.detail));
</script>
<style>
  html:has(.vscode-light, .vscode-high-contrast-light) { color-scheme: light }
  html:has(.vscode-dark) { color-scheme: dark }
  code { color: inherit; background: none; padding: 0 }
</style>`;

export class TracePanel implements Disposable {
  private panel: WebviewPanel | undefined;
  private marked: TextEditor | undefined;
  /** An editor without the focus hides its cursor. */
  private readonly mark = window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new ThemeColor("editor.stackFrameHighlightBackground"),
  });

  show(page: string): void {
    this.panel ??= this.create();
    this.panel.webview.html = page.replace("</head>", `${RELAY}</head>`);
    this.panel.reveal();
  }

  dispose(): void {
    this.panel?.dispose();
    this.mark.dispose();
  }

  private create(): WebviewPanel {
    const options = { enableScripts: true, retainContextWhenHidden: true, localResourceRoots: [] };
    const panel = window.createWebviewPanel("pml-check.trace", "Counterexample", ViewColumn.Beside, options);
    panel.webview.onDidReceiveMessage((step: Step) => this.follow(step));
    panel.onDidDispose(() => {
      this.marked?.setDecorations(this.mark, []);
      this.panel = undefined;
    });
    return panel;
  }

  private async follow({ file, line }: Step): Promise<void> {
    const visible = window.visibleTextEditors.find(({ document }) => isSameFile(document.uri, file));
    const selection = new Range(line - 1, 0, line - 1, 0);
    const viewColumn = visible?.viewColumn ?? ViewColumn.One;
    const editor = await window.showTextDocument(visible?.document.uri ?? Uri.file(file), { viewColumn, selection, preserveFocus: true });
    this.marked?.setDecorations(this.mark, []);
    this.marked = editor;
    editor.setDecorations(this.mark, [selection]);
  }
}

/** The server follows links, and puts an untitled text in its working folder. */
function isSameFile(uri: Uri, file: string): boolean {
  try {
    return uri.scheme === "untitled" ? file.endsWith(uri.path) : realpathSync.native(uri.fsPath) === realpathSync.native(file);
  } catch {
    return false;
  }
}
