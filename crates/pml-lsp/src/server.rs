//! The loop: one thread takes the editor's messages and the workers' events in turn.

use crate::checks::{COMMANDS, Run};
use crate::client::{Answer, Client};
use crate::convert;
use crate::queries::{self, parse};
use crate::worker::Event;
use crossbeam_channel::{Sender, select};
use ls_types::notification::*;
use ls_types::request::{ExecuteCommand, Request as _};
use ls_types::*;
use lsp_server::{Connection, Message, RequestId};
use pml_editor::Workspace;
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::error::Error;
use std::path::PathBuf;
use std::process;

/// The client's `initializationOptions`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Options {
    /// A value may be a string or a number.
    defines: BTreeMap<String, Value>,
    include_dirs: Vec<PathBuf>,
    shows_pages: bool,
}

impl Options {
    fn read(given: Option<Value>) -> serde_json::Result<Self> {
        let Some(Value::Object(mut fields)) = given else {
            return Ok(Self::default());
        };
        // Lua writes an empty table as a list.
        fields.retain(|_, value| *value != json!([]));
        serde_json::from_value(fields.into())
    }
}

pub(crate) struct Server {
    pub client: Client,
    pub workspace: Workspace,
    pub runs: Vec<Run>,
    pub runs_started: i32,
    pub worker: Box<dyn Fn() -> process::Command>,
    pub events: Sender<(i32, Event)>,
}

/// Serves an editor on standard input and output, until it says to exit. `worker` makes the command
/// of a process that calls [`work`](crate::work).
pub fn serve(worker: impl Fn() -> process::Command + 'static) -> Result<(), Box<dyn Error>> {
    let (connection, threads) = Connection::stdio();
    let (id, params) = connection.initialize_start()?;
    let params: InitializeParams = serde_json::from_value(params)?;
    let options = Options::read(params.initialization_options)
        .map_err(|why| format!("in the initialization options: {why}"))?;
    let info = json!({ "name": convert::SOURCE, "version": env!("CARGO_PKG_VERSION") });
    let result = json!({ "capabilities": capabilities(), "serverInfo": info });
    connection.initialize_finish(id, result)?;

    let defines = options
        .defines
        .into_iter()
        .map(|(name, value)| match value {
            Value::String(text) => (name, text),
            other => (name, other.to_string()),
        });
    let (events, heard) = crossbeam_channel::unbounded();
    let sender = connection.sender.clone();
    let mut server = Server {
        client: Client::new(sender, params.capabilities, options.shows_pages),
        workspace: Workspace::new(defines.collect(), options.include_dirs),
        runs: Vec::new(),
        runs_started: 0,
        worker: Box::new(worker),
        events,
    };
    loop {
        // While edits queue up, only the last is analysed.
        let waiting = connection.receiver.try_recv().ok();
        if waiting.is_none() {
            server.update();
        }
        let message = match waiting {
            Some(message) => message,
            None => select! {
                recv(connection.receiver) -> message => {
                    message.map_err(|_| "the editor left without a shutdown")?
                }
                recv(heard) -> event => {
                    let (number, event) = event?;
                    server.hear(number, event);
                    continue;
                }
            },
        };
        match message {
            Message::Request(request) if connection.handle_shutdown(&request)? => break,
            Message::Request(request) => server.answer(request),
            Message::Notification(it) => {
                if let Err((_, why)) = server.note(&it.method, it.params) {
                    eprintln!("cannot read `{}`: {why}", it.method);
                }
            }
            Message::Response(_) => {}
        }
    }
    drop((server, connection));
    Ok(threads.join()?)
}

fn capabilities() -> ServerCapabilities {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::FULL),
        save: Some(true.into()),
        ..Default::default()
    };
    ServerCapabilities {
        text_document_sync: Some(sync.into()),
        execute_command_provider: Some(ExecuteCommandOptions {
            commands: COMMANDS.map(String::from).into(),
            ..Default::default()
        }),
        ..queries::capabilities()
    }
}

impl Server {
    pub fn path(&self, uri: &Uri) -> Option<PathBuf> {
        let open = self.client.open.iter().find(|(_, open)| *open == uri);
        let path = open.map(|(path, _)| path.clone());
        path.or_else(|| Some(self.workspace.resolve(&uri.to_file_path()?)))
    }

    fn update(&mut self) {
        if self.workspace.update() {
            self.drop_stale_runs();
            self.publish();
        }
    }

    pub fn publish(&mut self) {
        let problems = self.workspace.problems().into_iter();
        let problems =
            problems.map(|it| (it.location.path.clone(), convert::problem(it, &self.client)));
        let all = problems.chain(self.marks()).collect();
        self.client.publish(all);
    }

    fn answer(&mut self, request: lsp_server::Request) {
        self.update();
        let answer = match &*request.method {
            ExecuteCommand::METHOD => self.execute(&request.id, request.params).transpose(),
            method => Some(self.query(method, request.params)),
        };
        if let Some(answer) = answer {
            self.client.answer(request.id, answer);
        }
    }

    fn note(&mut self, method: &str, params: Value) -> Answer<()> {
        match method {
            DidOpenTextDocument::METHOD => {
                let document = parse::<DidOpenTextDocumentParams>(params)?.text_document;
                self.set_text(document.uri, &document.text);
            }
            DidChangeTextDocument::METHOD => {
                let params: DidChangeTextDocumentParams = parse(params)?;
                if let Some(change) = params.content_changes.last() {
                    self.set_text(params.text_document.uri, &change.text);
                }
            }
            DidCloseTextDocument::METHOD => {
                let document = parse::<DidCloseTextDocumentParams>(params)?.text_document;
                if let Some(path) = self.path(&document.uri) {
                    self.client.open.remove(&path);
                    self.workspace.close(&path);
                }
            }
            DidSaveTextDocument::METHOD | DidChangeWatchedFiles::METHOD => {
                self.workspace.reread_saved_files();
            }
            Cancel::METHOD => {
                let id: RequestId = parse(params["id"].clone())?;
                self.update();
                self.drop_runs(|run| run.answers(&id));
            }
            WorkDoneProgressCancel::METHOD => {
                let token = parse::<WorkDoneProgressCancelParams>(params)?.token;
                self.update();
                self.drop_runs(|run| run.token() == token);
            }
            _ => {}
        }
        Ok(())
    }

    fn set_text(&mut self, uri: Uri, text: &str) {
        if let Some(path) = self.path(&uri) {
            self.workspace.set_text(&path, text);
            self.client.open.insert(path, uri);
        }
    }
}
