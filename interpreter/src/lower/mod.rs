//! Lowers the typed program to [`Code`], once for all threads.
//!
//! Every expression leaves its value in temporaries that nothing else writes until its statement ends.

mod call;
mod convert;
mod expr;
mod geometry;
mod inline;
mod intrinsic;
mod library;
mod place;
mod stmt;

use hlslsmith_hlsl::case::{Case, Home};
use hlslsmith_hlsl::layout::Layout;
use hlslsmith_hlsl::program::{Function, FunctionId, Global, Interface, Program};
use hlslsmith_hlsl::source::Span;
use hlslsmith_hlsl::types::{Space, Type, Types};

use crate::cell::{Cell, Mark};
use crate::code::{Address, Base, Code, Op, Reference, Slot, Variable};
use crate::map::Map;
use crate::{Limits, Stop, StopKind};

/// What the code may hold, in operations and other work.
const MAX_CODE: usize = 4 << 20;

/// What a caller must know of a function.
#[derive(Default)]
struct Frame {
    start: Slot,
    /// Holds the address of the object of a method.
    this: Slot,
    result: Slot,
    locals: Vec<Slot>,
    /// The end of the locals, where temporaries start.
    end: Slot,
    /// It may store to something other than its own locals.
    writes: bool,
    waits: bool,
}

/// Running totals of what has been lowered. Their change over an operand tells what the operand may do.
#[derive(Clone, Copy, Default)]
struct Effects {
    accesses: u32,
    writes: u32,
    waits: u32,
}

struct Lowerer<'a> {
    case: &'a Case,
    program: &'a Program,
    types: &'a Types,
    map: &'a Map,
    limits: Limits,
    observes: bool,
    /// The operators being lowered compute the value of a `precise` local.
    is_precise: bool,
    code: Code<'a>,
    /// For each struct, the cell at which each member starts, and then its size.
    offsets: Vec<Vec<u32>>,
    globals: Vec<Address>,
    frames: Vec<Frame>,
    function: &'a Function,
    frame: Frame,
    /// Methods whose object lies in device memory otherwise than its type would on its own. Each is lowered again,
    /// into the same frame.
    copies: Vec<(FunctionId, Layout)>,
    /// While one of those is lowered, its layout.
    this_layout: Option<Layout>,
    /// The next free slot.
    top: Slot,
    effects: Effects,
    /// Where each operand of the open groups of unsequenced operands starts, and the accesses before it.
    operands: Vec<(usize, u32)>,
    /// The places of the postfix increments since the last sequence point.
    pending: Vec<Reference>,
    exits: Vec<stmt::Exits>,
    /// The slots of the locals declared so far in the open blocks.
    declared: Vec<(Slot, Slot)>,
    /// What lowering has spent beside operations: the scalars of raw accesses, and of flattened values.
    other_work: usize,
    /// The first limit that was passed. Lowering then goes on without effect.
    failure: Option<Stop>,
}

pub fn lower<'a>(case: &'a Case, map: &'a Map, limits: Limits, observes: bool) -> Result<Code<'a>, Stop> {
    let program = &case.program;
    let mut lowerer = Lowerer {
        case,
        is_precise: false,
        program,
        types: &program.types,
        map,
        limits,
        observes,
        code: Code { ops: Vec::with_capacity(1024), spans: Vec::with_capacity(1024), ..Code::default() },
        offsets: program.types.structs.values().map(|declared| member_offsets(&program.types, declared)).collect(),
        globals: vec![Address::slot(0); program.globals.len()],
        frames: Vec::new(),
        function: &program.functions[program.entry.function],
        frame: Frame::default(),
        copies: Vec::new(),
        this_layout: None,
        top: 0,
        effects: Effects::default(),
        operands: Vec::new(),
        pending: Vec::new(),
        exits: Vec::new(),
        declared: Vec::new(),
        other_work: 0,
        failure: None,
    };
    lowerer.globals(case);
    for function in program.functions.values() {
        let frame = lowerer.function(function, lowerer.code.thread_cells);
        lowerer.frames.push(frame);
    }
    while let Some((id, layout)) = lowerer.copies.get(lowerer.code.entries.len() - program.functions.len()).cloned() {
        lowerer.this_layout = Some(layout);
        lowerer.function(&program.functions[id], lowerer.frames[id.index()].start);
    }
    lowerer.code.entry = lowerer.code.entries[program.entry.function.index()];
    lowerer.failure.map_or(Ok(lowerer.code), Err)
}

fn member_offsets(types: &Types, declared: &hlslsmith_hlsl::types::Struct) -> Vec<u32> {
    let mut offsets = vec![0];
    for member in &declared.members {
        offsets.push(offsets[offsets.len() - 1] + types.stored_scalars(member.ty));
    }
    offsets
}

impl<'a> Lowerer<'a> {
    fn size(&self, ty: Type) -> u32 {
        match ty {
            Type::Void => 0,
            Type::Numeric(_, shape) => shape.components(),
            Type::Array(element, length) => self.size(self.types[element]) * length,
            Type::Struct(id) => self.offsets[id.index()][self.types[id].members.len()],
            _ => 1,
        }
    }

