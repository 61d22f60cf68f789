//! The global memory of a case: what is declared in each space, how it is bound, and what it holds at the start.

mod binding;
mod buffer;
mod constants;
mod device;
mod input;
mod sharing;

use std::rc::Rc;

use hlslsmith_hlsl::features::Feature::{self, *};
use hlslsmith_hlsl::syntax::ast::{Expr, Modifier, Variable};
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::types::{Scalar, Shape, Space};

pub use device::device_pointer;
pub use input::{lies_as_alone, starts_with_same_layout};

use crate::inline::storage_class;
use crate::module::{in_namespace, qualified};
use crate::place::{Constness, Objects, Root, View};
use crate::state::{Generator, Row, row};
use crate::types::{Num, Ty};

const OBJECTS: &[Row<(), ()>] = &[
    row(&[], 8, |g, ()| g.structured_buffer(true)),
    row(&[StructuredBuffer], 5, |g, ()| g.structured_buffer(false)),
    row(&[ByteAddress], 5, |g, ()| g.byte_buffer()),
    row(&[TypedBuffer], 3, |g, ()| g.typed_buffer()),
    row(&[Texture], 4, |g, ()| g.texture()),
    row(&[Texture, ImageAtomic], 4, |g, ()| g.texture()),
    row(&[Static], 7, |g, ()| g.static_variable()),
    row(&[StaticConst], 3, |g, ()| g.static_constant()),
    row(&[StaticMember, StaticConst], 3, |g, ()| g.static_member()),
    row(&[GroupShared], 9, |g, ()| g.group_variable(|_| true)),
    row(&[GroupShared, PointerArithmetic], 9, |g, ()| g.group_variable(Ty::is_array)),
    row(&[CBuffer], 5, |g, ()| g.constant_block()),
    row(&[ConstantBuffer], 4, |g, ()| g.constant_buffer()),
    row(&[LooseUniform, ImplicitBinding], 2, |g, ()| g.loose_uniforms()),
    row(&[PushConstant], 3, |g, ()| g.push_constants()),
    row(&[BufferPointer], 6, |g, ()| g.device_pointers()),
    row(&[BufferPointer, Struct, ImplicitZero], 2, |g, ()| g.static_with_pointer()),
    row(&[RawBuffer], 4, |g, ()| g.raw_addresses()),
    row(&[LinkedStruct], 4, |g, ()| g.linked_list()),
    row(&[SpecConstant], 8, |g, ()| g.specialization_constant()),
];

const READ_ONLY_OBJECTS: &[Row<(), ()>] = &[
    row(&[StructuredBuffer], 2, |g, ()| g.structured_buffer(false)),
    row(&[CBuffer], 1, |g, ()| g.constant_block()),
    row(&[ConstantBuffer], 1, |g, ()| g.constant_buffer()),
];

#[derive(Default)]
pub struct Memory {
    objects: u32,
    bindings: Vec<(u32, u32)>,
    has_push_constants: bool,
    has_shader_record: bool,
    has_loose_uniforms: bool,
    /// What several threads can reach, and may take turns at.
    shared: Vec<sharing::Shared>,
    /// The objects of `shared`.
    pub phased: Objects,
    /// Counts the times that the rights to those have changed.
    pub epoch: u32,
    /// The thread that may use the objects in `Mode::Led`.
    leader: u32,
    /// `groupshared` variables that the entry point has yet to initialise.
    unset: Vec<(View, Option<u32>)>,
    /// The device memory for which some variable holds a pointer; and that for which a local does. Such a local is
    /// `restrict` for the rest of its function, so no other variable may point there.
    pub pointed_to: Objects,
    pub held: Objects,
    /// Until it has been walked.
    list: Option<device::List>,
}

impl Generator {
    pub fn draw_memory(&mut self) {
        self.node(Generator::source_buffer);
        for unit in 0..self.amount(3, 6) {
            self.unit = unit;
            self.node(|g| g.choose(OBJECTS, &()));
        }
    }

    pub fn add_read_only_memory(&mut self) {
        self.choose(READ_ONLY_OBJECTS, &());
    }

    /// A global variable that has yet to be declared or brought into scope.
    pub fn global(&mut self, name: &str, ty: Ty, space: Space) -> View {
        self.memory.objects += 1;
        View::variable(name, ty, space, Objects::global(self.memory.objects - 1))
    }

