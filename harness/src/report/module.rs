//! What a report shows of a module, and what tells it from a right one.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use crate::model::{Failure, Lapse};
use crate::store::Check;

/// How many instructions a report shows, and how many a test asks for.
const MOST_SHOWN: usize = 14;
const MOST_ASKED: usize = 3;
const LONGEST_RUN: usize = 40;

const LAYOUT: [&str; 5] = ["Offset", "ArrayStride", "MatrixStride", "RowMajor", "ColMajor"];
const FRAME: [&str; 7] = ["OpLabel", "OpVariable", "OpFunctionParameter", "OpReturn", "OpLine", "OpNoLine", "OpUndef"];

/// The starts of the opcodes that only move or convert values, or pass control on, as nearly every shader does.
const MOVES: [&str; 10] = [
    "OpLoad",
    "OpStore",
    "OpCopy",
    "OpComposite",
    "OpBitcast",
    "OpConvert",
    "OpFunction",
    "OpReturn",
    "OpBranch",
    "OpSelectionMerge",
];

struct Line {
    result: Option<String>,
    /// The opcode first.
    words: Vec<String>,
}

impl Line {
    fn word(&self, at: usize) -> &str {
        self.words.get(at).map_or("", String::as_str)
    }

    fn has(&self, word: &str) -> bool {
        self.words.iter().any(|it| it == word)
    }

    fn is_layout(&self) -> bool {
        self.word(0).ends_with("Decorate") && LAYOUT.iter().any(|it| self.has(it))
    }
}

pub(crate) struct Disassembly {
    lines: Vec<Line>,
    /// Of the ids that have one, as `spirv-dis` would make it.
    names: HashMap<String, String>,
    /// The ids whose names are the same in any module: plain types and small whole numbers.
    universal: BTreeSet<String>,
}

impl Disassembly {
    pub fn of(module: &[u8]) -> Disassembly {
        let line = |text: String| {
            let (result, rest) = text.split_once(" = ").filter(|_| text.starts_with('%')).unzip();
            Line { result: result.map(Into::into), words: rest.unwrap_or(&text).split(' ').map(Into::into).collect() }
        };
        let lines = hlslsmith_spirv::disassemble(module).unwrap_or_default().into_iter().map(line).collect();
        let mut all = Disassembly { lines, names: HashMap::new(), universal: BTreeSet::new() };
        let mut taken = BTreeSet::new();
        for at in 0..all.lines.len() {
            let Some((id, name, is_universal)) = all.name_from(&all.lines[at]) else { continue };
            if !all.names.contains_key(&id) {
                let is_free = taken.insert(name.clone());
                all.universal.extend((is_universal && is_free).then(|| id.clone()));
                all.names
                    .insert(id.clone(), if is_free { format!("%{name}") } else { format!("%{name}_{}", &id[1..]) });
            }
        }
        all
    }

    /// The id that `line` names, the name, and whether that is universal.
    fn name_from(&self, line: &Line) -> Option<(String, String, bool)> {
        let of = |at| &self.name(line.word(at))[1..];
        let is_universal = |at| self.universal.contains(line.word(at));
        let (name, is_universal) = match (line.word(0), line.word(1), line.word(2)) {
            ("OpName", id, name) => {
                let name = name.trim_matches('"').replace(|c: char| !c.is_ascii_alphanumeric(), "_");
                return name.starts_with(|c: char| !c.is_ascii_digit()).then(|| (id.into(), name, false));
            }
            ("OpTypeVoid", ..) => ("void".into(), true),
            ("OpTypeBool", ..) => ("bool".into(), true),
            ("OpTypeInt", width, sign) => {
                let name = [("16", "short"), ("32", "int"), ("64", "long")].into_iter().find(|it| it.0 == width)?.1;
                (format!("{}{name}", if sign == "0" { "u" } else { "" }), true)
            }
            ("OpTypeFloat", width, _) => (
                [("16", "half"), ("32", "float"), ("64", "double")].into_iter().find(|it| it.0 == width)?.1.into(),
                true,
            ),
            ("OpTypeVector", _, count) => (format!("v{count}{}", of(1)), is_universal(1)),
            ("OpTypeMatrix", _, count) => (format!("mat{count}{}", of(1)), is_universal(1)),
            ("OpTypeArray", ..) => (format!("_arr_{}_{}", of(1), of(2)), false),
            ("OpTypeRuntimeArray", ..) => (format!("_runtimearr_{}", of(1)), false),
            ("OpTypePointer", class, _) => (format!("_ptr_{class}_{}", of(2)), false),
            ("OpConstantTrue", ..) => ("true".into(), true),
            ("OpConstantFalse", ..) => ("false".into(), true),
            ("OpConstantNull", ..) => (format!("null_{}", of(1)), false),
            ("OpConstant", _, value) => {
                let value = value.strip_suffix(".0").unwrap_or(value);
                let is_plain = value.parse::<i16>().is_ok() && of(1) != "half";
                (format!("{}_{}", of(1), value.replace('-', "n").replace('.', "_")), is_plain && is_universal(1))
            }
            _ => return None,
        };
        Some((line.result.clone()?, name, is_universal))
    }

