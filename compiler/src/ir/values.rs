//! Values: the results of instructions, parameters, and interned constants.

use hlslsmith_hlsl::types::Scalar;
use hlslsmith_hlsl::{Arena, Handle};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Module, Ty, TyId};
use crate::usual;

pub type Value = Handle<Definition>;

pub struct Definition {
    ty: TyId,
    constant: Option<Constant>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Constant {
    /// Zero-extended bits.
    Scalar(u64),
    Composite(Vec<Value>),
    /// Never of a scalar type, so that equal scalars are one value.
    Null,
    Undefined,
}

pub struct Values {
    all: Arena<Definition>,
    constants: FxHashMap<(TyId, Constant), Value>,
}

impl Default for Values {
    fn default() -> Values {
        Values {
            all: Arena::with_capacity(usual::VALUES),
            constants: FxHashMap::with_capacity_and_hasher(usual::CONSTANTS, FxBuildHasher),
        }
    }
}

impl Values {
    pub fn fresh(&mut self, ty: TyId) -> Value {
        self.all.push(Definition { ty, constant: None })
    }

    pub fn intern(&mut self, ty: TyId, constant: Constant) -> Value {
        let entry = self.constants.entry((ty, constant));
        *entry.or_insert_with_key(|(_, constant)| self.all.push(Definition { ty, constant: Some(constant.clone()) }))
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    pub fn ty(&self, value: Value) -> TyId {
        self.all[value].ty
    }

    pub fn constant(&self, value: Value) -> Option<&Constant> {
        self.all[value].constant.as_ref()
    }

    /// The bits of a scalar constant.
    pub fn bits(&self, value: Value) -> Option<u64> {
        match self.constant(value) {
            Some(&Constant::Scalar(bits)) => Some(bits),
            _ => None,
        }
    }

    /// The constant that `parts` make up, if each is one.
    pub fn composite(&mut self, ty: TyId, parts: &[Value]) -> Option<Value> {
        let is_constant = |&part: &Value| self.constant(part).is_some_and(|known| *known != Constant::Undefined);
        parts.iter().all(is_constant).then(|| self.intern(ty, Constant::Composite(parts.to_vec())))
    }
}

impl Module {
    /// The constant with these bits, cut to the scalar's width.
    pub fn scalar(&mut self, scalar: Scalar, bits: u64) -> Value {
        let ty = self.types.intern(Ty::Scalar(scalar));
        self.values.intern(ty, Constant::Scalar(bits & (u64::MAX >> (64 - scalar.bits()))))
    }

    pub fn uint(&mut self, value: u32) -> Value {
        self.scalar(Scalar::U32, value.into())
    }

    pub fn null(&mut self, ty: TyId) -> Value {
        let is_scalar = matches!(self.types[ty], Ty::Scalar(_));
        self.values.intern(ty, if is_scalar { Constant::Scalar(0) } else { Constant::Null })
    }

    pub fn undefined(&mut self, ty: TyId) -> Value {
        self.values.intern(ty, Constant::Undefined)
    }

    /// One part of a constant composite.
    pub fn constant_part(&mut self, whole: Value, index: u32) -> Option<Value> {
        match self.values.constant(whole)? {
            Constant::Composite(parts) => parts.get(index as usize).copied(),
            Constant::Null => {
                let ty = self.types.part(self.values.ty(whole), index);
                Some(self.null(ty))
            }
            _ => None,
        }
    }
}
