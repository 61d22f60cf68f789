//! The C preprocessor, with DXC's predefined macros.
//!
//! A token from a macro's body takes the span of the macro's use, and an argument keeps its own. All work is charged to
//! one budget, so time and memory stay within [`limits::EXPANDED_TOKENS`] whatever the input.

mod condition;
mod directive;
mod expand;
mod include;

use std::path::PathBuf;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use typed_arena::Arena;

use super::ast::Modifier;
use super::lexer::{Token, TokenKind, lex};
use crate::diagnostic::{Code, Diagnostic};
use crate::limits;
use crate::options::{Language, Options, Stage, Vulkan};
use crate::source::{Sources, Span};
use expand::{Macro, Pending};

type Result<T> = std::result::Result<T, Diagnostic>;

pub(super) struct Preprocessed<'a> {
    pub tokens: Vec<Token<'a>>,
    /// What `#pragma pack_matrix` asks for, from the token with this index on.
    pub orientations: Vec<(usize, Modifier)>,
}

/// `text` is the main file of `sources`. `arena` keeps the text of every other token.
pub(super) fn preprocess<'a>(
    text: &'a str,
    arena: &'a Arena<u8>,
    sources: &mut Sources,
    options: &Options,
) -> Result<Preprocessed<'a>> {
    if text.len() > limits::FILE_BYTES {
        return Err(Diagnostic::new(Code::Limit, Span::default(), crate::source::DecodeError::TooLarge.to_string()));
    }
    let tokens = tokenize(text, 0, arena)?;
    let is_plain = |token: &Token| !matches!(token.text.as_bytes(), [b'#'] | [b'_', b'_', ..]);
    if options.defines.is_empty() && tokens.iter().all(is_plain) {
        return Ok(Preprocessed { tokens, orientations: Vec::new() });
    }
    let main = OpenFile { path: sources.name().into(), tokens: Rc::new(tokens), next: 0, conditionals: Vec::new() };
    let mut preprocessor = Preprocessor {
        arena,
        sources,
        options,
        files: vec![main],
        loaded: FxHashMap::default(),
        once: FxHashSet::default(),
        macros: FxHashMap::default(),
        pending: Vec::new(),
        depth: 0,
        spent: 0,
        handled: 0,
        counter: 0,
        output: Preprocessed { tokens: Vec::new(), orientations: Vec::new() },
    };
    preprocessor.predefine()?;
    while let Some(token) = preprocessor.next_expanded()? {
        if !preprocessor.pending.is_empty() {
            // Long tokens are charged by length, since the tree copies their text.
            preprocessor.spend(1 + token.text.len() / 32, token.span)?;
        }
        preprocessor.output.tokens.push(token);
    }
    Ok(preprocessor.output)
}

struct OpenFile<'a> {
    path: PathBuf,
    tokens: Rc<Vec<Token<'a>>>,
    next: usize,
    conditionals: Vec<directive::Conditional>,
}

struct Preprocessor<'a, 's> {
    arena: &'a Arena<u8>,
    sources: &'s mut Sources,
    options: &'s Options,
    /// The chain of includes. The main file stays to the end.
    files: Vec<OpenFile<'a>>,
    /// By canonical path, as is `once`.
    loaded: FxHashMap<PathBuf, Rc<Vec<Token<'a>>>>,
    once: FxHashSet<PathBuf>,
    macros: FxHashMap<&'a str, Rc<Macro<'a>>>,
    /// What is read before the file goes on, last first.
    pending: Vec<Pending<'a>>,
    /// Macro arguments being expanded inside one another.
    depth: usize,
    /// Tokens and text that stay.
    spent: usize,
    /// Tokens that macros have passed around.
    handled: usize,
    counter: u32,
    output: Preprocessed<'a>,
}

