//! Entry points. For the stages that are run, this also makes the function that carries the stage's inputs and outputs
//! to and from the one that the user wrote.

mod connect;
mod locations;
mod ports;
mod shapes;
mod stages;

use super::body::Body;
use super::declare::DeclarationId;
use super::scope::Symbol;
use super::{Checker, Result, attributes, error, unsupported};
use crate::features::Feature;
use crate::program::{Entry, EntryPoint, FunctionId};
use crate::source::Span;
use crate::stage::Stage;
use crate::syntax::ast::{self, Modifier};

/// A function that the user wrote, as an entry point.
#[derive(Clone, Copy)]
struct Written<'a> {
    function: FunctionId,
    syntax: &'a ast::Function,
    stage: Stage,
}

impl<'a> Checker<'a> {
    /// Also gives each function from which code is reached, with its stage.
    pub(super) fn entry_points(&mut self) -> Result<(Entry, Vec<(FunctionId, Stage)>)> {
        let is_library = self.options.stage.is_in_library();
        let written = if is_library { self.library_entries()? } else { vec![self.named_entry(&self.options.entry)?] };
        let span = written.first().map_or(Span::default(), |entry| entry.syntax.name.span());
        let mut statements = std::mem::take(&mut self.initializers);
        let mut roots = Vec::new();
        let sizes = written.first().and_then(|entry| attributes::find(&entry.syntax.attributes, "WaveSize"));
        let sizes = sizes.map(|sizes| self.attribute_numbers(sizes)).transpose()?.unwrap_or_default();
        // A range may be followed by the size that is preferred.
        let wave_size = sizes.get(2).or(sizes.first()).copied().filter(|size| crate::limits::WAVE_SIZES.contains(size));
        for entry in written {
            roots.push((entry.function, entry.stage));
            if entry.stage == Stage::Library {
                continue;
            }
            let mut point = EntryPoint {
                name: entry.syntax.name.last().name.text.to_string(),
                stage: entry.stage,
                threads: None,
                modes: Vec::new(),
                ports: Vec::new(),
            };
            let mut leaves = self.stage_interface(entry, &mut point, &mut roots)?;
            self.assign_locations(&mut leaves)?;
            if self.unrun.is_none() {
                self.connect(entry, &leaves, &mut statements)?;
            }
            point.ports = leaves.into_iter().map(|leaf| leaf.port).collect();
            self.entry_points.push(point);
        }
        self.doubts_if(self.needs_quads && !self.entry_points.iter().any(shapes::may_have_quads), Span::default());
        let body = std::mem::replace(&mut self.body, Body::of_entry());
        let function = self.add_function(body, self.options.entry.clone(), Vec::new(), statements, span);
        roots.insert(0, (function, self.options.stage));
        let threads = self.entry_points.first().and_then(|point| point.threads).unwrap_or([1; 3]);
        Ok((Entry { function, threads, wave_size, takes_derivatives: self.needs_quads }, roots))
    }

    fn named_entry(&mut self, name: &str) -> Result<Written<'a>> {
        let Some(Symbol::Functions(candidates)) = self.find_in(self.root, name) else {
            return error(Span::default(), format!("there is no entry point named `{name}`"));
        };
        let id = candidates[candidates.len() - 1];
        if candidates.len() > 1 {
            let span = self.declarations.functions[id].syntax.name.span();
            return error(span, format!("the entry point `{name}` is overloaded"));
        }
        self.written(id, self.options.stage)
    }

    fn written(&mut self, id: DeclarationId, stage: Stage) -> Result<Written<'a>> {
        let declaration = &self.declarations.functions[id];
        let name = &declaration.syntax.name.last().name;
        match declaration.definition {
            Some((syntax, _)) if syntax.template.is_none() => {
                self.refuse_contradictions(&syntax.attributes)?;
                Ok(Written { function: self.plain_function(id, syntax.name.span())?, syntax, stage })
            }
            _ => error(name.span, format!("the entry point `{}` must have a body and be no template", name.text)),
        }
    }

    /// Nothing says which holds of two attributes that have one name and different arguments.
    fn refuse_contradictions(&mut self, all: &'a [ast::Attribute]) -> Result<()> {
        for later in all.iter().filter(|it| !it.name.text.contains("::")) {
            let Some(first) = attributes::find(all, &later.name.text).filter(|first| !std::ptr::eq(*first, later))
            else {
                continue;
            };
            let [before, now] =
                [first, later].map(|it| attributes::string(it, 0).map_err(|_| self.attribute_numbers(it).ok()));
            if before != now {
                return unsupported(later.name.span, format!("a second `[{}]` with other arguments", later.name.text));
            }
        }
        Ok(())
    }

    /// The functions that name a stage, and those that are exported.
    fn library_entries(&mut self) -> Result<Vec<Written<'a>>> {
        let definitions = self.declarations.functions.iter().filter_map(|(id, it)| Some((id, it.definition?.0)));
        let mut entries = Vec::new();
        for (id, syntax) in definitions.collect::<Vec<_>>() {
            let stage = match attributes::find(&syntax.attributes, "shader") {
                Some(attribute) => {
                    let name = attributes::string(attribute, 0)?;
                    let known = Stage::named(name).filter(|&stage| stage != Stage::Library);
                    known.map_or_else(|| unsupported(attribute.name.span, format!("the stage `{name}`")), Ok)?
                }
                None if syntax.modifiers.contains(&Modifier::Export) => {
                    self.only_checks(Feature::Export, syntax.name.span());
                    Stage::Library
                }
                None => continue,
            };
            entries.push(self.written(id, stage)?);
        }
        let is_one_ray_stage =
            matches!(entries[..], [only] if only.stage.is_in_library() && only.stage != Stage::Library);
        if !is_one_ray_stage {
            self.only_checks(Feature::Library, entries.last().map_or(Span::default(), |last| last.syntax.name.span()));
        }
        Ok(entries)
    }
}
