//! Logical pointers: the address of any place, access chains made by hand, and loads and stores through them.

use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::options::Vulkan;
use hlslsmith_hlsl::syntax::ast::{Alias, Expr, TemplateArgument, TemplateParameter, TypeName, Variable};
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::types::Space;
use spirv::Op;

use super::{Signature, literal_operand, number, opaque_type, parameter, with_attribute};
use crate::function::Pin;
use crate::place::{
    Borrow, Constness, Handle, HandleKind, Objects, Place, Root, StepKind, Usage, View, apply, is_pointee,
};
use crate::state::Generator;
use crate::types::{Contents, Ty, type_parameter};

/// The operand of an instruction that names a place.
pub struct Target {
    pub(super) expr: Expr,
    pub(super) passing: Passing,
    pub(super) level: usize,
}

pub(super) fn index_parameters(indices: &[Expr]) -> impl Iterator<Item = Variable> + use<> {
    (0..indices.len()).map(|at| parameter(build::ty("uint"), &format!("index{at}")))
}

pub(super) enum Passing {
    /// A pointer of this type.
    Spelled(TypeName),
    /// A pointer whose type is left to a template.
    Deduced,
    /// The place itself, of this type, for `[[vk::ext_reference]]`.
    Reference(TypeName),
}

impl Target {
    /// A signature with this as its first parameter.
    pub(super) fn signature(
        &self,
        op: Op,
        prefix: &'static str,
        result: TypeName,
        mut rest: Vec<Variable>,
    ) -> Signature {
        let (first, generics) = match &self.passing {
            Passing::Spelled(ty) => (parameter(ty.clone(), "pointer"), Vec::new()),
            Passing::Deduced => (parameter(build::ty("P"), "pointer"), vec!["P"]),
            Passing::Reference(ty) => (with_attribute("vk::ext_reference", parameter(ty.clone(), "place")), Vec::new()),
        };
        rest.insert(0, first);
        Signature { generics, ..Signature::new(op, prefix, result, rest, self.level) }
    }
}

/// Whether a step has a counterpart in an access chain.
fn is_chainable(place: &Place, at: usize) -> bool {
    let step = &place.steps[at];
    is_pointee(&step.from, place.view.has_layout())
        && match &step.kind {
            StepKind::Field(_) => step.field().is_some_and(|field| field.bits.is_none()),
            StepKind::Index { .. } => true,
            StepKind::Named(parts, _) => parts.len() == 1 && !step.from.num().is_some_and(|num| num.is_matrix()),
        }
}

/// How many steps a pointer can follow.
fn chainable_steps(place: &Place) -> usize {
    (place.view.least_steps()..place.steps.len()).find(|&at| !is_chainable(place, at)).unwrap_or(place.steps.len())
}

impl Generator {
    fn has_pointers_to(&self, view: &View) -> bool {
        let has_class = match view.space {
            Space::Device | Space::Image => false,
            // Before that, storage buffers are in another storage class.
            Space::StorageBuffer => self.options.vulkan >= Vulkan::V1_2,
            _ => true,
        };
        has_class && (view.has_lvalues() || view.kind() == Some(HandleKind::Pointer))
    }

    /// A constant that is a number may be folded, after which only `vk::addrof` has anything to point at.
    fn takes_reference(&self, place: &Place) -> bool {
        let is_folded =
            matches!(place.view.space, Space::Private | Space::Function) && place.view.constness != Constness::Mutable;
        self.has(Feature::Reference) && (!is_folded || place.view.ty.is_aggregate())
    }

    /// Whether the case has the features for a pointer to a `ty` in `view`.
    pub(super) fn can_point_at(&self, view: &View, ty: &Ty) -> bool {
        let is_laid_out = view.has_layout() && (ty.is_aggregate() || ty.facts().has(Contents::MATRIX));
        is_pointee(ty, view.has_layout()) && self.sees(ty) && (!is_laid_out || self.has(Feature::LaidOutPointer))
    }

