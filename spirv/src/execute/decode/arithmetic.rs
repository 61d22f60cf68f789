//! Decodes the core instructions that compute: component by component, over matrices, and across a vector.

use rspirv::spirv::{Op, StorageClass};

use super::{Decoded, Decoder, unsupported};
use crate::execute::cell::{Lane, Widths};
use crate::execute::code::{Pure, Register, Source};
use crate::execute::{float, integer};
use crate::module::{Id, Instruction, Numeric, Type};

/// A matrix operand, stored column by column. A vector is one column.
#[derive(Clone, Copy)]
pub(super) struct Matrix {
    pub first: Register,
    pub rows: u32,
    pub columns: u32,
    pub width: u32,
}

impl Matrix {
    pub fn at(self, row: u32, column: u32) -> Register {
        self.first + column * self.rows + row
    }

    /// A vector as one row.
    fn lying(self) -> Self {
        Self { rows: 1, columns: self.rows * self.columns, ..self }
    }
}

impl Decoder<'_> {
    pub(super) fn arithmetic_instruction(&mut self, instruction: Instruction) -> Decoded {
        let op = instruction.op;
        if let Some(lane) = integer::lane(op).or_else(|| float::lane(op)) {
            return self.componentwise(instruction, instruction.args, lane);
        }
        if let Some(lanes) = integer::pair(op) {
            return self.two_results(instruction, instruction.args, lanes);
        }
        match op {
            Op::Bitcast | Op::ConvertPtrToU | Op::ConvertUToPtr => self.bitcast(instruction),
            Op::Any | Op::All => {
                let (vector, numeric) = self.numbers(instruction.arg(0))?;
                let lane = if op == Op::Any { integer::OR } else { integer::AND };
                let result = self.fold(lane, 1, vector, numeric.count)?;
                self.define_registers(instruction, result, 1)
            }
            Op::MatrixTimesScalar => {
                let (matrix, scalar) = (self.matrix(instruction.arg(0))?, self.operand(instruction.arg(1), 1)?);
                let (sources, count) =
                    ([Source::dense(matrix.first), Source::scalar(scalar)], matrix.rows * matrix.columns);
                let to = self.lanes(float::MULTIPLY, Widths::all(matrix.width), count, &sources)?;
                self.define_registers(instruction, to, count)
            }
            Op::Dot | Op::VectorTimesMatrix | Op::MatrixTimesVector | Op::MatrixTimesMatrix | Op::OuterProduct => {
                self.product(instruction)
            }
            Op::Transpose => {
                let matrix = self.matrix(instruction.arg(0))?;
                let count = matrix.rows * matrix.columns;
                let to = self.allocate(count.into())?;
                (0..count).for_each(|i| self.copy(to + i, matrix.at(i / matrix.columns, i % matrix.columns), 1));
                self.define_registers(instruction, to, count)
            }
            Op::SDot | Op::UDot | Op::SUDot | Op::SDotAccSat | Op::UDotAccSat | Op::SUDotAccSat => {
                self.integer_dot(instruction)
            }
            _ => unsupported(format!("Op{op:?}")),
        }
    }

    /// The operands as sources of `count` components, with the widths of the first two.
    #[inline]
    fn sources(&mut self, operands: &[Id], result: Numeric) -> Decoded<([Source; 4], Widths)> {
        self.expect(!operands.is_empty() && operands.len() <= 4, "the number of operands is wrong")?;
        let (mut sources, mut widths) = ([Source::default(); 4], [0; 4]);
        for (index, &id) in operands.iter().enumerate() {
            let (first, numeric) = self.numbers(id)?;
            self.expect(numeric.count == 1 || numeric.count == result.count, "an operand has the wrong size")?;
            sources[index] = Source { first, step: (numeric.count != 1).into() };
            widths[index] = numeric.width;
        }
        Ok((sources, Widths { a: widths[0], b: widths[1], result: result.width }))
    }

    /// Applies an operation to the operands, into fresh registers of type `ty`.
    pub(super) fn apply(&mut self, lane: Lane, operands: &[Id], ty: Id) -> Decoded<(Register, u32)> {
        let result = self.numeric(ty)?;
        let (sources, widths) = self.sources(operands, result)?;
        Ok((self.lanes(lane, widths, result.count, &sources)?, result.count))
    }

    pub(super) fn componentwise(&mut self, instruction: Instruction, operands: &[Id], lane: Lane) -> Decoded {
        let (first, count) = self.apply(lane, operands, instruction.ty)?;
        self.define_registers(instruction, first, count)
    }

    /// An instruction whose result is a struct of two members.
    pub(super) fn two_results(&mut self, instruction: Instruction, operands: &[Id], lanes: [Lane; 2]) -> Decoded {
        let Type::Struct(&[first_type, second_type]) = self.module.ty(instruction.ty) else {
            return self.malformed("the result is not a pair");
        };
        // Registers are handed out in order, so the members lie side by side.
        let (first, first_count) = self.apply(lanes[0], operands, first_type)?;
        let (_, second_count) = self.apply(lanes[1], operands, second_type)?;
        self.define_registers(instruction, first, first_count + second_count)
    }

    /// Combines `count` registers from the left.
    fn fold(&mut self, lane: Lane, width: u32, first: Register, count: u32) -> Decoded<Register> {
        (first + 1..first + count).try_fold(first, |so_far, next| {
            self.lanes(lane, Widths::all(width), 1, &[Source::scalar(so_far), Source::scalar(next)])
        })
    }

    pub(super) fn repack(&mut self, from: Register, count: u32, widths: Widths) -> Decoded<(Register, u32)> {
        let bits = count * widths.a;
        self.expect(bits.is_multiple_of(widths.result), "the bits do not fill the result")?;
        let count = bits / widths.result;
        let to = self.allocate(count.into())?;
        self.emit_pure(Pure::Repack { to, from, count, widths });
        Ok((to, count))
    }

    pub(super) fn bitcast(&mut self, instruction: Instruction) -> Decoded {
        let operand = instruction.args.last().copied().unwrap_or(0);
        let logical =
            |ty| self.module.pointer(ty).is_some_and(|(class, _)| class != StorageClass::PhysicalStorageBuffer);
        if logical(instruction.ty) || logical(self.module.type_of(operand)) {
            return unsupported("casts of logical pointers");
        }
        let ((from, source), result) = (self.numbers(operand)?, self.numeric(instruction.ty)?);
        if source.width == result.width {
            return self.define_registers(instruction, from, source.count);
        }
        if matches!(instruction.op, Op::ConvertPtrToU | Op::ConvertUToPtr) {
            return self.componentwise(instruction, &[operand], integer::ZERO_EXTEND);
        }
        let (to, count) = self.repack(from, source.count, Widths::converting(source.width, result.width))?;
        self.define_registers(instruction, to, count)
    }

    pub(super) fn matrix(&mut self, id: Id) -> Decoded<Matrix> {
        self.meaning(id)?;
        let ty = self.module.type_of(id);
        self.cells(ty)?;
        let (column, columns) = match self.module.ty(ty) {
            Type::Matrix { column, count } => (self.numeric(column)?, count),
            _ => (self.numeric(ty)?, 1),
        };
        Ok(Matrix {
            first: self.operand(id, column.count * columns)?,
            rows: column.count,
            columns,
            width: column.width,
        })
    }

    fn product(&mut self, instruction: Instruction) -> Decoded {
        let (a, b) = (self.matrix(instruction.arg(0))?, self.matrix(instruction.arg(1))?);
        let (a, b) = match instruction.op {
            Op::Dot | Op::VectorTimesMatrix => (a.lying(), b),
            Op::OuterProduct => (a, b.lying()),
            _ => (a, b),
        };
        self.expect(a.columns == b.rows, "the operands do not fit each other")?;
        let count = a.rows * b.columns;
        let first = self.allocate(count.into())?;
        for i in 0..count {
            let (row, column) =
                (Source { first: a.at(i % a.rows, 0), step: a.rows }, Source::dense(b.at(0, i / a.rows)));
            self.emit_pure(Pure::Dot { to: first + i, a: row, b: column, count: a.columns, width: a.width });
        }
        self.define_registers(instruction, first, count)
    }

    fn integer_dot(&mut self, instruction: Instruction) -> Decoded {
        let (signed, zero) = (integer::SIGN_EXTEND, integer::ZERO_EXTEND);
        let (extend_a, extend_b, accumulate) = match instruction.op {
            Op::SDot | Op::SDotAccSat => (signed, signed, integer::SIGNED_SATURATING_ADD),
            Op::SUDot | Op::SUDotAccSat => (signed, zero, integer::SIGNED_SATURATING_ADD),
            _ => (zero, zero, integer::UNSIGNED_SATURATING_ADD),
        };
        let width = self.numeric(instruction.ty)?.width;
        let (a, count) = self.widened(instruction.arg(0), extend_a, width)?;
        let (b, b_count) = self.widened(instruction.arg(1), extend_b, width)?;
        self.expect(count == b_count, "the operands do not fit each other")?;
        let products =
            self.lanes(integer::MULTIPLY, Widths::all(width), count, &[Source::dense(a), Source::dense(b)])?;
        let mut sum = self.fold(integer::ADD, width, products, count)?;
        if matches!(instruction.op, Op::SDotAccSat | Op::SUDotAccSat | Op::UDotAccSat) {
            let sources = [Source::scalar(sum), Source::scalar(self.operand(instruction.arg(2), 1)?)];
            sum = self.lanes(accumulate, Widths::all(width), 1, &sources)?;
        }
        self.define_registers(instruction, sum, 1)
    }

    /// The components of a dot product's operand, at the result's width. A scalar packs four bytes.
    fn widened(&mut self, id: Id, extend: Lane, width: u32) -> Decoded<(Register, u32)> {
        let (first, numeric) = self.numbers(id)?;
        let ((first, count), from) = match numeric.count {
            1 => (self.repack(first, 1, Widths::converting(numeric.width, 8))?, 8),
            count => ((first, count), numeric.width),
        };
        Ok((self.lanes(extend, Widths::converting(from, width), count, &[Source::dense(first)])?, count))
    }
}