    fn past_limit(&mut self, span: Span, detail: String) {
        self.failure.get_or_insert_with(|| Stop::new(StopKind::MemoryLimit, span, detail));
    }

    fn allocate(&mut self, cells: u32) -> Slot {
        let start = self.top;
        if u64::from(start) + u64::from(cells) > self.limits.scalars.into() {
            let detail = format!("the variables of a thread take more than {} scalars", self.limits.scalars);
            self.past_limit(self.function.span, detail);
            return 0;
        }
        self.top += cells;
        self.code.thread_cells = self.code.thread_cells.max(self.top);
        start
    }

    fn temporary(&mut self, ty: Type) -> Slot {
        self.allocate(self.size(ty))
    }

    /// Returns the operation's position.
    fn emit(&mut self, op: Op, span: Span) -> usize {
        if self.code.ops.len() + self.other_work > MAX_CODE {
            self.past_limit(span, format!("the program takes more than {MAX_CODE} operations"));
        }
        self.code.ops.push(op);
        self.code.spans.push(span);
        self.code.ops.len() - 1
    }

    fn constant(&mut self, bits: u64, span: Span) -> Slot {
        let dst = self.allocate(1);
        self.emit(Op::Constant { dst, bits }, span);
        dst
    }

    /// Stops any thread that gets here. The result stands in for a value of type `ty`.
    fn unsupported(&mut self, ty: Type, span: Span, detail: impl std::fmt::Display) -> Slot {
        self.emit(Op::Trap(Stop::new(StopKind::Unsupported, span, detail)), span);
        self.temporary(ty)
    }

    fn globals(&mut self, case: &Case) {
        let mut rest: Vec<_> = self.program.globals.iter().collect();
        for (object, block) in case.objects.iter().zip(&self.map.blocks) {
            if let Home::Global(id) = object.home {
                self.globals[id.index()] = Address { base: Base::Objects, offset: block.start };
            }
        }
        rest.retain(|(id, _)| !matches!(self.globals[id.index()].base, Base::Objects));
        rest.sort_by_key(|(_, global)| !is_read_only(global));
        for (id, global) in rest {
            self.globals[id.index()] =
                if global.space == Space::Workgroup { self.group_variable(global) } else { self.thread_global(global) };
        }
    }

    fn group_variable(&mut self, global: &'a Global) -> Address {
        let start = self.code.group_cells;
        self.code.group_cells = start.saturating_add(self.size(global.ty));
        self.code.group_variables.push(Variable { start, name: &global.name, ty: global.ty });
        Address { base: Base::Group, offset: start }
    }

    fn thread_global(&mut self, global: &'a Global) -> Address {
        let start = self.temporary(global.ty);
        if self.failure.is_some() {
            return Address::slot(start);
        }
        let has_zero = global.space == Space::Private;
        self.code.statics.resize(self.top as usize, if has_zero { Cell::marked(0, Mark::ZEROED) } else { Cell::UNSET });
        if self.types.contains(global.ty, &|ty| matches!(ty, Type::Resource(_) | Type::Pointer(..) | Type::Spirv(_))) {
            for leaf in self.leaves(global.ty, start).into_iter().filter(|leaf| leaf.scalar.is_none()) {
                self.code.statics[leaf.start as usize..][..leaf.count as usize].fill(Cell::UNSET);
            }
        }
        if let (Some(Interface::BuiltIn(builtin)), Space::Input) = (global.interface, global.space) {
            self.code.builtins.push((start, builtin, self.top - start));
        }
        if is_read_only(global) {
            self.code.constants = self.top;
        }
        self.code.thread_variables.push(Variable { start, name: &global.name, ty: global.ty });
        Address::slot(start)
    }

    fn function(&mut self, function: &'a Function, start: Slot) -> Frame {
        self.function = function;
        self.top = start;
        let (this, result) = (self.allocate(1), self.temporary(function.result));
        let mut locals = Vec::with_capacity(function.locals.len());
        for local in function.locals.values() {
            let start = self.temporary(local.ty);
            locals.push(start);
            self.code.thread_variables.push(Variable { start, name: &local.name, ty: local.ty });
        }
        self.code.entries.push(self.code.ops.len() as u32);
        self.frame = Frame { start, this, result, locals, end: self.top, writes: false, waits: false };
        let waits = self.effects.waits;
        self.statements(&function.body);
        self.declared.clear();
        let last = match function.result {
            Type::Void => Op::Return,
            _ => {
                let detail = format!("`{}` ends without returning a value", function.name);
                Op::Trap(Stop::new(crate::Undefined::MissingReturn, function.span, detail))
            }
        };
        self.emit(last, function.span);
        self.frame.waits = self.effects.waits != waits;
        std::mem::take(&mut self.frame)
    }
}

fn is_read_only(global: &Global) -> bool {
    global.is_const || global.space == Space::Input
}