    pub(super) fn pointer_type(&mut self, space: Space, to: &Ty) -> TypeName {
        let (class, pointee) = (number(space.storage_class() as u32), TemplateArgument::Type(self.pointee_name(to)));
        if self.has(Feature::AliasTemplate) {
            let name = self.helper("Pointer", "pointer alias".into(), 0, |name| {
                let class = TemplateParameter { ty: Some(build::ty("uint")), ..type_parameter("Class") };
                let operands = [literal_operand(build::name("Class")), TemplateArgument::Type(build::ty("T"))];
                let (template, ty) = (Some(vec![class, type_parameter("T")]), opaque_type(Op::TypePointer, operands));
                Alias { template, name: name.into(), ty, ..Alias::default() }.into()
            });
            return build::template(&name, vec![TemplateArgument::Value(class), pointee]).into();
        }
        let ty = opaque_type(Op::TypePointer, [literal_operand(class), pointee]);
        if self.has_aliases() { self.alias(ty, to.facts().level) } else { ty }
    }

    /// A pointer to what the first `steps` of `place` reach: the address of some prefix, and a chain for the rest.
    pub(super) fn pointer(&mut self, place: &Place, steps: usize) -> Option<Expr> {
        let (view, is_held) = (&place.view, place.view.kind() == Some(HandleKind::Pointer));
        let can_copy = self.has(Feature::SpelledPointer) && self.takes_reference(place);
        if !self.has_pointers_to(view) || !(is_held || can_copy || self.has(Feature::AddrOf)) {
            return None;
        }
        let first = view.least_steps() + usize::from(view.kind() == Some(HandleKind::ConstantBuffer));
        if steps < first || chainable_steps(place) < steps || !self.can_point_at(view, place.type_after(steps)) {
            return None;
        }
        if is_held && steps > 0 && !self.has(Feature::ManualChain) {
            return None;
        }
        let mut start = if is_held { 0 } else { steps };
        let chains = is_held || self.wants(Feature::ManualChain, 60);
        if chains && !is_held {
            let starts = (first..=steps).filter(|&at| self.can_point_at(view, place.type_after(at)));
            start = *starts.collect::<Vec<_>>().get(self.dice.pick(&[0, 0, 1, 2])).unwrap_or(&steps);
        }
        if matches!(view.root, Root::This) {
            self.frame.pin = Pin::Exact;
        }
        self.frame.reads |= place.objects();
        let mut pointer = if is_held { place.handle() } else { self.address(place, start, can_copy) };
        let takes_empty_chain = chains && self.wants(Feature::ManualChain, 25);
        if start == steps && takes_empty_chain {
            pointer = self.chain(place, pointer, start, start);
        }
        while start < steps {
            let middle = self.dice.between(start as u32 + 1, steps as u32) as usize;
            let end =
                if self.dice.chance(30) && self.can_point_at(view, place.type_after(middle)) { middle } else { steps };
            (pointer, start) = (self.chain(place, pointer, start, end), end);
        }
        Some(pointer)
    }

    fn address(&mut self, place: &Place, steps: usize, can_copy: bool) -> Expr {
        let (lvalue, ty) = (self.spell_prefix(place, steps), place.type_after(steps));
        if !can_copy || self.wants(Feature::AddrOf, 50) {
            return build::call("vk::addrof", vec![lvalue]);
        }
        let target = Target { expr: lvalue, passing: Passing::Reference(ty.name()), level: ty.facts().level };
        let signature =
            target.signature(Op::CopyObject, "address", self.pointer_type(place.view.space, ty), Vec::new());
        self.instruction_call(signature, None, vec![target.expr])
    }

    /// An access chain for the steps of `place` from `start` to `end`.
    fn chain(&mut self, place: &Place, base: Expr, start: usize, end: usize) -> Expr {
        let mut indices = Vec::new();
        for step in &place.steps[start..end] {
            match &step.kind {
                StepKind::Field(_) => {
                    indices.extend(step.field().iter().flat_map(|field| &field.chain).map(|&at| number(at)))
                }
                StepKind::Index { expr, .. } => indices.push(expr.clone()),
                StepKind::Named(parts, _) => indices.push(number(parts[0].into())),
            }
        }
        let stepped = self.chain_by_neighbour(place, &base, [start, end], &indices);
        stepped.unwrap_or_else(|| self.plain_chain(place, base, [start, end], indices))
    }

