//! Explicit layouts: where they are required, where they are forbidden, and Vulkan's rules for offsets and strides.

use rspirv::spirv::{Decoration, Op, StorageClass};
use rustc_hash::FxHashMap;

use super::{Budget, Checked};
use crate::BlockLayout;
use crate::module::{Holds, Id, Instruction, MatrixLayout, Module, Type};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Rules {
    Scalar,
    /// std430, with relaxed vectors.
    Base,
    /// std140, with relaxed vectors.
    Extended,
}

#[derive(Clone, Copy)]
struct Extent {
    size: u64,
    alignment: u64,
}

/// Vectors are measured against rows of this many bytes, so only an offset's place in a row matters.
const ROW: u64 = 16;

struct Layouts<'m> {
    module: &'m Module,
    budget: &'m Budget,
    /// The types found sound so far, by rules, matrix layout and place in a row.
    sound: FxHashMap<(Id, Rules, MatrixLayout, u64), Extent>,
}

pub(super) fn check(module: &Module, layout: BlockLayout, budget: &Budget) -> Checked {
    use StorageClass::*;
    let mut layouts = Layouts { module, budget, sound: FxHashMap::default() };
    for at in module.instructions() {
        let Some((class, pointee)) = module.pointer(at.ty) else { continue };
        if at.op != Op::Variable && class != PhysicalStorageBuffer {
            continue;
        }
        let ty = if matches!(class, Uniform | StorageBuffer) { module.innermost(pointee) } else { pointee };
        let rules = match class {
            Workgroup if module.is_decorated(ty, Decoration::Block) => Rules::Base,
            Uniform | StorageBuffer | PushConstant | PhysicalStorageBuffer if layout == BlockLayout::Scalar => {
                Rules::Scalar
            }
            Uniform if module.is_decorated(ty, Decoration::Block) => Rules::Extended,
            Uniform | StorageBuffer | PushConstant | PhysicalStorageBuffer => Rules::Base,
            _ => {
                let forbids = matches!(class, Workgroup | UniformConstant)
                    || (matches!(class, Function | Private) && module.minor >= 5);
                ensure!(
                    at,
                    LayoutForbidden,
                    !(forbids && module.holds(ty, Holds::Layout)),
                    "%{ty} has a layout in the {class:?} class"
                );
                continue;
            }
        };
        layouts.check(ty, rules, MatrixLayout::default(), 0)?;
    }
    Ok(())
}

impl Rules {
    fn vector_alignment(self, component: u64, count: u32) -> u64 {
        if self == Self::Scalar { component } else { component * u64::from(count.next_power_of_two()) }
    }

    fn aggregate_alignment(self, of_parts: u64) -> u64 {
        if self == Self::Extended { of_parts.max(ROW) } else { of_parts }
    }
}

