//! Decodes GLSL.std.450. What does not work component by component is put together from what does.

use rspirv::spirv::GlslStd450Op as Glsl;

use super::arithmetic::Matrix;
use super::{Decoded, Decoder, unsupported};
use crate::execute::cell::{Lane, Widths};
use crate::execute::code::{Pure, Register, Source};
use crate::execute::float::{self, real};
use crate::execute::integer;
use crate::module::{Id, Instruction};

/// The size of the vectors that a geometric instruction works on, and the width of their components.
#[derive(Clone, Copy)]
struct Vectors {
    count: u32,
    width: u32,
}

impl Decoder<'_> {
    pub(super) fn extended_instruction(&mut self, instruction: Instruction) -> Decoded {
        let Some(op) = instruction.glsl() else {
            let set = self.module.definition(instruction.arg(0)).map(|set| set.string(0).0).unwrap_or_default();
            return unsupported(format!("instruction {} of {set:.64}", instruction.arg(1)));
        };
        let operands = instruction.args_from(2);
        if let Some(lane) = integer::extended_lane(op).or_else(|| float::extended_lane(op)) {
            return self.componentwise(instruction, operands, lane);
        }
        let (first, count) = match (op, float::packing(op), float::unpacking(op)) {
            (_, Some((field, lane)), _) => {
                let (vector, numeric) = self.numbers(instruction.arg(2))?;
                let widths = Widths::converting(numeric.width, field);
                let fields = self.lanes(lane, widths, numeric.count, &[Source::dense(vector)])?;
                self.repack(fields, numeric.count, Widths::converting(field, 32))?
            }
            (_, _, Some((field, lane))) => {
                let word = self.operand(instruction.arg(2), 1)?;
                let (fields, count) = self.repack(word, 1, Widths::converting(32, field))?;
                (self.lanes(lane, Widths::converting(field, 32), count, &[Source::dense(fields)])?, count)
            }
            (Glsl::PackDouble2x32 | Glsl::UnpackDouble2x32, ..) => return self.bitcast(instruction),
            (Glsl::ModfStruct, ..) => return self.two_results(instruction, operands, float::MODF),
            (Glsl::FrexpStruct, ..) => return self.two_results(instruction, operands, float::FREXP),
            (Glsl::Modf | Glsl::Frexp, ..) => {
                let lanes = if op == Glsl::Modf { float::MODF } else { float::FREXP };
                let (value, pointer) = ([instruction.arg(2)], instruction.arg(3));
                let pointee = self.pointee(pointer)?;
                let second = self.apply(lanes[1], &value, pointee)?;
                self.store(pointer, second, 0)?;
                self.apply(lanes[0], &value, instruction.ty)?
            }
            (Glsl::Determinant, ..) => {
                let matrix = self.matrix(instruction.arg(2))?;
                self.expect(matrix.rows == matrix.columns, "the matrix is not square")?;
                (self.determinant(matrix, &(0..matrix.rows).collect::<Vec<_>>())?, 1)
            }
            _ => self.geometric(op, instruction)?,
        };
        self.define_registers(instruction, first, count)
    }

    fn geometric(&mut self, op: Glsl, instruction: Instruction) -> Decoded<(Register, u32)> {
        use Glsl::{Cross, Distance, FaceForward, Length, Normalize, Reflect, Refract};
        if !matches!(op, Length | Distance | Normalize | Cross | FaceForward | Reflect | Refract) {
            return unsupported(format!("{op:?} of GLSL.std.450"));
        }
        let (a, numeric) = self.numbers(instruction.arg(2))?;
        let vectors = Vectors { count: numeric.count, width: numeric.width };
        let b = if matches!(op, Length | Normalize) { a } else { self.operand(instruction.arg(3), vectors.count)? };
        let (dense, scalar) = (Source::dense, Source::scalar);
        let result = match op {
            Length => return Ok((self.length(vectors, a)?, 1)),
            Distance => {
                let difference = self.each(vectors, float::SUBTRACT, &[dense(a), dense(b)])?;
                return Ok((self.length(vectors, difference)?, 1));
            }
            Normalize => {
                let length = self.length(vectors, a)?;
                self.each(vectors, float::DIVIDE, &[dense(a), scalar(length)])?
            }
            Cross => self.cross(vectors, a, b)?,
            FaceForward => {
                let reference = self.operand(instruction.arg(4), vectors.count)?;
                let facing = self.dot(vectors, reference, b)?;
                let lane: Lane = |c, w| real(c, w, |normal, facing, _| if facing < 0.0 { normal } else { -normal });
                self.each(vectors, lane, &[dense(a), scalar(facing)])?
            }
            Reflect => {
                let along = self.dot(vectors, a, b)?;
                let lane: Lane = |c, w| real(c, w, |incident, normal, along| incident - 2.0 * along * normal);
                self.each(vectors, lane, &[dense(a), dense(b), scalar(along)])?
            }
            _ => self.refract(vectors, a, b, instruction.arg(4))?,
        };
        Ok((result, vectors.count))
    }

    fn each(&mut self, vectors: Vectors, lane: Lane, operands: &[Source]) -> Decoded<Register> {
        self.lanes(lane, Widths::all(vectors.width), vectors.count, operands)
    }

    fn one(&mut self, width: u32, lane: Lane, a: Register, b: Register) -> Decoded<Register> {
        self.lanes(lane, Widths::all(width), 1, &[Source::scalar(a), Source::scalar(b)])
    }

    fn dot(&mut self, Vectors { count, width }: Vectors, a: Register, b: Register) -> Decoded<Register> {
        let to = self.allocate(1)?;
        self.emit_pure(Pure::Dot { to, a: Source::dense(a), b: Source::dense(b), count, width });
        Ok(to)
    }

    fn length(&mut self, vectors: Vectors, vector: Register) -> Decoded<Register> {
        let square = self.dot(vectors, vector, vector)?;
        self.one(vectors.width, float::SQUARE_ROOT, square, square)
    }

    fn cross(&mut self, vectors: Vectors, a: Register, b: Register) -> Decoded<Register> {
        self.expect(vectors.count == 3, "a cross product needs three components")?;
        let to = self.allocate(3)?;
        for axis in 0..3 {
            let (next, last) = ((axis + 1) % 3, (axis + 2) % 3);
            let plus = self.one(vectors.width, float::MULTIPLY, a + next, b + last)?;
            let minus = self.one(vectors.width, float::MULTIPLY, a + last, b + next)?;
            let sources = [Source::scalar(plus), Source::scalar(minus)];
            self.lanes_into(to + axis, float::SUBTRACT, Widths::all(vectors.width), 1, &sources);
        }
        Ok(to)
    }

    fn refract(&mut self, vectors: Vectors, incident: Register, normal: Register, ratio: Id) -> Decoded<Register> {
        let (dense, scalar, width) = (Source::dense, Source::scalar, vectors.width);
        let (ratio, numeric) = self.numbers(ratio)?;
        let ratio = self.lanes(float::CONVERT, Widths::converting(numeric.width, width), 1, &[scalar(ratio)])?;
        let along = self.dot(vectors, incident, normal)?;
        // NaN where the reflection is total, which makes the result zero.
        let bend: Lane = |c, w| real(c, w, |r, d, _| r * d + (1.0 - r * r * (1.0 - d * d)).sqrt());
        let bend = self.one(width, bend, ratio, along)?;
        let scaled = self.each(vectors, float::MULTIPLY, &[dense(incident), scalar(ratio)])?;
        let lane: Lane = |c, w| real(c, w, |i, n, bend| if bend.is_nan() { 0.0 } else { i - bend * n });
        self.each(vectors, lane, &[dense(scaled), dense(normal), scalar(bend)])
    }

    /// The determinant of these rows and as many of the last columns, expanded along its first column.
    fn determinant(&mut self, matrix: Matrix, rows: &[u32]) -> Decoded<Register> {
        let column = matrix.columns - rows.len() as u32;
        if let &[row] = rows {
            return Ok(matrix.at(row, column));
        }
        let mut sum = 0;
        for (position, &row) in rows.iter().enumerate() {
            let others: Vec<u32> = rows.iter().copied().filter(|&other| other != row).collect();
            let minor = self.determinant(matrix, &others)?;
            let term = self.one(matrix.width, float::MULTIPLY, matrix.at(row, column), minor)?;
            sum = self.one(matrix.width, if position % 2 == 0 { float::ADD } else { float::SUBTRACT }, sum, term)?;
        }
        Ok(sum)
    }
}