    pub(super) fn plain_chain(
        &mut self,
        place: &Place,
        base: Expr,
        [start, end]: [usize; 2],
        indices: Vec<Expr>,
    ) -> Expr {
        let parameters = index_parameters(&indices).collect();
        let op = if self.dice.chance(80) { Op::AccessChain } else { Op::InBoundsAccessChain };
        let (base, result) =
            (self.pointer_operand(base, place, start), self.pointer_type(place.view.space, place.type_after(end)));
        self.operate(base, op, "chain", Some(result), parameters, indices)
    }

    pub(super) fn pointer_operand(&mut self, pointer: Expr, place: &Place, steps: usize) -> Target {
        let ty = place.type_after(steps);
        // DXC deduces no template that returns an array.
        if !self.has(Feature::SpelledPointer) || (!ty.is_array() && self.wants(Feature::FunctionTemplate, 75)) {
            return Target { expr: pointer, passing: Passing::Deduced, level: 0 };
        }
        Target {
            expr: pointer,
            passing: Passing::Spelled(self.pointer_type(place.view.space, ty)),
            level: ty.facts().level,
        }
    }

    /// An instruction on `target`. With a deduced pointer, the result's type is a template parameter too.
    pub(super) fn operate(
        &mut self,
        target: Target,
        op: Op,
        prefix: &'static str,
        result: Option<TypeName>,
        parameters: Vec<Variable>,
        mut arguments: Vec<Expr>,
    ) -> Expr {
        let explicit = result.clone().filter(|_| matches!(target.passing, Passing::Deduced));
        let result = if explicit.is_some() { build::ty("R") } else { result.unwrap_or(build::ty("void")) };
        let mut signature = target.signature(op, prefix, result, parameters);
        if explicit.is_some() {
            signature.generics.insert(0, "R");
        }
        arguments.insert(0, target.expr);
        self.instruction_call(signature, explicit, arguments)
    }

    /// The first `steps` of `place` as an operand: by pointer or by reference.
    pub(super) fn operand_for(&mut self, place: &Place, steps: usize) -> Option<Target> {
        let (view, ty) = (&place.view, place.type_after(steps));
        let can_declare = self.has(Feature::SpelledPointer) || self.has(Feature::FunctionTemplate);
        let prefers_reference = view.has_lvalues() && self.wants(Feature::Reference, 15);
        if let Some(pointer) = (can_declare && !prefers_reference).then(|| self.pointer(place, steps)).flatten() {
            return Some(self.pointer_operand(pointer, place, steps));
        }
        let is_part = steps > view.table_steps() || view.kind() != Some(HandleKind::ConstantBuffer);
        let is_addressable =
            view.has_lvalues() && self.has_pointers_to(view) && chainable_steps(place) >= steps && is_part;
        (self.takes_reference(place) && is_addressable && self.can_point_at(view, ty)).then(|| {
            if matches!(view.root, Root::This) {
                self.frame.pin = Pin::Exact;
            }
            Target {
                expr: self.spell_prefix(place, steps),
                passing: Passing::Reference(ty.name()),
                level: ty.facts().level,
            }
        })
    }

    /// Always for a view through a pointer, and else now and then.
    fn wants_pointer(&mut self, place: &Place) -> bool {
        let percent = match place.view.space {
            _ if self.frame.subscripts > 0 => 2,
            Space::Workgroup if self.has(Feature::PointerArithmetic) => 35,
            _ => 9,
        };
        place.view.kind() == Some(HandleKind::Pointer) || self.wants(Feature::Instruction, percent)
    }

    pub fn load_through_pointer(&mut self, place: &Place) -> Option<Expr> {
        let is_held = place.view.kind() == Some(HandleKind::Pointer);
        let steps = self.wants_pointer(place).then(|| chainable_steps(place))?;
        let steps = if is_held && !self.has(Feature::ManualChain) { 0 } else { steps };
        let is_loadable =
            |&at: &usize| self.can_return(place.type_after(at)) && self.can_point_at(&place.view, place.type_after(at));
        let steps =
            (place.view.least_steps()..=steps).rev().take(if is_held { usize::MAX } else { 1 }).find(is_loadable)?;
        let (target, result) = (self.operand_for(place, steps)?, self.result_name(place.type_after(steps)));
        Some(apply(self.operate(target, Op::Load, "load", Some(result), Vec::new(), Vec::new()), &place.steps[steps..]))
    }

