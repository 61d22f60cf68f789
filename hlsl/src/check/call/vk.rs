//! The functions in `vk::`: device addresses, execution modes, and our two extensions.

use super::Call;
use crate::check::declare::TemplateValue;
use crate::check::expr::Term;
use crate::check::{Checker, Result, attributes, error, unsupported};
use crate::diagnostic::{Code, Diagnostic};
use crate::features::Feature;
use crate::program::{Expr, ExprKind, Place, PlaceKind};
use crate::types::{Resource, Scalar, Space, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::check) enum VkFunction {
    AddrOf,
    TypeId,
    RawBufferLoad,
    RawBufferStore,
    StaticCast,
    ReinterpretCast,
    ExecutionMode,
}

impl VkFunction {
    pub const ALL: [(&'static str, VkFunction); 7] = [
        ("addrof", Self::AddrOf),
        ("type_id", Self::TypeId),
        ("RawBufferLoad", Self::RawBufferLoad),
        ("RawBufferStore", Self::RawBufferStore),
        ("static_pointer_cast", Self::StaticCast),
        ("reinterpret_pointer_cast", Self::ReinterpretCast),
        ("ext_execution_mode", Self::ExecutionMode),
    ];
}

impl Checker<'_> {
    pub(super) fn call_vk(&mut self, function: VkFunction, call: Call) -> Result<Term> {
        use TemplateValue::{Integer, Type as Of};
        let span = call.span;
        let value = match (function, &call.template_values[..]) {
            (VkFunction::AddrOf, []) => {
                self.uses(Feature::AddrOf);
                let [term] = call.exactly()?;
                self.address_of(term)?
            }
            (VkFunction::TypeId, &[Of(ty)]) => {
                self.uses(Feature::TypeId);
                let [] = call.exactly()?;
                return Ok(Term::TypeId(ty, span));
            }
            (VkFunction::RawBufferLoad | VkFunction::RawBufferStore, []) => self.raw_access(function, None, call)?,
            (VkFunction::RawBufferLoad | VkFunction::RawBufferStore, &[Of(ty)]) => {
                self.raw_access(function, Some(ty), call)?
            }
            (VkFunction::StaticCast | VkFunction::ReinterpretCast, &[Of(ty)]) => {
                self.pointer_cast(function, ty, None, call)?
            }
            (VkFunction::StaticCast | VkFunction::ReinterpretCast, &[Of(ty), Integer(alignment)]) => {
                self.pointer_cast(function, ty, Some(alignment), call)?
            }
            (VkFunction::ExecutionMode, []) if !call.arguments.is_empty() => {
                let words = call
                    .arguments
                    .into_iter()
                    .map(|term| Ok(self.constant_term(term)? as u32))
                    .collect::<Result<_>>()?;
                attributes::add_once(&mut self.requirements.execution_modes, words);
                Expr::uint(0, span).converted(Type::Void)
            }
            _ => return error(span, format!("these are not the arguments that `vk::{}` takes", call.name)),
        };
        Ok(Term::Value(value))
    }

    /// A pointer to the place that `term` names, in that place's own space (pointer rule 3).
    pub(super) fn address_of(&mut self, term: Term) -> Result<Expr> {
        let span = term.span();
        let refuse = |what: &str| Err(Diagnostic::new(Code::LogicalPointer, span, format!("{what} has no address")));
        let place = match term.ty() {
            Type::Resource(Resource::Image(_)) => {
                Place { space: Space::UniformConstant, ..Place::temporary(self.value(term)?) }
            }
            Type::Resource(Resource::Structured { .. } | Resource::ByteAddress { .. }) => {
                return unsupported(span, "the address of a whole buffer");
            }
            _ => self.place(term)?,
        };
        for step in place.steps() {
            match step.kind {
                PlaceKind::Swizzle(..) => return refuse("a swizzle"),
                PlaceKind::BitField(..) => return refuse("a bit-field"),
                PlaceKind::Temporary(_) if step.space != Space::UniformConstant => return refuse("a value"),
                PlaceKind::Texel { .. } if step.ty.numeric().is_some_and(|(_, shape)| shape.components() > 1) => {
                    return refuse("a texel of several components");
                }
                _ => {}
            }
        }
        Ok(self.pointer_expr(place))
    }

