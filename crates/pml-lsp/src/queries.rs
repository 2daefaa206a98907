//! The requests that only read an analysis.

use crate::client::{Answer, failed};
use crate::convert;
use crate::server::Server;
use ls_types::request::*;
use ls_types::*;
use lsp_server::ErrorCode;
use pml_editor::Analysis;
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::collections::HashMap;
use std::path::PathBuf;

pub(crate) fn capabilities() -> ServerCapabilities {
    let tokens = SemanticTokensOptions {
        legend: convert::legend(),
        full: Some(SemanticTokensFullOptions::Bool(true)),
        ..Default::default()
    };
    ServerCapabilities {
        definition_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        document_highlight_provider: Some(OneOf::Left(true)),
        document_symbol_provider: Some(OneOf::Left(true)),
        hover_provider: Some(true.into()),
        rename_provider: Some(OneOf::Right(RenameOptions {
            prepare_provider: Some(true),
            work_done_progress_options: Default::default(),
        })),
        completion_provider: Some(CompletionOptions {
            trigger_characters: Some(vec![".".into(), "@".into()]),
            ..Default::default()
        }),
        semantic_tokens_provider: Some(tokens.into()),
        code_lens_provider: Some(CodeLensOptions {
            resolve_provider: None,
        }),
        ..Default::default()
    }
}

pub(crate) fn parse<T: DeserializeOwned>(params: Value) -> Answer<T> {
    serde_json::from_value(params).map_err(|why| (ErrorCode::InvalidParams, why.to_string()))
}

impl Server {
    pub fn query(&self, method: &str, params: Value) -> Answer {
        match method {
            GotoDefinition::METHOD => self.with::<GotoDefinition>(params, Self::definition),
            References::METHOD => self.with::<References>(params, Self::references),
            DocumentHighlightRequest::METHOD => {
                self.with::<DocumentHighlightRequest>(params, Self::highlights)
            }
            HoverRequest::METHOD => self.with::<HoverRequest>(params, Self::hover),
            Completion::METHOD => self.with::<Completion>(params, Self::completions),
            DocumentSymbolRequest::METHOD => {
                self.with::<DocumentSymbolRequest>(params, Self::outline)
            }
            SemanticTokensFullRequest::METHOD => {
                self.with::<SemanticTokensFullRequest>(params, Self::tokens)
            }
            CodeLensRequest::METHOD => self.with::<CodeLensRequest>(params, Self::lenses),
            PrepareRenameRequest::METHOD => self.prepare_rename(parse(params)?),
            Rename::METHOD => self.rename(parse(params)?),
            _ => Err((ErrorCode::MethodNotFound, format!("no method `{method}`"))),
        }
    }

    fn with<R: Request>(&self, params: Value, answer: fn(&Self, R::Params) -> R::Result) -> Answer {
        serde_json::to_value(answer(self, parse(params)?)).map_err(failed)
    }

    pub fn model_of(&self, uri: &Uri) -> Option<(&Analysis, PathBuf)> {
        let path = self.path(uri)?;
        Some((self.workspace.model_of(&path)?, path))
    }

    fn at(
        &self,
        params: &TextDocumentPositionParams,
    ) -> Option<(&Analysis, PathBuf, pml_editor::Position)> {
        let (model, path) = self.model_of(&params.text_document.uri)?;
        let (line, column) = (params.position.line, params.position.character);
        Some((model, path, pml_editor::Position { line, column }))
    }

    fn definition(&self, params: GotoDefinitionParams) -> Option<GotoDefinitionResponse> {
        let (model, path, at) = self.at(&params.text_document_position_params)?;
        let found = model.definitions(&path, at);
        Some(Vec::from_iter(found.iter().filter_map(|it| self.client.location(it))).into())
    }

    fn references(&self, params: ReferenceParams) -> Option<Vec<Location>> {
        let (_, path, at) = self.at(&params.text_document_position)?;
        let found = self.workspace.references(&path, at).into_iter();
        let found = found.filter(|(_, defines)| params.context.include_declaration || !defines);
        Some((found.filter_map(|(it, _)| self.client.location(&it))).collect())
    }

    fn highlights(&self, params: DocumentHighlightParams) -> Option<Vec<DocumentHighlight>> {
        let (model, path, at) = self.at(&params.text_document_position_params)?;
        let found = model.references(&path, at).into_iter();
        let found = found.filter(|(it, _)| it.path == path);
        let highlight = |(it, _): (pml_editor::Location, _)| DocumentHighlight {
            range: convert::range(it.range),
            kind: None,
        };
        Some(found.map(highlight).collect())
    }

    fn hover(&self, params: HoverParams) -> Option<Hover> {
        let (model, path, at) = self.at(&params.text_document_position_params)?;
        model.hover(&path, at).map(convert::hover)
    }

    fn completions(&self, params: CompletionParams) -> Option<CompletionResponse> {
        let (model, path, at) = self.at(&params.text_document_position)?;
        let found = model.completions(&path, at).into_iter();
        Some(Vec::from_iter(found.map(convert::completion)).into())
    }

    fn outline(&self, params: DocumentSymbolParams) -> Option<DocumentSymbolResponse> {
        let (model, path) = self.model_of(&params.text_document.uri)?;
        Some(Vec::from_iter(model.outline(&path).into_iter().map(convert::symbol)).into())
    }

    fn tokens(&self, params: SemanticTokensParams) -> Option<SemanticTokensResult> {
        let (model, path) = self.model_of(&params.text_document.uri)?;
        Some(convert::tokens(model.colours(&path)).into())
    }

    fn prepare_rename(&self, params: TextDocumentPositionParams) -> Answer {
        let (model, path, at) = self.at(&params).ok_or_else(not_open)?;
        let range = model.renamable(&path, at).map_err(failed)?;
        serde_json::to_value(convert::range(range)).map_err(failed)
    }

    fn rename(&self, params: RenameParams) -> Answer {
        let (_, path, at) = (self.at(&params.text_document_position)).ok_or_else(not_open)?;
        let places = (self.workspace.rename(&path, at, &params.new_name)).map_err(failed)?;
        let mut changes = HashMap::<_, Vec<_>>::new();
        for place in &places {
            let Location { uri, range } = self.client.location(place).ok_or_else(not_open)?;
            (changes.entry(uri).or_default()).push(TextEdit::new(range, params.new_name.clone()));
        }
        serde_json::to_value(WorkspaceEdit::new(changes)).map_err(failed)
    }
}

pub(crate) fn not_open() -> (ErrorCode, String) {
    failed("the file is not open")
}
