//! The editor at the other end: what it can do, how it names files, and messages to it.

use crate::convert::range;
use crossbeam_channel::Sender;
use ls_types::notification::{Notification, PublishDiagnostics};
use ls_types::request::{CodeLensRefresh, Request};
use ls_types::{ClientCapabilities, Diagnostic, PublishDiagnosticsParams, Uri};
use lsp_server::{ErrorCode, Message, RequestId, Response};
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The result of a request, or why it failed.
pub(crate) type Answer<T = Value> = Result<T, (ErrorCode, String)>;

pub(crate) fn failed(why: impl ToString) -> (ErrorCode, String) {
    (ErrorCode::RequestFailed, why.to_string())
}

pub(crate) struct Client {
    sender: Sender<Message>,
    capabilities: ClientCapabilities,
    /// It shows the `page` of a report by itself.
    pub shows_pages: bool,
    /// Its own names for the open files, which may lead through links, or to no file.
    pub open: BTreeMap<PathBuf, Uri>,
    published: Vec<Uri>,
    requests: i32,
}

impl Client {
    pub fn new(
        sender: Sender<Message>,
        capabilities: ClientCapabilities,
        shows_pages: bool,
    ) -> Self {
        Self {
            sender,
            capabilities,
            shows_pages,
            open: BTreeMap::new(),
            published: Vec::new(),
            requests: 0,
        }
    }

    pub fn uri(&self, path: &Path) -> Option<Uri> {
        (self.open.get(path).cloned()).or_else(|| Uri::from_file_path(path))
    }

    pub fn location(&self, location: &pml_editor::Location) -> Option<ls_types::Location> {
        let uri = self.uri(&location.path)?;
        Some(ls_types::Location::new(uri, range(location.range)))
    }

    pub fn shows_progress(&self) -> bool {
        (self.capabilities.window.as_ref()).is_some_and(|it| it.work_done_progress == Some(true))
    }

    /// If the editor has gone, the server ends at its next read.
    fn send(&self, message: impl Into<Message>) {
        let _ = self.sender.send(message.into());
    }

    pub fn notify<N: Notification>(&self, params: N::Params) {
        self.send(lsp_server::Notification::new(N::METHOD.into(), params));
    }

    /// No answer is awaited.
    pub fn ask<R: Request>(&mut self, params: R::Params) {
        self.requests += 1;
        let id = self.requests.into();
        self.send(lsp_server::Request::new(id, R::METHOD.into(), params));
    }

    pub fn answer(&self, id: RequestId, answer: Answer) {
        self.send(match answer {
            Ok(value) => Response::new_ok(id, value),
            Err((code, why)) => Response::new_err(id, code as i32, why),
        });
    }

    pub fn refresh_lenses(&mut self) {
        let workspace = self.capabilities.workspace.as_ref();
        if workspace.and_then(|it| it.code_lens.as_ref()?.refresh_support) == Some(true) {
            self.ask::<CodeLensRefresh>(());
        }
    }

    /// Replaces all diagnostics. An open file gets its list even if that is empty or unchanged,
    /// since its marks have moved with the text.
    pub fn publish(&mut self, all: Vec<(PathBuf, Diagnostic)>) {
        let mut lists = BTreeMap::<Uri, Vec<_>>::new();
        for (path, diagnostic) in all {
            if let Some(uri) = self.uri(&path) {
                lists.entry(uri).or_default().push(diagnostic);
            }
        }
        let earlier = std::mem::replace(&mut self.published, lists.keys().cloned().collect());
        for uri in earlier.into_iter().chain(self.open.values().cloned()) {
            lists.entry(uri).or_default();
        }
        for (uri, list) in lists {
            self.notify::<PublishDiagnostics>(PublishDiagnosticsParams::new(uri, list, None));
        }
    }
}
