// The playground: it holds the project, and joins the parts of the page to it.

import { Address } from "./address";
import { readFiles, saveFile } from "./disk";
import { byId, notify, onClick } from "./dom";
import { Draft } from "./drafts";
import { Editor } from "./editor";
import { EXAMPLES } from "./examples";
import { form } from "./form";
import { type Link, readLink, type View } from "./link";
import { menu } from "./menu";
import { DEFAULTS, isSame, type Project, readProject } from "./project";
import { Result } from "./result";

const [[, FIRST_EXAMPLE]] = EXAMPLES;

let project = FIRST_EXAMPLE;
/** None for a link or an example, until its text is edited. */
let draft: Draft | undefined;

const address: Address = new Address(() => ({ project, view: result.view }), visit);
const result = new Result(showPlace);
const editor = new Editor({
  project: () => project,
  onFiles: (files) => change({ ...project, files }, true),
  onClaims: (claims) => form.offer(project, claims),
});

function showPlace(): void {
  editor.showStep(result.step);
  address.updateSoon();
}

function showPane(pane: "model" | "result"): void {
  document.body.dataset.pane = pane;
  byId("flip", HTMLElement).textContent = pane === "model" ? "Show result" : "Show model";
}

function setDraft(next: Draft | undefined): void {
  draft = next;
  address.draft = next?.id;
  byId("delete", HTMLElement).hidden = !next;
  menu.refresh();
}

function keep(): void {
  try {
    setDraft(Draft.save(project, draft));
  } catch {
    byId("delete", HTMLElement).hidden = true;
    notify("This browser refuses to keep your draft. Use Save or Copy link before you leave.");
  }
}

function change(next: Project, isEdit: boolean): void {
  project = next;
  if (isEdit || draft) keep();
  result.compareWith(project);
  editor.analyse();
  // This may come from within the editor's own update, which must end first.
  queueMicrotask(showPlace);
}

function run(view: View): void {
  showPane("result");
  void result.run(project, view);
}

function show(link: Link, from: Draft | undefined): void {
  project = link.project;
  document.title = `${project.files[0].name} - pml-check playground`;
  notify();
  setDraft(from);
  result.clear();
  result.compareWith(project);
  form.show(project);
  editor.reset();
  showPane("model");
  if (link.view) run(link.view);
}

async function open(next: Project, from?: Draft): Promise<void> {
  await address.leave();
  show({ project: next }, from);
  address.updateSoon();
}

/** Shows what the address holds. A draft is saved at once and the address later, so the draft comes first. */
async function visit(): Promise<void> {
  const { hash } = location;
  const link = hash ? await readLink(hash).catch((error: Error) => error) : undefined;
  if (hash !== location.hash) return;
  const own = Draft.find(address.draft);
  if (link && !(link instanceof Error) && (!own || isSame(own.project, link.project))) return show(link, own);
  const latest = own ?? Draft.all().at(0);
  show({ project: latest?.project ?? FIRST_EXAMPLE }, latest);
  if (link instanceof Error) notify(`That link cannot be opened: ${link.message}.`);
}

async function share(): Promise<void> {
  await address.update();
  const label = byId("share", HTMLElement);
  try {
    await navigator.clipboard.writeText(location.href);
    label.textContent = "Copied";
    setTimeout(() => (label.textContent = "Copy link"), 1500);
  } catch {
    notify("The link is in the address bar: copy it from there.");
  }
}

const upload = byId("upload", HTMLInputElement);
upload.addEventListener("change", async () => {
  try {
    const files = await readFiles([...(upload.files ?? [])]);
    if (files.length > 0) await open(readProject({ ...DEFAULTS, files })).then(keep);
  } catch (error) {
    notify(`That cannot be opened: ${error instanceof Error ? error.message : error}.`);
  }
  upload.value = "";
});

menu.onChoice(open);
form.onChange((options) => change({ ...project, ...options }, false));
byId("options", HTMLFormElement).addEventListener("submit", (event) => {
  event.preventDefault();
  run({ run: "check" });
});
addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  run({ run: "check" });
});
onClick("play", () => run({ run: "play", moves: [] }));
onClick("stop", () => result.stop());
onClick("flip", () => showPane(document.body.dataset.pane === "model" ? "result" : "model"));
onClick("open", () => upload.click());
onClick("save", () => saveFile(editor.tab));
onClick("share", share);
onClick("delete", () => {
  if (!confirm("Delete this draft from the browser?")) return;
  draft?.delete();
  show({ project: FIRST_EXAMPLE }, undefined);
  address.updateSoon();
});
void visit();
