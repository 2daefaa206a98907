//! The lenses, the checks that they start, and the marks that those leave.
//!
//! A verdict is about one text. When any file of its model changes, it is dropped.

use crate::client::{Answer, failed};
use crate::convert;
use crate::queries::{not_open, parse};
use crate::server::Server;
use crate::worker::{Event, Fairness, Job, Report, Worker};
use ls_types::notification::{Progress, ShowMessage};
use ls_types::request::WorkDoneProgressCreate;
use ls_types::*;
use lsp_server::{ErrorCode, RequestId};
use pml_editor::Check;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::path::PathBuf;

const CHECK: &str = "pml-check.check";
const STOP: &str = "pml-check.stop";
const SHOW: &str = "pml-check.show";
pub(crate) const COMMANDS: [&str; 3] = [CHECK, STOP, SHOW];

/// The one argument of each command.
#[derive(Serialize, Deserialize)]
struct Target {
    uri: Uri,
    check: Check,
    #[serde(default)]
    fairness: Fairness,
}

pub(crate) struct Run {
    /// Also its progress token.
    number: i32,
    job: Job,
    state: State,
}

enum State {
    /// The request that started it is answered when it ends.
    Running {
        request: RequestId,
        _worker: Worker,
    },
    Done(Report),
}

impl Run {
    pub fn answers(&self, id: &RequestId) -> bool {
        matches!(&self.state, State::Running { request, .. } if request == id)
    }

    pub fn token(&self) -> ProgressToken {
        ProgressToken::Number(self.number)
    }

    /// Such as "violated under weak fairness: a cycle after 3 steps".
    fn title(&self, report: &Report) -> String {
        let fairness = match self.job.fairness {
            Fairness::None => "",
            Fairness::Weak => " under weak fairness",
            Fairness::Strong => " under strong fairness",
        };
        format!("{}{fairness}: {}", report.verdict, report.summary)
    }
}

impl Server {
    fn run_of(&self, model: &std::path::Path, check: &Check) -> Option<&Run> {
        (self.runs.iter()).find(|run| run.job.model == model && run.job.check == *check)
    }

    pub fn lenses(&self, params: CodeLensParams) -> Option<Vec<CodeLens>> {
        let uri = params.text_document.uri;
        let (model, path) = self.model_of(&uri)?;
        let mut lenses = Vec::new();
        for (check, at) in model.checks().into_iter().filter(|(_, at)| at.path == path) {
            let mut add = |title: &str, command: &str, fairness| {
                let target = json!(Target {
                    uri: uri.clone(),
                    check: check.clone(),
                    fairness
                });
                lenses.push(CodeLens {
                    range: convert::range(at.range),
                    command: Some(Command::new(
                        title.into(),
                        command.into(),
                        Some(vec![target]),
                    )),
                    data: None,
                });
            };
            let (name, run) = (check.name(), self.run_of(model.root(), &check));
            if run.is_some_and(|run| matches!(run.state, State::Running { .. })) {
                add(&format!("Stop checking {name}"), STOP, Fairness::None);
                continue;
            }
            // First, since a narrow editor cuts the line short.
            if let Some(run) = run
                && let State::Done(report) = &run.state
            {
                add(&run.title(report), SHOW, Fairness::None);
            }
            add(&format!("Check {name}"), CHECK, Fairness::None);
            if check != Check::Safety {
                add("with weak fairness", CHECK, Fairness::Weak);
                add("with strong fairness", CHECK, Fairness::Strong);
            }
        }
        Some(lenses)
    }

    /// None if the answer comes later.
    pub fn execute(&mut self, id: &RequestId, params: Value) -> Answer<Option<Value>> {
        let mut params: ExecuteCommandParams = parse(params)?;
        let target: Target = parse(params.arguments.pop().unwrap_or_default())?;
        let (model, _) = self.model_of(&target.uri).ok_or_else(not_open)?;
        let earlier = self.run_of(model.root(), &target.check);
        let number = earlier.map(|run| run.number);
        match (&*params.command, earlier.map(|run| &run.state)) {
            (CHECK, _) => {
                let job = Job::new(model, target.check, target.fairness);
                self.drop_runs(|run| Some(run.number) == number);
                self.start(job, id.clone())?;
                Ok(None)
            }
            (STOP, Some(State::Running { .. })) => {
                self.drop_runs(|run| Some(run.number) == number);
                Ok(Some(Value::Null))
            }
            (SHOW, Some(State::Done(report))) => {
                if !self.client.shows_pages || report.page.is_none() {
                    self.tell(report.text.clone());
                }
                Ok(Some(self.result(report)))
            }
            (STOP | SHOW, _) => Ok(Some(Value::Null)),
            (other, _) => Err((ErrorCode::InvalidParams, format!("no command `{other}`"))),
        }
    }

