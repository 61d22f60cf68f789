//! Takes some of a pass's steps, and gives the candidate if it is sound.

use hlslsmith_hlsl::case::Header;
use hlslsmith_hlsl::syntax::{Style, ast, print_with};

use crate::Settings;
use crate::draft::{Draft, Parts};
use crate::passes::text::{self, Outline};
use crate::passes::{Pass, Steps};
use crate::tree::{Edit, Edits, Step, Sweeper, Symbols, View};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effort {
    /// Steps go in groups, and each takes along the declarations that it leaves unused.
    Quick,
    /// Steps go alone.
    Thorough,
    /// Steps go alone and take nothing along, since a bug may lie in a mere declaration.
    Bare,
}

/// What steps are applied to.
enum Material {
    Tree { file: ast::File, symbols: Symbols, sweeper: Sweeper },
    Text(Outline),
    Header,
}

pub(crate) struct Builder<'a> {
    base: &'a Draft,
    material: Material,
    steps: Vec<Step>,
    effort: Effort,
    settings: &'a Settings<'a>,
}

impl<'a> Builder<'a> {
    /// `None` where the pass has nothing to offer.
    pub(crate) fn new(base: &'a Draft, pass: &Pass, effort: Effort, settings: &'a Settings<'a>) -> Option<Self> {
        let entry = &settings.options.entry;
        let (material, steps) = match pass.steps {
            Steps::Tree(list) => return Builder::of_tree(base, list, effort, settings),
            Steps::Text(_) if base.is_printed => return None,
            Steps::Text(list) => {
                let outline = Outline::of(&base.code);
                let steps = list(&base.code, entry);
                (Material::Text(outline), steps)
            }
            Steps::Header(list) => (Material::Header, list(base)),
        };
        (!steps.is_empty()).then_some(Builder { base, material, steps, effort, settings })
    }

    pub(crate) fn of_tree(
        base: &'a Draft,
        list: impl FnOnce(&View) -> Vec<Step>,
        effort: Effort,
        settings: &'a Settings<'a>,
    ) -> Option<Self> {
        let (file, entry) = (base.tree()?, &settings.options.entry);
        let symbols = Symbols::of(&file);
        let regions = base.header.regions.iter().flat_map(|region| region.element.split("::"));
        let sweeper = Sweeper::new(&file, &symbols, regions.chain([entry.as_str(), "main"]));
        let steps = list(&View::new(&file, &symbols, &sweeper, base, entry));
        let material = Material::Tree { file, symbols, sweeper };
        (!steps.is_empty()).then_some(Builder { base, material, steps, effort, settings })
    }

    /// For each step, the text that it is about.
    pub(crate) fn subjects(&self) -> impl Iterator<Item = &str> {
        self.steps.iter().map(|step| match step.first() {
            Some(Edit::Header(subject, _) | Edit::Include(subject)) => subject,
            edit => edit.and_then(|edit| self.base.code.get(edit.span()?.range())).unwrap_or(""),
        })
    }

    pub(crate) fn build(&self, steps: &[usize]) -> Option<Draft> {
        let edits = Edits::of(steps.iter().map(|&step| &self.steps[step]));
        let mut header: Header = self.base.header.clone();
        edits.header.iter().for_each(|change| change(&mut header));
        let includes =
            self.base.includes.iter().filter(|line| !edits.includes.contains(&line.as_str())).cloned().collect();
        let code = match &self.material {
            Material::Header => self.base.code.clone(),
            Material::Text(outline) => {
                let code = text::apply(&self.base.code, &edits.text);
                let is_sound = self.base.is_checked() || self.effort == Effort::Bare || outline.is_kept_by(&code);
                is_sound.then_some(code)?
            }
            Material::Tree { file, symbols, sweeper } => {
                let mut file = edits.apply(file, symbols)?;
                if self.effort != Effort::Bare {
                    sweeper.sweep(&mut file, symbols);
                }
                if !self.base.is_checked() && Sweeper::has_orphans(&file, symbols) {
                    return None;
                }
                print_with(&file, Style::Compact).text
            }
        };
        let parts = Parts { header, includes, code, is_printed: self.base.is_printed };
        self.base.successor(parts, &edits.new_names, self.settings)
    }
}