    fn name<'a>(&'a self, word: &'a str) -> &'a str {
        self.names.get(word).map_or(word, String::as_str)
    }

    fn text(&self, line: &Line) -> String {
        let result = line.result.iter().flat_map(|id| [self.name(id), "="]);
        Vec::from_iter(result.chain(line.words.iter().map(|word| self.name(word)))).join(" ")
    }

    /// The instruction as any module would have it, with `%` for each other id.
    fn pattern(&self, line: &Line) -> String {
        let word = |word: &String| match word.starts_with('%') && !self.universal.contains(word) {
            true => "%".to_owned(),
            false => self.name(word).to_owned(),
        };
        Vec::from_iter(line.words.iter().map(word)).join(" ")
    }

    /// The instructions of the longest function, which in a reduced case is where things happen.
    fn body(&self) -> &[Line] {
        let functions = self.lines.split(|line| line.word(0) == "OpFunction").skip(1);
        let work = |body: &&[Line]| {
            body.iter().filter(|it| !FRAME.contains(&it.word(0)) && it.word(0) != "OpFunctionCall").count()
        };
        functions.max_by_key(work).map_or(&[], |body| &body[..body.len().saturating_sub(1)])
    }

    /// The instructions that bear on `failure`.
    fn bearing_on(&self, failure: &Failure) -> Vec<&Line> {
        match failure {
            Failure::WrongLayout => self.lines.iter().filter(|line| line.is_layout()).collect(),
            _ => self.body().iter().filter(|line| !FRAME.contains(&line.word(0))).collect(),
        }
    }

    /// The instruction with this index, after the nearest of those that define what it refers to.
    pub fn at_fault(&self, index: usize) -> Vec<String> {
        let definition = |id: &String| self.lines.iter().position(|line| line.result.as_ref() == Some(id));
        let (mut wanted, mut next) = (Vec::from_iter((index < self.lines.len()).then_some(index)), 0);
        while next < wanted.len() && wanted.len() < MOST_SHOWN {
            for found in
                self.lines[wanted[next]].words.iter().filter(|word| word.starts_with('%')).filter_map(definition)
            {
                wanted.extend((!wanted.contains(&found)).then_some(found));
            }
            next += 1;
        }
        let before: BTreeSet<usize> = wanted.iter().copied().take(MOST_SHOWN).skip(1).collect();
        // With numbers, as the validator's message has them.
        let plain = |&at: &usize| {
            let Line { result, words } = &self.lines[at];
            result.as_ref().map(|id| format!("{id} = ")).unwrap_or_default() + &words.join(" ")
        };
        before.iter().chain(wanted.first()).map(plain).collect()
    }

    /// The code or the decorations behind wrong values. Where they are many: those that a `right` module lacks.
    pub fn code(&self, failure: &Failure, right: Option<&Disassembly>) -> Vec<String> {
        let mut lines = self.bearing_on(failure);
        if lines.is_empty() {
            // Then the fault is that it does nothing.
            lines.extend(self.body());
        }
        if let Some(right) = right.filter(|_| lines.len() > MOST_SHOWN) {
            lines = Some(self.beyond(right, failure)).filter(|own| !own.is_empty()).unwrap_or(lines);
        }
        lines[lines.len().saturating_sub(MOST_SHOWN)..].iter().map(|line| self.text(line)).collect()
    }

    fn beyond(&self, other: &Disassembly, failure: &Failure) -> Vec<&Line> {
        let theirs: BTreeSet<String> = other.lines.iter().map(|line| other.pattern(line)).collect();
        self.bearing_on(failure).into_iter().filter(|line| !theirs.contains(&self.pattern(line))).collect()
    }