    pub(super) fn pointer_expr(&mut self, place: Place) -> Expr {
        Expr {
            ty: self.pointer_to(place.space, place.ty),
            span: place.span,
            kind: ExprKind::AddressOf(Box::new(place)),
        }
    }

    /// The place that a pointer points to.
    pub(super) fn deref(&mut self, pointer: Expr) -> Result<Place> {
        let span = pointer.span;
        let (space, target) = match pointer.ty {
            Type::Pointer(space, target) => (space, target),
            Type::DevicePointer(target, _) => (Space::Device, target),
            other => return error(span, format!("this must be a pointer, not {}", self.quote(other))),
        };
        self.require_layout_if_device(space, self.types[target], span)?;
        Ok(match pointer.kind {
            // A variable keeps its `AddressOf`, which is what makes it survive optimisation (pointer rule 4).
            ExprKind::AddressOf(place) if matches!(space, Space::UniformConstant | Space::Image | Space::Device) => {
                *place
            }
            _ => Place { kind: PlaceKind::Deref(Box::new(pointer)), ty: self.types[target], space, span },
        })
    }

    /// A device pointer's target may have been incomplete when the pointer's type was made.
    fn require_layout_if_device(&mut self, space: Space, target: Type, span: crate::source::Span) -> Result<()> {
        if space == Space::Device { self.require_layout(target, span) } else { Ok(()) }
    }

    fn raw_access(&mut self, function: VkFunction, ty: Option<Type>, mut call: Call) -> Result<Expr> {
        const DEFAULT_ALIGNMENT: i128 = 4;
        self.uses(Feature::RawBuffer);
        let (is_store, span) = (function == VkFunction::RawBufferStore, call.span);
        let alignment = match call.arguments.len() == 2 + usize::from(is_store) {
            true => call.arguments.pop().map(|term| self.constant_term(term)).transpose()?,
            false => None,
        };
        let stored = call.arguments.get(1).filter(|term| is_store && !matches!(term, Term::Literal(..))).map(Term::ty);
        let ty = ty.or(stored).unwrap_or(Type::UINT);
        // A smaller promise than the widest scalar would make an invalid module, and an address must keep that one.
        let alignment = alignment.unwrap_or(DEFAULT_ALIGNMENT);
        self.device_pointer(ty, Some(alignment), span)?;
        let pointer = self.device_pointer(ty, Some(alignment.max(self.extent(ty).widest_scalar.into())), span)?;
        self.note_copy(ty);
        if is_store {
            let [address, value] = self.converted_to(call, [Type::scalar(Scalar::U64), ty])?;
            let place = self.deref(address.converted(pointer))?;
            self.check_store(&place, span)?;
            return Ok(Expr::assign(place, value).converted(Type::Void));
        }
        let [address] = self.converted_to(call, [Type::scalar(Scalar::U64)])?;
        Ok(Expr::load(self.deref(address.converted(pointer))?))
    }

    fn pointer_cast(
        &mut self,
        function: VkFunction,
        target: Type,
        alignment: Option<i128>,
        call: Call,
    ) -> Result<Expr> {
        self.uses(Feature::PointerCast);
        let span = call.span;
        let [pointer] = call.exactly()?;
        let Type::DevicePointer(source, promised) = pointer.ty() else {
            return error(
                pointer.span(),
                format!("this must be a `vk::BufferPointer`, not {}", self.quote(pointer.ty())),
            );
        };
        let is_upward = match (self.types[source], target) {
            (Type::Struct(derived), Type::Struct(base)) => self.steps_to_base(derived, base).is_some(),
            (source, target) => source == target,
        };
        if function == VkFunction::StaticCast && !is_upward {
            return error(span, "`vk::static_pointer_cast` only goes from a struct to its base");
        }
        if alignment.is_some_and(|alignment| alignment > promised.into()) {
            return error(span, format!("a cast cannot raise the alignment, which is {promised}"));
        }
        let ty = self.buffer_pointer(target, alignment.filter(|&alignment| alignment != 0), span)?;
        Ok(self.value(pointer)?.converted(ty))
    }
}
