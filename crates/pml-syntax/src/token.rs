//! Tokens, and the table that holds each distinct spelling once.

use crate::ast::Name;
use pml_source::Span;
use rustc_hash::FxHashMap;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(u32);

macro_rules! words {
    ($($name:ident $text:literal)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Index { $($name),* }

        const SPELLINGS: &[&str] = &[$($text),*];

        /// The symbols that the language gives a meaning. Keywords come first.
        pub mod word {
            $(pub const $name: super::Symbol = super::Symbol(super::Index::$name as u32);)*
        }
    };
}

words! {
    ACTIVE "active" ASSERT "assert" ATOMIC "atomic" BIT "bit" BOOL "bool" BREAK "break" BYTE "byte"
    C_CODE "c_code" C_DECL "c_decl" C_EXPR "c_expr" C_STATE "c_state" C_TRACK "c_track" CHAN "chan"
    D_PROCTYPE "D_proctype" D_STEP "d_step" DO "do" ELSE "else" EMPTY "empty" ENABLED "enabled"
    EVAL "eval" FALSE "false" FI "fi" FOR "for" FULL "full" GET_PRIORITY "get_priority" GOTO "goto"
    HIDDEN "hidden" IF "if" INIT "init" INLINE "inline" INT "int" LEN "len" LOCAL "local" LTL "ltl"
    MTYPE "mtype" NEMPTY "nempty" NEVER "never" NFULL "nfull" NOTRACE "notrace" NP "np_" OD "od"
    OF "of" PC_VALUE "pc_value" PID "pid" PRINTF "printf" PRINTM "printm" PRIORITY "priority"
    PROCTYPE "proctype" PROVIDED "provided" RETURN "return" RUN "run" SELECT "select"
    SET_PRIORITY "set_priority" SHORT "short" SHOW "show" SKIP "skip" TIMEOUT "timeout"
    TRACE "trace" TRUE "true" TYPEDEF "typedef" UNLESS "unless" UNSIGNED "unsigned" XR "xr" XS "xs"

    IN "in" UNDERSCORE "_" OWN_PID "_pid" NR_PR "_nr_pr" LAST "_last" OWN_PRIORITY "_priority"
    U "U" V "V" W "W" X "X" ALWAYS "always" EVENTUALLY "eventually" UNTIL "until" NEXT "next"
    STRONG_UNTIL "stronguntil" WEAK_UNTIL "weakuntil" RELEASE "release" IMPLIES "implies"
    EQUIVALENT "equivalent" FORALL "forall" EXISTS "exists"
    DEFINED "defined" VA_ARGS "__VA_ARGS__" LINE "__LINE__" FILE "__FILE__"

    OPEN "(" CLOSE ")" OPEN_BRACKET "[" CLOSE_BRACKET "]" OPEN_BRACE "{" CLOSE_BRACE "}"
    COMMA "," SEMICOLON ";" COLON ":" OPTION "::" ARROW "->" DOT "." RANGE ".." ELLIPSIS "..."
    AT "@" HASH "#" PASTE "##" ASSIGN "=" INCREMENT "++" DECREMENT "--"
    BANG "!" BANG_BANG "!!" QUERY "?" QUERY_QUERY "??" TILDE "~"
    PLUS "+" MINUS "-" STAR "*" SLASH "/" PERCENT "%" SHIFT_LEFT "<<" SHIFT_RIGHT ">>"
    AMPERSAND "&" BAR "|" CARET "^" AND "&&" OR "||"
    EQUAL "==" NOT_EQUAL "!=" LESS "<" LESS_EQUAL "<=" GREATER ">" GREATER_EQUAL ">="
    BOX "[]" DIAMOND "<>" BOTH_WAYS "<->" WEDGE "/\\" VEE "\\/"

    // No text lexes as these. `CALL` stands before the body of an expanded inline.
    LINE_END "the end of the line" TEXT_END "the end of the text" CALL "a call of an inline"
}

impl Symbol {
    /// The variables that no model declares.
    pub const PREDEFINED: [Symbol; 5] = [
        word::UNDERSCORE,
        word::OWN_PID,
        word::NR_PR,
        word::LAST,
        word::OWN_PRIORITY,
    ];

    pub(crate) fn is_keyword(self) -> bool {
        self <= word::XS
    }

    pub fn keywords<'a>() -> impl Iterator<Item = &'a str> {
        SPELLINGS[..=word::XS.0 as usize].iter().copied()
    }

    /// The spelling of one of the symbols in `word`.
    pub(crate) fn fixed_text(self) -> &'static str {
        SPELLINGS[self.0 as usize]
    }
}

pub struct Symbols {
    texts: Vec<Arc<str>>,
    by_text: FxHashMap<Arc<str>, Symbol>,
}

impl Default for Symbols {
    fn default() -> Self {
        let mut symbols = Self {
            texts: Vec::new(),
            by_text: FxHashMap::default(),
        };
        symbols.by_text.reserve(2 * SPELLINGS.len());
        for text in SPELLINGS {
            symbols.intern(text);
        }
        symbols
    }
}

impl Symbols {
    pub(crate) fn intern(&mut self, text: &str) -> Symbol {
        self.find(text).unwrap_or_else(|| {
            let (symbol, text) = (Symbol(self.texts.len() as u32), Arc::<str>::from(text));
            self.texts.push(text.clone());
            self.by_text.insert(text, symbol);
            symbol
        })
    }

    pub fn find(&self, text: &str) -> Option<Symbol> {
        self.by_text.get(text).copied()
    }

    pub(crate) fn shared(&self, symbol: Symbol) -> Arc<str> {
        self.texts[symbol.0 as usize].clone()
    }
}

impl std::ops::Index<Symbol> for Symbols {
    type Output = str;
    fn index(&self, symbol: Symbol) -> &str {
        &self.texts[symbol.0 as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    /// A name or a keyword.
    Word,
    Number,
    Character,
    String,
    Punctuation,
    /// A character that starts no token. It is an error only if the preprocessor keeps it.
    Stray,
}

/// What lies between a token and the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Gap {
    None,
    Space,
    /// A line end within a comment or after a backslash. It separates statements, but does not end a directive.
    Break,
    Line,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub symbol: Symbol,
    pub class: Class,
    pub gap: Gap,
    /// It named a macro within that macro's own expansion, so it is never expanded.
    pub spent: bool,
    pub span: Span,
}

impl Token {
    pub fn marker(symbol: Symbol, span: Span) -> Self {
        Self {
            symbol,
            class: Class::Punctuation,
            gap: Gap::Space,
            spent: false,
            span,
        }
    }

    pub fn name(&self) -> Name {
        Name {
            symbol: self.symbol,
            span: self.span,
        }
    }

    pub fn is_name(&self) -> bool {
        self.class == Class::Word && !self.symbol.is_keyword()
    }
}

/// The position of the bracket that closes the one that `tokens` starts with.
pub(crate) fn closing(tokens: &[Token], open: Symbol, close: Symbol) -> Option<usize> {
    let mut depth = 0;
    tokens.iter().position(|token| {
        depth += i32::from(token.symbol == open) - i32::from(token.symbol == close);
        depth == 0
    })
}
