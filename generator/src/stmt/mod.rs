//! Statements. Each is emitted into the current block.

mod atomic;
mod carry;
mod control;
mod declare;
mod plain;
mod store;

use hlslsmith_hlsl::features::Feature::*;

pub use atomic::Atomic;

use crate::state::{Generator, Row, row};

const STATEMENTS: &[Row<(), ()>] = &[
    row(&[], 14, |g, ()| g.declare()),
    row(&[], 22, |g, ()| g.assign_number()),
    row(&[AggregateCopy], 14, |g, ()| g.assign_aggregate()),
    row(&[CompoundAssignment], 9, |g, ()| g.update()),
    row(&[], 3, |g, ()| g.assign_with_effect()),
    row(&[ShortCircuit], 2, |g, ()| g.assign_with_skipped_effect()),
    row(&[Function], 8, |g, ()| g.call_statement(false)),
    row(&[Method], 10, |g, ()| g.call_statement(true)),
    row(&[FunctionTemplate, OutParameter], 1, |g, ()| g.swap()),
    row(&[Branch], 7, |g, ()| g.branch()),
    row(&[Loop], 5, |g, ()| g.repeat()),
    row(&[Loop, DynamicIndex], 3, |g, ()| g.for_each_element()),
    row(&[Switch], 3, |g, ()| g.switch()),
    row(&[Jump, Branch], 7, |g, ()| g.jump()),
    row(&[Jump, Branch, Loop], 4, |g, ()| g.loop_with_return()),
    row(&[Jump, Switch, Loop], 3, |g, ()| g.switch_in_loop()),
    row(&[Atomic], 10, |g, ()| g.atomic()),
    row(&[Barrier], 1, |g, ()| g.fence()),
    row(&[Threads, Barrier], 14, |g, ()| g.next_phase()),
    row(&[Threads, Branch], 10, |g, ()| g.lead()),
    row(&[StaticLocal], 2, |g, ()| g.declare_static()),
    row(&[ResourceVariable], 3, |g, ()| g.carry_resource(false)),
    row(&[ResourceMember, ResourceVariable], 3, |g, ()| g.carry_resource(true)),
    row(&[PointerVariable], 5, |g, ()| g.carry_pointer()),
    row(&[PointerArithmetic], 6, |g, ()| g.compare_pointers()),
    row(&[BufferPointer], 6, |g, ()| g.carry_device_pointer()),
    row(&[RawBuffer], 1, |g, ()| g.carry_address()),
    row(&[LinkedStruct, Loop], 4, |g, ()| g.walk_list()),
    row(&[InexactIntrinsic], 14, |g, ()| g.inexact_intrinsic()),
    row(&[Division, Float], 2, |g, ()| g.float_division()),
    row(&[Instruction], 1, |g, ()| g.idle_instruction()),
    row(&[AddrOf, FunctionTemplate], 1, |g, ()| g.store_null()),
    row(&[PackedIntrinsic, Float64], 6, |g, ()| g.split_double()),
    row(&[Dimensions], 2, |g, ()| g.dimensions()),
    row(&[Instruction, AggregateCopy], 2, |g, ()| g.copy_memory()),
    row(&[TypeId], 1, |g, ()| g.decorate_type()),
    row(&[Discard], 4, |g, ()| g.discard()),
    row(&[VoidCast], 2, |g, ()| g.void_cast()),
    row(&[EmptyStruct], 2, |g, ()| g.use_empty_type()),
    row(&[Precise], 5, |g, ()| g.compute_precisely()),
    row(&[], 70, |g, ()| g.library_statement()),
    row(&[Printf], 5, |g, ()| g.print()),
    row(&[ResultAsPlace], 6, |g, ()| g.store_to_result()),
    row(&[MinPrecision], 8, |g, ()| g.compute_narrowly()),
    row(&[OtherInlineSpirv], 8, |g, ()| g.other_inline_spirv()),
];

/// Blocks inside a function go no deeper.
const DEEPEST_BLOCK: u32 = 3;

impl Generator {
    pub fn statements(&mut self, count: u32) {
        for _ in 0..count {
            self.node(|g| g.choose(STATEMENTS, &()));
        }
    }

    /// The statements of a nested block: fewer the deeper it is.
    pub fn body(&mut self) {
        let most = if self.frame.nesting + self.frame.depth > 2 { 1 } else { 3 };
        let count = self.dice.between(1, most);
        self.statements(count);
    }

    fn can_nest(&self) -> bool {
        self.frame.nesting + self.frame.depth < DEEPEST_BLOCK
    }

    /// Whether every thread runs the current statement, once.
    pub fn is_top_level(&self) -> bool {
        self.frame.depth == 0 && self.frame.nesting == 1
    }

    /// How deep an expression of a statement is.
    fn draw_depth(&mut self) -> u32 {
        self.dice.pick(&[0, 1, 1, 1, 1, 2, 2])
    }
}