impl Layouts<'_> {
    /// Checks a type that starts `start` bytes into its block.
    fn check(&mut self, ty: Id, rules: Rules, matrix: MatrixLayout, start: u64) -> Checked<Extent> {
        let (module, start) = (self.module, start % ROW);
        let scalar = u64::from(module.largest_scalar(ty)).max(1);
        let Some(at) = module.definition(ty) else { return Ok(Extent { size: 0, alignment: 1 }) };
        match module.ty(ty) {
            Type::Struct(_) | Type::Array { .. } | Type::RuntimeArray { .. } => {}
            Type::Vector { count, .. } => {
                return Ok(Extent {
                    size: scalar * u64::from(count),
                    alignment: rules.vector_alignment(scalar, count),
                });
            }
            Type::Matrix { .. } => return check_matrix(at, rules, matrix),
            _ => return Ok(Extent { size: scalar, alignment: scalar }),
        }
        if let Some(&extent) = self.sound.get(&(ty, rules, matrix, start)) {
            return Ok(extent);
        }
        self.budget.spend(16 * at.args.len())?;
        let extent = match at.op {
            Op::TypeStruct => self.check_struct(at, rules, start)?,
            _ => self.check_array(at, rules, matrix, start)?,
        };
        self.sound.insert((ty, rules, matrix, start), extent);
        Ok(extent)
    }

    fn check_array(&mut self, at: Instruction, rules: Rules, matrix: MatrixLayout, start: u64) -> Checked<Extent> {
        let Some(stride) = self.module.decoration(at.id, Decoration::ArrayStride).map(u64::from) else {
            refuse!(at, LayoutMissing, "the array has no ArrayStride")
        };
        let element = self.check(at.arg(0), rules, matrix, start)?;
        let alignment = rules.aggregate_alignment(element.alignment);
        ensure!(
            at,
            LayoutAlignment,
            stride.is_multiple_of(alignment),
            "the stride {stride} is not a multiple of {alignment}"
        );
        ensure!(
            at,
            LayoutOverlap,
            stride >= element.size.max(1),
            "the stride {stride} is below the element's {} bytes",
            element.size
        );
        let length = self.module.constant(at.arg(1)).filter(|_| at.op == Op::TypeArray);
        for index in (1..length.unwrap_or(1)).take_while(|index| !(index * stride).is_multiple_of(ROW)) {
            self.check(at.arg(0), rules, matrix, start + index * stride)?;
        }
        let size = length.map_or(0, |length| stride.saturating_mul(length - 1).saturating_add(element.size));
        // Like `spirv-val`, count in 32 bits.
        Ok(Extent { size: size & u64::from(u32::MAX), alignment })
    }

    fn check_struct(&mut self, at: Instruction, rules: Rules, start: u64) -> Checked<Extent> {
        let module = self.module;
        let mut members = Vec::with_capacity(at.args.len());
        for index in 0..at.args.len() {
            let Some(offset) = module.member_decoration(at.id, index, Decoration::Offset) else {
                refuse!(at, LayoutMissing, "member {index} has no Offset")
            };
            // `spirv-val` takes the largest offset for an unknown one.
            members.extend((offset != u32::MAX).then_some((u64::from(offset), index)));
        }
        members.sort_unstable();
        let (mut whole, mut free) = (Extent { size: 0, alignment: 1 }, 0);
        for (offset, index) in members {
            let (ty, matrix) = (at.args[index], member_matrix(at, index)?);
            let Extent { size, alignment } = self.check(ty, rules, matrix, start + offset)?;
            let op = module.op_of(ty);
            // A vector member needs only its component's alignment, and `spirv-val` asks no more of the struct either.
            let needed = if op == Op::TypeVector { module.largest_scalar(ty).max(1).into() } else { alignment };
            ensure!(
                at,
                LayoutAlignment,
                offset.is_multiple_of(needed),
                "member {index} at {offset} is not aligned to {needed}"
            );
            ensure!(at, LayoutOverlap, offset >= free, "member {index} at {offset} overlaps the one before");
            let in_row = (start + offset) % ROW;
            let straddles = op == Op::TypeVector && rules != Rules::Scalar && in_row != 0 && in_row + size > ROW;
            ensure!(
                at,
                LayoutStraddle,
                !straddles,
                "member {index}, a vector, straddles 16 bytes from byte {in_row} of a row"
            );
            whole = Extent { size: offset + size, alignment: rules.aggregate_alignment(whole.alignment.max(needed)) };
            free = match op {
                Op::TypeRuntimeArray => u64::MAX,
                Op::TypeStruct | Op::TypeArray if rules != Rules::Scalar => whole.size.next_multiple_of(alignment),
                _ => whole.size,
            };
        }
        Ok(whole)
    }
}

fn member_matrix(parent: Instruction, index: usize) -> Checked<MatrixLayout> {
    let (module, ty) = (parent.module, parent.args[index]);
    if module.op_of(module.innermost(ty)) != Op::TypeMatrix {
        return Ok(MatrixLayout::default());
    }
    let matrix = module.matrix_layout(parent.id, index, ty);
    let oriented = matrix.row_major || module.member_decoration(parent.id, index, Decoration::ColMajor).is_some();
    ensure!(parent, LayoutMissing, oriented, "member {index} is neither RowMajor nor ColMajor");
    ensure!(parent, LayoutMissing, matrix.stride != 0, "member {index} has no MatrixStride");
    Ok(matrix)
}

fn check_matrix(at: Instruction, rules: Rules, matrix: MatrixLayout) -> Checked<Extent> {
    let Some((column, columns)) = at.module.matrix(at.id) else { return Ok(Extent { size: 0, alignment: 1 }) };
    let (vectors, components) = if matrix.row_major { (column.count, columns) } else { (columns, column.count) };
    let (scalar, stride) = (u64::from(column.width / 8), u64::from(matrix.stride));
    let (vector, alignment) =
        (scalar * u64::from(components), rules.aggregate_alignment(rules.vector_alignment(scalar, components)));
    // A device address may point straight at a matrix, where no member states a stride.
    if stride != 0 {
        ensure!(
            at,
            LayoutAlignment,
            stride.is_multiple_of(alignment),
            "the matrix stride {stride} is not a multiple of {alignment}"
        );
        ensure!(at, LayoutOverlap, stride >= vector, "the matrix stride {stride} is below a vector's {vector} bytes");
    }
    Ok(Extent { size: stride * u64::from(vectors - 1) + if matrix.row_major { vector } else { stride }, alignment })
}