    /// The kinds of instruction that it computes with.
    pub fn operations(&self) -> BTreeSet<String> {
        let start = self.lines.iter().position(|line| line.word(0) == "OpFunction").unwrap_or(self.lines.len());
        let (globals, code) = self.lines.split_at(start);
        let global = |id: &str| globals.iter().find(|line| line.result.as_deref() == Some(id));
        let kind = |line: &Line| match line.word(0) {
            "OpAccessChain" | "OpInBoundsAccessChain" => {
                let is_computed = line.words.iter().skip(3).any(|index| global(index).is_none());
                is_computed.then(|| {
                    format!("a computed OpAccessChain into {}", global(line.word(1)).map_or("", |ty| ty.word(1)))
                })
            }
            "OpExtInst" => Some(format!("OpExtInst {}", line.word(3))),
            opcode => {
                (!FRAME.contains(&opcode) && !MOVES.iter().any(|it| opcode.starts_with(it))).then(|| opcode.into())
            }
        };
        code.iter().filter_map(kind).collect()
    }

    /// What tells this module from a `right` one at this `level`. Only decorations, stores and the constants that are
    /// stored count, since a right compiler need not come to them in the same way.
    pub fn lack(&self, failure: &Failure, right: &Disassembly, level: &str) -> Option<Check> {
        if *failure == Failure::WrongLayout
            && let Some(wrong) = self.beyond(right, failure).first()
        {
            return Some(Check::Lacks(vec![self.pattern(wrong)]));
        }
        // A repair brings local variables of its own.
        let is_result =
            |line: &&Line| line.word(0) == "OpImageWrite" || line.word(0) == "OpStore" && !right.is_local(line.word(1));
        let stores = Vec::from_iter(right.body().iter().filter(is_result));
        let is_stored = |line: &&Line| {
            line.word(0) == "OpConstantComposite"
                && line.result.as_ref().is_some_and(|id| stores.iter().any(|it| it.has(id)))
        };
        let results =
            right.lines.iter().filter(|line| line.is_layout() || is_stored(line)).chain(stores.iter().copied());
        let ours = Vec::from_iter(self.lines.iter().map(|line| self.pattern(line)));
        let patterns: BTreeSet<String> =
            results.map(|line| right.pattern(line)).filter(|it| !ours.iter().any(|own| fits(it, own))).collect();
        (!patterns.is_empty())
            .then(|| Check::Has { level: level.into(), patterns: patterns.into_iter().take(MOST_ASKED).collect() })
    }

    /// What this module fails, and any other passes that does not show `failure` in the same way.
    pub fn check(&self, failure: &Failure, instruction: Option<usize>) -> Option<Check> {
        let culprit = instruction.and_then(|at| self.lines.get(at)?.result.as_ref());
        match *failure {
            Failure::WrongInterface(Lapse::Missing(word)) if !word.contains(' ') => Some(Check::HasMore {
                word: word.into(),
                times: self.lines.iter().filter(|line| line.has(word)).count(),
            }),
            Failure::WrongInterface(Lapse::Wrong(word))
                if let Some(at) =
                    self.lines.iter().position(|line| line.has(word) && culprit.is_none_or(|id| line.has(id))) =>
            {
                Some(Check::Lacks(vec![self.pattern(&self.lines[at])]))
            }
            Failure::WrongInterface(_) => {
                let is_entry =
                    |line: &Line| line.word(0) == "OpEntryPoint" || line.word(0).starts_with("OpExecutionMode");
                let (first, last) = (self.lines.iter().position(is_entry)?, self.lines.iter().rposition(is_entry)?);
                self.without(first..last + 2)
            }
            Failure::WrongLayout => {
                let (first, last) =
                    (self.lines.iter().position(Line::is_layout)?, self.lines.iter().rposition(Line::is_layout)?);
                self.without(first..last + 1)
            }
            Failure::WrongCode(_) => {
                let last = self.body().last()?;
                let end = self.lines.iter().position(|line| std::ptr::eq(line, last))? + 1;
                self.without(end - self.body().len().min(LONGEST_RUN)..end)
            }
            _ => None,
        }
    }

    fn without(&self, run: Range<usize>) -> Option<Check> {
        let lines = self.lines.get(run.clone())?;
        let opcode = lines.first()?.word(0);
        Some(Check::LacksRun {
            earlier: self.lines[..run.start].iter().filter(|line| line.word(0) == opcode).count(),
            patterns: lines.iter().map(|line| self.pattern(line)).collect(),
        })
    }

    fn is_local(&self, pointer: &str) -> bool {
        let definition = |id: &str| self.lines.iter().find(|line| line.result.as_deref() == Some(id));
        definition(pointer).and_then(|line| definition(line.word(1))).is_some_and(|ty| ty.word(1) == "Function")
    }
}

/// Whether a check for `pattern` would match the instruction whose own pattern is `other`.
fn fits(pattern: &str, other: &str) -> bool {
    pattern.split(' ').count() == other.split(' ').count()
        && pattern.split(' ').zip(other.split(' ')).all(|(wanted, word)| wanted == word || wanted == "%")
}
