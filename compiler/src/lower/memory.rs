//! Loads and stores. Values have plain types, so an access to laid-out memory converts: with `OpCopyLogical` where the
//! version has it and the forms match, and else part by part.

use hlslsmith_hlsl::layout::Memory;
use hlslsmith_hlsl::options::Vulkan;
use hlslsmith_hlsl::types::{Scalar, Shape, Type};
use rspirv::spirv::{MemoryAccess, Op};

use super::Lowerer;
use super::location::{Location, Root, Step};
use super::target::Target;
use crate::ir::{Access, Operand, Ty, TyId, Value};

impl Lowerer<'_> {
    pub(super) fn load(&mut self, location: &Location) -> Value {
        self.with_known_root(location, location.ty, &mut Self::load_known)
    }

    pub(super) fn store(&mut self, location: &Location, value: Value) {
        self.with_known_root(location, Type::Void, &mut |this, location| {
            this.store_known(location, value);
            value
        });
    }

    fn load_known(&mut self, location: &Location) -> Value {
        let plain = self.plain(location.ty);
        if self.has_failed() {
            return self.module.undefined(plain);
        }
        if self.is_empty(plain) {
            return self.module.null(plain);
        }
        if let (Root::Descriptor(_), Type::Resource(_)) = (location.path.root, location.ty) {
            return self.handle(location, location.ty);
        }
        match self.target(location) {
            Target::Memory(access) if self.moves_whole(&access, location.ty) => {
                let (ty, alignment) = (access.ty, self.alignment(location, &access));
                let value = self.compute(Op::Load, ty, [access.into()].into_iter().chain(alignment));
                self.change_form(value, plain)
            }
            Target::Bytes(bytes) if !bytes.is_composite => self.load_bytes(&bytes, location.ty),
            Target::Texel(texel) => self.load_texel(&texel),
            _ if self.needs_loop(plain) => {
                self.tabulate(plain, |this, index| this.load_known(&this.indexed(location.clone(), index)))
            }
            _ => {
                let parts: Vec<Value> = self.parts(location).iter().map(|part| self.load_known(part)).collect();
                if self.is_only_part(location.ty) { parts[0] } else { self.construct(plain, &parts) }
            }
        }
    }

    fn store_known(&mut self, location: &Location, value: Value) {
        let plain = self.plain(location.ty);
        if self.has_failed() || self.is_empty(plain) {
            return;
        }
        match self.target(location) {
            Target::Memory(access) if self.moves_whole(&access, location.ty) => {
                let (value, alignment) = (self.change_form(value, access.ty), self.alignment(location, &access));
                self.perform(Op::Store, None, [access.into(), value.into()].into_iter().chain(alignment));
            }
            Target::Bytes(bytes) if !bytes.is_composite => self.store_bytes(&bytes, location.ty, value),
            Target::Texel(texel) => self.store_texel(&texel, value),
            _ if self.needs_loop(plain) => {
                let copy = self.scratch(plain);
                self.write(copy.clone(), value);
                self.count_up(self.module.types.length(plain), |this, index| {
                    let element = this.element(copy, index);
                    let element = this.read(element);
                    this.store_known(&this.indexed(location.clone(), index), element);
                });
            }
            _ => {
                for (index, part) in (0..).zip(self.parts(location)) {
                    let value = if self.is_only_part(location.ty) { value } else { self.extract(value, index) };
                    self.store_known(&part, value);
                }
            }
        }
    }

    fn is_empty(&self, ty: TyId) -> bool {
        self.module.types.contents(ty).largest_scalar == 0
    }

    /// Whether one load or store, and [`Self::change_form`], move a value between `access` and its plain type.
    fn moves_whole(&mut self, access: &Access, ty: Type) -> bool {
        if access.variable().is_none() && !self.stands_alone(access.ty, ty) {
            return false;
        }
        let plain = self.plain(ty);
        let types = &self.module.types;
        let can_copy = !types.contents(plain).has_bool && self.program.options.vulkan >= Vulkan::V1_1Spirv1_4;
        let can_cast = matches!(types[plain], Ty::Scalar(_) | Ty::Vector(..));
        access.ty == plain || (!types.contents(access.ty).differs_in_shape && (can_copy || can_cast))
    }

    /// Whether a physical pointer may point to this form of `ty`. Validators check its target as if that lay at offset
    /// 0, where a struct that was packed for its place in another may straddle.
    fn stands_alone(&mut self, form: TyId, ty: Type) -> bool {
        !matches!(ty, Type::Array(..) | Type::Struct(_))
            || (!self.is_matrix_array(form) && self.laid_out_in(ty, Memory::Storage).ty == form)
    }

    fn change_form(&mut self, value: Value, to: TyId) -> Value {
        match self.module.types[to] {
            _ if self.ty(value) == to => value,
            Ty::Scalar(scalar) | Ty::Vector(scalar, _) => self.cast(value, scalar),
            _ => self.op(Op::CopyLogical, to, &[value]),
        }
    }

    /// The memory operands of an access. The alignment that a device pointer promises holds for its whole target only.
    fn alignment(&self, location: &Location, access: &Access) -> Vec<Operand> {
        let Root::Address(_, promised) = location.path.root else { return Vec::new() };
        let natural = self.module.types.contents(access.ty).largest_scalar.max(Scalar::U16.bytes());
        let bytes = if location.path.steps.is_empty() { promised.max(natural) } else { natural };
        vec![Operand::Literal(MemoryAccess::ALIGNED.bits()), Operand::Literal(bytes)]
    }

    /// Whether a value of this type is, in SPIR-V, the same as its one part.
    fn is_only_part(&self, ty: Type) -> bool {
        matches!(ty, Type::Numeric(_, Shape::Vector(1) | Shape::Matrix(1, _)))
    }

    fn parts(&mut self, whole: &Location) -> Vec<Location> {
        let count = match whole.ty {
            Type::Struct(id) => {
                let members = (0..).zip(&self.program.types[id].members);
                return members
                    .map(|(index, member)| whole.clone().step(Step::Member(index), &[], member.ty))
                    .collect();
            }
            Type::Array(_, length) => length,
            Type::Numeric(_, Shape::Vector(length) | Shape::Matrix(length, _)) => length.into(),
            _ => 0,
        };
        let parts = (0..count).map(|index| {
            let index = self.module.uint(index);
            self.indexed(whole.clone(), index)
        });
        parts.collect()
    }
}
