//! Why a rule is broken, without what varies from one module to the next.

use crate::Rule;
use crate::module::{Id, Module, Type};

/// The reason for a violation of `rule` with this `detail`. Where the rule is about types, it says what each id is.
pub(crate) fn of(module: &Module, rule: Rule, detail: &str) -> String {
    use Rule::*;
    if !matches!(rule, OperandType | LoadStore | AccessChain | Composite | Function | Atomic) {
        return without_ids(detail);
    }
    let kinds: Vec<&str> = words(detail).filter_map(id).map(|id| kind(module, id)).collect();
    // Which kind of number it is matters only beside the other kind, or alone.
    let is_mixed = kinds.len() == 1 || kinds.contains(&"integer") && kinds.contains(&"float");
    generalised(detail, |id| match kind(module, id) {
        "integer" | "float" if !is_mixed => "number",
        kind => kind,
    })
}

/// A violation's detail or reason, with `%_` for each id and `N` for each number.
pub fn without_ids(text: &str) -> String {
    generalised(text, |_| "_")
}

fn generalised(text: &str, name: impl Fn(Id) -> &'static str) -> String {
    let plain = |word: &str| match id(word) {
        Some(id) => format!("%{}", name(id)),
        None if word.starts_with('%') => "%_".into(),
        None if word.starts_with(|first: char| first.is_ascii_digit()) => "N".into(),
        None => word.into(),
    };
    words(text).map(plain).collect()
}

/// Words, ids and numbers, and each character between them.
fn words(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let end = text.find(|c: char| !c.is_alphanumeric() && !"%_".contains(c)).unwrap_or(text.len());
        let word;
        (word, text) = text.split_at(end.max(text.chars().next()?.len_utf8()));
        Some(word)
    })
}

fn id(word: &str) -> Option<Id> {
    word.strip_prefix('%')?.parse().ok()
}

/// Of a type, or of a value's type. Whether numbers come alone or in a vector is an accident of the shader.
fn kind(module: &Module, id: Id) -> &'static str {
    let ty = if module.ty(id) == Type::None { module.ty(module.type_of(id)) } else { module.ty(id) };
    match if let Type::Vector { component, .. } = ty { module.ty(component) } else { ty } {
        Type::Void => "void",
        Type::Bool => "bool",
        Type::Int { .. } => "integer",
        Type::Float { .. } => "float",
        Type::Matrix { .. } => "matrix",
        Type::Array { .. } | Type::RuntimeArray { .. } | Type::Struct(_) => "aggregate",
        Type::Pointer { .. } => "pointer",
        Type::Image(_) | Type::Sampler | Type::SampledImage { .. } => "handle",
        Type::Vector { .. } | Type::Function { .. } | Type::Other | Type::None => "_",
    }
}
