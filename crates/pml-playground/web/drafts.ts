// The user's own texts, in the browser's storage. Only its own edits ever change a draft.

import { type Project, readProject } from "./project";

const PREFIX = "pml-check.draft.";

export class Draft {
  private constructor(
    readonly id: string,
    readonly project: Project,
    readonly saved: Date,
    /** As it stood in storage when this page last read or wrote it. */
    readonly stored: string,
  ) {}

  /** The latest first. */
  static all(): Draft[] {
    try {
      const drafts = Object.keys(localStorage).flatMap((id) => Draft.find(id) ?? []);
      return drafts.toSorted((one, other) => other.saved.getTime() - one.saved.getTime());
    } catch {
      return [];
    }
  }

  static find(id: unknown): Draft | undefined {
    try {
      if (typeof id !== "string" || !id.startsWith(PREFIX)) return undefined;
      const stored = localStorage.getItem(id) ?? "";
      const { project, saved } = JSON.parse(stored);
      return new Draft(id, readProject(project), new Date(saved), stored);
    } catch {
      return undefined;
    }
  }

  /** Replaces `earlier`, unless another window has changed that. Throws if storage is full or forbidden. */
  static save(project: Project, earlier: Draft | undefined): Draft {
    const saved = new Date();
    const isOurs = earlier && localStorage.getItem(earlier.id) === earlier.stored;
    const id = isOurs ? earlier.id : PREFIX + crypto.getRandomValues(new Uint32Array(2)).join("-");
    const stored = JSON.stringify({ project, saved });
    localStorage.setItem(id, stored);
    return new Draft(id, project, saved, stored);
  }

  delete(): void {
    localStorage.removeItem(this.id);
  }
}