impl<'a> Preprocessor<'a, '_> {
    fn file(&mut self) -> &mut OpenFile<'a> {
        self.files.last_mut().expect("the main file stays open")
    }

    /// The next token of the files that no directive hides.
    fn next_in_file(&mut self) -> Result<Option<Token<'a>>> {
        loop {
            let file = self.file();
            let Some(&token) = file.tokens.get(file.next) else {
                if let Some(open) = file.conditionals.last() {
                    return Err(syntax(open.span, "this conditional has no `#endif`"));
                }
                if self.files.len() == 1 {
                    return Ok(None);
                }
                self.files.pop();
                continue;
            };
            file.next += 1;
            if token.starts_line && token.is("#") {
                let (tokens, start) = (Rc::clone(&file.tokens), file.next);
                file.next += tokens[start..].iter().take_while(|token| !token.starts_line).count();
                let end = file.next;
                self.directive(&tokens[start..end])?;
            } else if file.is_active() {
                return Ok(Some(token));
            }
        }
    }

    fn spend(&mut self, tokens: usize, span: Span) -> Result<()> {
        self.spent += tokens;
        if self.spent > limits::EXPANDED_TOKENS {
            let message = format!("macros and includes expand past the limit of {} tokens", limits::EXPANDED_TOKENS);
            return Err(Diagnostic::new(Code::Limit, span, message));
        }
        Ok(())
    }

    /// For tokens that may go again. `held` of them are in one list.
    fn handle(&mut self, tokens: usize, held: usize, span: Span) -> Result<()> {
        self.handled += tokens;
        let most = if self.handled > limits::HANDLED_TOKENS {
            limits::HANDLED_TOKENS
        } else if held + self.pending.len() > limits::EXPANDED_TOKENS {
            limits::EXPANDED_TOKENS
        } else {
            return Ok(());
        };
        Err(Diagnostic::new(Code::Limit, span, format!("macros expand past the limit of {most} tokens")))
    }

    fn predefine(&mut self) -> Result<()> {
        const MODELS: [&str; 11] = ["0", "1", "2", "3", "4", "5", "6", "7", "8", "9", "10"];
        let options = self.options;
        let stage = match options.stage {
            Stage::Pixel => "0",
            Stage::Vertex => "1",
            Stage::Geometry => "2",
            Stage::Hull => "3",
            Stage::Domain => "4",
            Stage::Compute => "5",
            Stage::Mesh => "13",
            Stage::Amplification => "14",
            _ => "6",
        };
        let spirv_minor = match options.vulkan {
            Vulkan::V1_0 => "0",
            Vulkan::V1_1 => "3",
            Vulkan::V1_1Spirv1_4 => "4",
            Vulkan::V1_2 => "5",
            Vulkan::V1_3 => "6",
        };
        let varying = [
            ("__HLSL_VERSION", if options.language == Language::Hlsl2021 { "2021" } else { "2029" }),
            ("__SHADER_TARGET_STAGE", stage),
            ("__SHADER_TARGET_MINOR", MODELS.get(usize::from(options.model)).copied().unwrap_or("15")),
            ("__SPIRV_MINOR_VERSION__", spirv_minor),
        ];
        let narrow = options.enable_16bit_types.then_some(("__HLSL_ENABLE_16_BIT", "1"));
        for (name, value) in FIXED_MACROS.into_iter().chain(varying).chain(narrow) {
            let value = Token::new(TokenKind::Number, value, Span::default());
            self.macros.insert(name, Rc::new(Macro::object(vec![value])));
        }
        for (name, value) in &options.defines {
            let line = self.arena.alloc_str(&format!("{name} {value}"));
            let refuse = |error: Diagnostic| syntax(Span::default(), format!("in `-D {name}`: {}", error.message));
            tokenize(line, 0, self.arena).and_then(|line| self.define(Span::default(), &line)).map_err(refuse)?;
        }
        Ok(())
    }
}

const FIXED_MACROS: [(&str, &str); 13] = [
    ("__hlsl_dx_compiler", "1"),
    ("__spirv__", "1"),
    ("__SPIRV_MAJOR_VERSION__", "1"),
    ("__SHADER_TARGET_MAJOR", "6"),
    ("__SHADER_STAGE_PIXEL", "0"),
    ("__SHADER_STAGE_VERTEX", "1"),
    ("__SHADER_STAGE_GEOMETRY", "2"),
    ("__SHADER_STAGE_HULL", "3"),
    ("__SHADER_STAGE_DOMAIN", "4"),
    ("__SHADER_STAGE_COMPUTE", "5"),
    ("__SHADER_STAGE_LIBRARY", "6"),
    ("__SHADER_STAGE_MESH", "13"),
    ("__SHADER_STAGE_AMPLIFICATION", "14"),
];

fn syntax(span: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Code::Syntax, span, message)
}

/// The tokens of a file whose spans start at `base`, with its trivia turned into flags.
fn tokenize<'a>(text: &'a str, base: u32, arena: &'a Arena<u8>) -> Result<Vec<Token<'a>>> {
    let mut tokens: Vec<Token> = Vec::with_capacity((text.len() / 3).min(limits::EXPANDED_TOKENS));
    let (mut starts_line, mut is_continued) = (true, false);
    // Where a token would touch the last one.
    let mut touching = u32::MAX;
    for mut token in lex(text) {
        token.span = Span { start: base + token.span.start, end: base + token.span.end };
        match token.kind {
            TokenKind::Newline => starts_line = true,
            TokenKind::Comment => {}
            TokenKind::Continuation if touching == token.span.start => {
                (touching, is_continued) = (token.span.end, true)
            }
            TokenKind::Continuation => {}
            TokenKind::Stray if token.text.starts_with("/*") => {
                return Err(syntax(token.span, "this comment has no `*/`"));
            }
            _ if tokens.len() == limits::EXPANDED_TOKENS => {
                let message = format!("the file is past the limit of {} tokens", limits::EXPANDED_TOKENS);
                return Err(Diagnostic::new(Code::Limit, token.span, message));
            }
            _ => {
                token.is_spaced = touching != token.span.start;
                token.starts_line = std::mem::take(&mut starts_line);
                touching = token.span.end;
                let is_split = std::mem::take(&mut is_continued) && !token.is_spaced;
                if is_split
                    && let Some(last) = tokens.last_mut().filter(|last| last.text.len() < LONGEST_SPLIT_TOKEN)
                    && let Some(whole) = fuse(*last, token, arena)
                {
                    *last = whole;
                } else {
                    tokens.push(token);
                }
            }
        }
    }
    Ok(tokens)
}

/// Mending a token that is split over many lines copies it each time.
const LONGEST_SPLIT_TOKEN: usize = 64;

/// The one token that two spell together.
fn fuse<'a>(left: Token<'a>, right: Token<'a>, arena: &'a Arena<u8>) -> Option<Token<'a>> {
    let text = [left.text, right.text].concat();
    let kind = lex(&text).next().filter(|token| token.text.len() == text.len() && !token.is_trivia())?.kind;
    Some(Token { kind, text: arena.alloc_str(&text), is_inert: false, span: left.span.to(right.span), ..left })
}