    /// Gives `value` back if the store is not to go through a pointer.
    pub fn store_through_pointer(&mut self, place: &Place, value: Expr) -> Result<Expr, Expr> {
        match self.wants_pointer(place).then(|| self.operand_for(place, place.steps.len())).flatten() {
            Some(target) => {
                let target = Target { level: target.level.max(place.ty.facts().level), ..target };
                Ok(self.operate(
                    target,
                    Op::Store,
                    "store",
                    None,
                    vec![parameter(place.ty.name(), "value")],
                    vec![value],
                ))
            }
            None => Err(value),
        }
    }

    /// `OpCopyMemory`, between places with no layout.
    pub fn copy_memory(&mut self) -> Option<()> {
        let is_plain = |view: &View| !view.has_layout() && view.space != Space::Image;
        let to = self.find_in(Usage::Write, is_plain, |_| true)?;
        let from = self.hiding(to.view.object, |g| g.find_in(Usage::Read, is_plain, |ty| to.ty.holds(ty)))?;
        let (target, source) = (self.operand_for(&to, to.steps.len())?, self.operand_for(&from, from.steps.len())?);
        let mut signature = source.signature(Op::CopyMemory, "copy", build::ty("void"), Vec::new());
        let mut second = signature.parameters.remove(0);
        second.name = "source".into();
        if !signature.generics.is_empty() {
            second.ty = build::ty("Q");
        }
        let mut both = target.signature(Op::CopyMemory, "copy", build::ty("void"), vec![second]);
        both.generics.extend(signature.generics.iter().map(|_| "Q"));
        both.level = both.level.max(signature.level);
        let call = self.instruction_call(both, None, vec![target.expr, source.expr]);
        self.note_read(&from);
        self.frame.writes |= to.view.object;
        self.commit(to, call);
        Some(())
    }

    /// `vk::addrof` of `place`, for a template.
    pub(super) fn address_operand(&mut self, place: &Place) -> Target {
        Target { expr: build::call("vk::addrof", vec![self.lvalue(place)]), passing: Passing::Deduced, level: 0 }
    }

    /// A mistake, since a logical pointer has no bits.
    pub fn bits_of_pointer(&mut self, place: &Place) -> Expr {
        let (target, op) = (self.address_operand(place), self.dice.pick(&[Op::Bitcast, Op::ConvertPtrToU]));
        self.operate(target, op, "bits", Some(build::ty("uint")), Vec::new(), Vec::new())
    }

    /// A pointer of a type that can be spelled, and the place that it leads to.
    pub fn borrow_pointer(
        &mut self,
        within: impl Fn(&View) -> bool,
        accepts: impl Fn(&Ty) -> bool,
    ) -> Option<(Borrow, Place)> {
        let views = self.frame.views.iter().filter(|view| self.has_pointers_to(view) && within(view));
        let views: Vec<*const View> = views.map(std::rc::Rc::as_ptr).collect();
        let can_enter = self.has(Feature::ManualChain) && self.dice.chance(60);
        // Whatever lies inside must be reachable: by a chain, or by loading the whole.
        let suits = |ty: &Ty| accepts(ty) && (!ty.is_aggregate() || (can_enter && !has_odd_parts(ty)));
        let place = self.find_in(Usage::Address, |view| views.contains(&(view as *const View)), suits)?;
        let expr = self.pointer(&place, place.steps.len())?;
        let ty = self.pointer_type(place.view.space, &place.ty);
        let handle = Handle {
            kind: HandleKind::Pointer,
            ty,
            level: place.ty.facts().level,
            expr: expr.clone(),
            table: None,
            layout: None,
        };
        let view = View {
            root: Root::Handle(handle),
            ty: place.ty.clone(),
            window: None,
            through: Objects::NONE,
            ..View::clone(&place.view)
        };
        Some((Borrow { expr, view }, place))
    }
}

/// Parts that no pointer can name.
fn has_odd_parts(ty: &Ty) -> bool {
    [Contents::BOOL, Contents::BIT_FIELD, Contents::THIN, Contents::INT_MATRIX]
        .into_iter()
        .any(|part| ty.facts().has(part))
}