    fn static_variable(&mut self) -> Option<()> {
        let ty = self.draw_type(60, |_, _| true)?;
        let initializer = match self.wants(Feature::ImplicitZero, 30) {
            true => None,
            false => Some(self.constant_initializer(&ty)?),
        };
        let view = self.declare_static_global(ty, "st", initializer, vec![Modifier::Static]);
        self.bring_into_scope(view);
        Some(())
    }

    fn static_constant(&mut self) -> Option<()> {
        let ty = self.draw_type(50, |_, _| true)?;
        let initializer = self.constant_initializer(&ty)?;
        let view = self.declare_static_global(ty, "fixed", Some(initializer), vec![Modifier::Static, Modifier::Const]);
        self.bring_into_scope(View { weight: 2, ..view.read_only(Constness::ReadOnly) });
        Some(())
    }

    fn declare_static_global(
        &mut self,
        ty: Ty,
        prefix: &'static str,
        initializer: Option<Expr>,
        modifiers: Vec<Modifier>,
    ) -> View {
        let (name, is_in_namespace) = (self.fresh(prefix), self.wants(Feature::Namespace, 25));
        let attributes = Vec::from_iter(self.wants(Feature::Decorate, 20).then(|| storage_class(Space::Private)));
        let item = Variable { attributes, modifiers, ..self.variable(&ty, &name, initializer) }.into();
        self.module.globals.push(if is_in_namespace { in_namespace(item) } else { item });
        View {
            root: Root::Variable(build::name(qualified(&name, is_in_namespace))),
            ..self.global(&name, ty, Space::Private)
        }
    }

    /// `static const uint limit = 3u;` inside a struct. Only an integer can be given its value there.
    fn static_member(&mut self) -> Option<()> {
        let record = self.dice.pick_from(self.palette.records.iter().filter(|record| record.is_open)).map(Rc::clone)?;
        let is_defined_outside = !record.is_template && self.wants(Feature::StaticDefinition, 70);
        let (ty, value) = if is_defined_outside {
            let ty = self.draw_leaf();
            (ty.clone(), self.constant_initializer(&ty)?)
        } else {
            let scalar = self.draw_scalar(Shape::Scalar, Scalar::is_integer)?;
            let value = self.draw_literal(Num::full(scalar, Shape::Scalar));
            (value.num.into(), value.expr)
        };
        let (name, is_const) = (self.fresh("limit"), !is_defined_outside || !self.wants(Feature::Static, 40));
        let modifiers = [Modifier::Static].into_iter().chain(is_const.then_some(Modifier::Const)).collect();
        let variable = Variable { modifiers, is_defined_outside, ..build::variable(ty.name(), &name, Some(value)) };
        self.module.records[record.number].0.members.get_or_insert_default().push(variable.into());
        let mut path = record.name.clone();
        path.segments.extend(qualified(&name, false).segments);
        let view =
            View { root: Root::Variable(build::name(path)), weight: 2, ..self.global(&name, ty, Space::Private) };
        self.bring_into_scope(if is_const { view.read_only(Constness::Const) } else { view });
        Some(())
    }

    /// With several threads it is an array with a part for each, or one thread initialises it.
    fn group_variable(&mut self, test: fn(&Ty) -> bool) -> Option<()> {
        let (mut ty, threads) = (self.draw_type(60, |g, ty| g.can_be_external(ty) && test(ty))?, self.grid.threads());
        let can_divide = self.has_all(&[Array, DynamicIndex]) && (!ty.is_array() || self.has(NestedArray));
        let can_lead = self.has_all(&[Branch, Barrier]);
        let per_thread =
            (threads > 1 && can_divide && (!can_lead || self.dice.chance(65))).then(|| self.dice.between(1, 2));
        match per_thread {
            Some(count) => ty = Ty::array(ty, count * threads),
            None if threads > 1 && !can_lead => return None,
            None => {}
        }
        let name = self.fresh("gs");
        let variable = Variable { modifiers: vec![Modifier::GroupShared], ..self.variable(&ty, &name, None) };
        self.module.globals.push(variable.into());
        let view = self.global(&name, ty, Space::Workgroup);
        self.memory.unset.push((View { weight: 5, ..view }, per_thread));
        Some(())
    }
}
