//! Products and transposes. A SPIR-V matrix is the transpose of the HLSL one, so the operands of `mul` swap.

use hlslsmith_hlsl::program::BinaryOp;
use hlslsmith_hlsl::types::{Shape, Type};
use rspirv::spirv::Op;

use super::Lowerer;
use crate::ir::{Ty, Value};

/// A number, vector or matrix with its HLSL shape.
pub(super) type Shaped = (Value, Shape);

impl Lowerer<'_> {
    pub(super) fn dot(&mut self, left: Value, right: Value) -> Value {
        let (scalar, lanes) = self.lanes(left);
        if scalar.is_float() && lanes > 1 {
            let ty = self.module.types.lanes(scalar, 1);
            return self.op(Op::Dot, ty, &[left, right]);
        }
        let products = self.apply(BinaryOp::Multiply, left, right);
        let products = self.components(products);
        self.reduce(BinaryOp::Add, &products)
    }

    pub(super) fn reduce(&mut self, op: BinaryOp, scalars: &[Value]) -> Value {
        scalars[1..].iter().fold(scalars[0], |so_far, &next| self.apply(op, so_far, next))
    }

    pub(super) fn multiply(&mut self, left: Shaped, right: Shaped, result: Type) -> Value {
        let native = match (left.1, right.1, self.is_matrix(left.0), self.is_matrix(right.0)) {
            (.., true, true) => Some(Op::MatrixTimesMatrix),
            (Shape::Vector(_), _, _, true) => Some(Op::MatrixTimesVector),
            (_, Shape::Vector(_), true, _) => Some(Op::VectorTimesMatrix),
            _ => None,
        };
        if let Some(op) = native {
            let ty = self.plain(result);
            return self.op(op, ty, &[right.0, left.0]);
        }
        let depth = match left.1 {
            Shape::Matrix(_, columns) => columns.into(),
            vector => vector.components() as usize,
        };
        let (left, right) = (self.scalars(left.0, left.1), self.scalars(right.0, right.1));
        let width = right.len() / depth;
        let mut entries = Vec::new();
        for row in left.chunks(depth) {
            for column in 0..width {
                let pairs = row.iter().zip(right[column..].iter().step_by(width));
                let products: Vec<Value> = pairs.map(|(&a, &b)| self.apply(BinaryOp::Multiply, a, b)).collect();
                entries.push(self.reduce(BinaryOp::Add, &products));
            }
        }
        self.shaped(&entries, result.numeric().map_or(Shape::Scalar, |(_, shape)| shape))
    }

    pub(super) fn transpose(&mut self, (matrix, shape): Shaped, result: Type) -> Value {
        let Shape::Matrix(rows, columns) = shape else { return matrix };
        if self.is_matrix(matrix) {
            let ty = self.plain(result);
            return self.op(Op::Transpose, ty, &[matrix]);
        }
        let scalars = self.scalars(matrix, shape);
        let by_columns = (0..columns.into()).flat_map(|column| scalars[column..].iter().step_by(columns.into()));
        self.shaped(&by_columns.copied().collect::<Vec<_>>(), Shape::Matrix(columns, rows))
    }

    pub(super) fn is_matrix(&self, value: Value) -> bool {
        matches!(self.module.types[self.ty(value)], Ty::Matrix { .. })
    }
}
