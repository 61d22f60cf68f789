//! Gives everything a short name that says only what kind of thing it is.

use hlslsmith_hlsl::syntax::ast::*;
use hlslsmith_hlsl::syntax::lex;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::tree::{Edit, Role, Step, View};

const TYPES: &str = "SRQPONMLKJ";
const TYPE_PARAMETERS: &str = "TUVW";
const CONSTANTS: &str = "ABCDEFGH";
const FUNCTIONS: &str = "fgh";
const GLOBALS: &str = "bcde";
const MEMBERS: &str = "mnokl";
const LOCALS: &str = "vutsij";
const PARAMETERS: &str = "pq";

/// Hands out names that the code does not hold yet, so that any of them can be taken without the others.
pub(crate) struct Namer<'a> {
    taken: FxHashSet<&'a str>,
    used: FxHashMap<&'static str, usize>,
}

impl<'a> Namer<'a> {
    pub(crate) fn new(code: &'a str) -> Self {
        Namer { taken: lex(code).map(|token| token.text).collect(), used: FxHashMap::default() }
    }

    /// The next of `letters`, and after them the first with a number.
    pub(crate) fn next(&mut self, letters: &'static str) -> String {
        loop {
            let count = self.used.entry(letters).or_default();
            *count += 1;
            let name = letters
                .get(*count - 1..*count)
                .map_or_else(|| format!("{}{}", &letters[..1], *count - letters.len()), Into::into);
            if !self.taken.contains(name.as_str()) {
                return name;
            }
        }
    }
}

fn declarations<'a>(view: &View<'a>) -> Vec<(&'a Name, &'static str)> {
    let mut names = Vec::new();
    for (item, _) in &view.items {
        let (name, letters, template) = match item {
            Item::Function(function) if view.is_entry(function) => continue,
            Item::Function(function) => (&function.name.last().name, FUNCTIONS, &function.template),
            Item::Struct(item) => (&item.name, TYPES, &item.template),
            Item::Alias(alias) => (&alias.name, TYPES, &alias.template),
            Item::ConstantBlock(block) => (&block.name, CONSTANTS, &None),
            Item::Namespace(namespace) if namespace.name.text != "vk" => (&namespace.name, CONSTANTS, &None),
            Item::Enum(item) => {
                names.extend(item.values.iter().map(|(name, _)| (name, CONSTANTS)));
                (&item.name, TYPES, &None)
            }
            _ => continue,
        };
        names.push((name, letters));
        names.extend(template.iter().flatten().map(|parameter| (&parameter.name, TYPE_PARAMETERS)));
    }
    let letters = |role: &Role| match role {
        Role::Global | Role::Constant => GLOBALS,
        Role::Member(_) => MEMBERS,
        Role::Parameter => PARAMETERS,
        Role::Local => LOCALS,
    };
    names.extend(view.variables.iter().map(|(variable, role)| (&variable.name, letters(role))));
    names
}

pub(super) fn symbols(view: &View) -> Vec<Step> {
    let (mut namer, mut seen, mut steps) = (Namer::new(&view.draft.code), FxHashSet::default(), Vec::new());
    for (name, letters) in declarations(view) {
        let is_operator =
            name.text.strip_prefix("operator").is_some_and(|rest| !rest.starts_with(char::is_alphanumeric));
        let Some(symbol) = view.symbols.get(name).filter(|&it| name.text.len() > 1 && !is_operator && seen.insert(it))
        else {
            continue;
        };
        let new = namer.next(letters);
        let is_quoted =
            |expr: &&&Expr| matches!(&expr.kind, ExprKind::Literal(Literal::String(text)) if *text == name.text);
        let quotes = view
            .exprs
            .iter()
            .filter(is_quoted)
            .map(|expr| Edit::Expr(expr.span, hlslsmith_hlsl::syntax::build::string(&new)));
        let mut step: Step = quotes.collect();
        // The header names no locals, and a global of the same name must keep its lines.
        let old = Name {
            text: if view.symbols.local(name).is_some() { "".into() } else { name.text.clone() },
            span: name.span,
        };
        step.insert(0, Edit::Rename(symbol, old, new));
        steps.push(step);
    }
    for (variable, _) in &view.variables {
        let is_private =
            |semantic: &&Name| semantic.text.len() > 1 && !semantic.text.to_ascii_uppercase().starts_with("SV_");
        if let Some(semantic) = variable.semantic.as_ref().filter(is_private) {
            let (old, new) = (semantic.clone(), namer.next(CONSTANTS));
            let name = Name::from(new.as_str());
            steps.push(vec![
                Edit::variable(variable, move |it| it.semantic = Some(name.clone())),
                Edit::Semantic(old.text.into(), new),
            ]);
        }
    }
    steps
}