    fn start(&mut self, job: Job, request: RequestId) -> Answer<()> {
        self.runs_started += 1;
        let (number, events) = (self.runs_started, self.events.clone());
        let hear = move |event| drop(events.send((number, event)));
        let _worker = Worker::start((self.worker)(), job.clone(), hear)
            .map_err(|why| failed(format!("cannot start the check: {why}")))?;
        if self.client.shows_progress() {
            let token = ProgressToken::Number(number);
            (self.client).ask::<WorkDoneProgressCreate>(WorkDoneProgressCreateParams { token });
        }
        let begin = WorkDoneProgressBegin {
            title: format!("Checking {}", job.check.name()),
            cancellable: Some(true),
            ..Default::default()
        };
        self.show_progress(number, WorkDoneProgress::Begin(begin));
        let state = State::Running { request, _worker };
        self.runs.push(Run { number, job, state });
        self.client.refresh_lenses();
        Ok(())
    }

    pub fn hear(&mut self, number: i32, event: Event) {
        let Some(at) = self.runs.iter().position(|run| run.number == number) else {
            return;
        };
        let outcome = match event {
            Event::End(outcome) => outcome,
            Event::Progress(words) => {
                let report = WorkDoneProgressReport {
                    message: Some(words),
                    ..Default::default()
                };
                return self.show_progress(number, WorkDoneProgress::Report(report));
            }
        };
        let mut run = self.runs.remove(at);
        let answer = outcome.as_ref().map(|it| self.result(it)).map_err(failed);
        let state = outcome.map(State::Done);
        let ended = match state {
            Ok(state) => {
                let running = std::mem::replace(&mut run.state, state);
                self.runs.push(run);
                running
            }
            Err(_) => run.state,
        };
        self.publish();
        self.end(number, ended, answer);
        self.client.refresh_lenses();
    }

    /// Stops those that still run.
    pub fn drop_runs(&mut self, unwanted: impl Fn(&Run) -> bool) {
        let dropped = Vec::from_iter(self.runs.extract_if(.., |run| unwanted(run)));
        if !dropped.is_empty() {
            for run in dropped {
                self.end(run.number, run.state, Ok(Value::Null));
            }
            self.publish();
            self.client.refresh_lenses();
        }
    }

    pub fn drop_stale_runs(&mut self) {
        let is_current = |run: &&Run| self.workspace.models().any(|it| run.job.is_about(it));
        let current = Vec::from_iter(self.runs.iter().filter(is_current).map(|run| run.number));
        self.drop_runs(|run| !current.contains(&run.number));
    }

    fn end(&self, number: i32, state: State, answer: Answer) {
        if let State::Running { request, _worker } = state {
            drop(_worker);
            self.show_progress(number, WorkDoneProgress::End(Default::default()));
            self.client.answer(request, answer);
        }
    }

    fn result(&self, report: &Report) -> Value {
        let page = report.page.as_ref().filter(|_| self.client.shows_pages);
        json!({ "verdict": report.verdict, "text": report.text, "page": page })
    }

    fn tell(&self, message: String) {
        let typ = MessageType::INFO;
        (self.client).notify::<ShowMessage>(ShowMessageParams { typ, message });
    }

    fn show_progress(&self, number: i32, progress: WorkDoneProgress) {
        if self.client.shows_progress() {
            self.client.notify::<Progress>(ProgressParams {
                token: ProgressToken::Number(number),
                value: ProgressParamsValue::WorkDone(progress),
            });
        }
    }

    /// A mark with no place of its own goes where its lens is. Checks of one model repeat warnings.
    pub fn marks(&self) -> Vec<(PathBuf, Diagnostic)> {
        let mut all = Vec::new();
        for run in &self.runs {
            let model = (self.workspace.models()).find(|it| it.root() == run.job.model);
            let (State::Done(report), Some(model)) = (&run.state, model) else {
                continue;
            };
            let lens = (model.checks().into_iter()).find(|(check, _)| *check == run.job.check);
            for mark in &report.marks {
                let place =
                    (mark.place.clone()).and_then(|(file, bytes)| model.locate(&file, bytes));
                if let Some(at) = place.or_else(|| Some(lens.as_ref()?.1.clone())) {
                    let message = mark.message.clone();
                    let shown = convert::diagnostic(at.range, mark.warning.as_deref(), message);
                    let marked = (at.path, shown);
                    all.extend(Some(marked).filter(|it| !all.contains(it)));
                }
            }
        }
        all
    }
}
