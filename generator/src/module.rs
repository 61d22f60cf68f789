//! The declarations of a case, kept in an order in which each follows what it names, and their text.

use hlslsmith_hlsl::case::Header;
use hlslsmith_hlsl::source::Span;
use hlslsmith_hlsl::syntax::ast::{Attribute, File, Item, Namespace, Path, Struct};
use hlslsmith_hlsl::syntax::{Style, print_with};

use crate::state::Generator;

/// Marks a statement or a declaration at which a planted error may be reported.
pub const BLAMED: Span = Span { start: 1, end: 2 };
/// It stands for its arguments.
pub const MACRO: &str = "SAME";
const NAMESPACE: &str = "ns";

#[derive(Default)]
pub struct Module {
    pub header: Header,
    /// The structs of the palette, by number, and whether each is in the namespace. Methods are added as they are made.
    pub records: Vec<(Struct, bool)>,
    /// Declarations that name no global, each with its level: the number of structs that must stand above it.
    early: Vec<(usize, Item)>,
    pub globals: Vec<Item>,
    /// What may name any global.
    pub functions: Vec<Item>,
    /// For a struct's name, the methods that are defined after it.
    pub definitions: Vec<(String, Vec<Item>)>,
    /// What the statements of the entry point need it to say.
    pub entry_attributes: Vec<Attribute>,
    /// Whether inline SPIR-V may set no further execution mode.
    pub has_mode: bool,
    pub has_export: bool,
    pub has_macro: bool,
    /// How many semantics have been made up.
    pub semantics: u32,
    /// The helpers declared so far: what each declares, its level and its name.
    helpers: Vec<(String, usize, String)>,
}

pub fn in_namespace(item: Item) -> Item {
    Item::Namespace(Namespace { name: NAMESPACE.into(), items: vec![item] })
}

/// How a name is spelled from outside.
pub fn qualified(name: &str, is_in_namespace: bool) -> Path {
    if is_in_namespace { format!("{NAMESPACE}::{name}").as_str().into() } else { name.into() }
}

impl Module {
    pub fn declare(&mut self, level: usize, item: impl Into<Item>) {
        self.early.push((level, item.into()));
    }

    /// The declarations that name no global.
    pub fn helpers_mut(&mut self) -> impl Iterator<Item = &mut Item> {
        self.early.iter_mut().map(|(_, item)| item)
    }

    /// The header, then the shader.
    pub fn into_text(mut self) -> String {
        self.early.sort_by_key(|&(level, _)| level);
        let mut early = self.early.into_iter().peekable();
        let mut items = Vec::new();
        for (number, (record, is_in_namespace)) in self.records.into_iter().enumerate() {
            items.extend(std::iter::from_fn(|| early.next_if(|&(level, _)| level <= number)).map(|(_, item)| item));
            let defined: Vec<_> = self.definitions.extract_if(.., |(name, _)| *name == record.name.text).collect();
            let own = [record.into()].into_iter().chain(defined.into_iter().flat_map(|(_, members)| members));
            items.extend(own.map(|item| if is_in_namespace { in_namespace(item) } else { item }));
        }
        items.extend(early.map(|(_, item)| item).chain(self.globals).chain(self.functions));
        let printed = print_with(&File { items }, Style::Spacious);
        if !printed.origins.is_empty() {
            // The lines to come, and the one that lists them.
            let above = self.header.to_string().lines().count() + 1;
            let line = |&(_, offset): &(Span, usize)| (above + printed.text[..offset].matches('\n').count() + 1) as u32;
            self.header.error_lines = printed.origins.iter().map(line).collect();
            self.header.error_lines.dedup();
        }
        let definition = if self.has_macro { format!("#define {MACRO}(...) __VA_ARGS__\n") } else { String::new() };
        self.header.to_string() + &definition + &printed.text
    }
}

impl Generator {
    /// The name of the helper that `key` describes. On first use `declare` makes it, given a new name.
    pub fn helper(
        &mut self,
        prefix: &'static str,
        key: String,
        level: usize,
        declare: impl FnOnce(&str) -> Item,
    ) -> String {
        if let Some((.., name)) = self.module.helpers.iter().find(|(known, above, _)| *known == key && *above <= level)
        {
            return name.clone();
        }
        let name = self.fresh(prefix);
        self.module.declare(level, declare(&name));
        self.module.helpers.push((key, level, name.clone()));
        name
    }
}
