//! Values of any type: structs, arrays and enums; flattening casts and initialiser lists.

use hlslsmith_hlsl::features::Feature::{self, *};
use hlslsmith_hlsl::syntax::ast::{Expr, ExprKind};
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::types::{Scalar, Shape};

use super::{Value, Want, bare};
use crate::place::{HandleKind, Place, Usage, View};
use crate::range::Range;
use crate::state::{Generator, Row, row};
use crate::types::{Contents, Enumeration, Num, Ty};

const AGGREGATES: &[Row<Ty, Expr>] = &[
    row(&[AggregateCopy], 20, Generator::copied),
    row(&[AggregateCopy, SplatCast], 2, Generator::splat_cast),
    row(&[AggregateCopy, FlatCast], 6, Generator::flat_cast),
    row(&[AggregateCopy, Inheritance], 8, Generator::base_of_derived),
    row(&[AggregateCopy, AggregateConditional], 3, Generator::either),
    row(&[AggregateCopy, Function], 3, |g, ty| g.call_for(ty, false)),
    row(&[AggregateCopy, Method], 3, |g, ty| g.call_for(ty, true)),
    row(&[AggregateCopy, FunctionTemplate], 2, Generator::through_template),
];

/// A `ConstantBuffer<T>` turns into its `T` only where a `T` is expected.
fn is_plain(view: &View) -> bool {
    view.kind() != Some(HandleKind::ConstantBuffer)
}

/// Whether converting the leading scalars of a `from` gives a `to`, with every value kept.
fn flattens_to(from: &Ty, to: &Ty, may_drop: bool) -> bool {
    let (from, to) = (from.facts(), to.facts());
    (from.scalars == to.scalars || (may_drop && from.scalars > to.scalars))
        && to.meet.contains(from.hull)
        && !to.has(Contents::ENUM)
        && !from.has(Contents::ENUM)
}

impl Generator {
    /// A value that a place of type `ty` can hold. There always is one but for structs and arrays.
    pub fn expression(&mut self, ty: &Ty, depth: u32) -> Option<Expr> {
        match ty {
            Ty::Num(num) => Some(self.value(*num, depth).expr),
            Ty::Enum(enumeration) => Some(self.enum_value(ty, enumeration)),
            _ if depth == 0 => self.has(Feature::AggregateCopy).then(|| self.copied(ty)).flatten(),
            _ => self.choose(AGGREGATES, ty),
        }
    }

    /// As [`Generator::expression`], for where the value is converted to `ty`: it may be of another type.
    pub fn assignable(&mut self, ty: &Ty, depth: u32) -> Option<Expr> {
        if ty.num().is_some_and(|num| num.shape == Shape::Scalar && num.range.contains(Range::BIT))
            && depth > 0
            && self.wants(Feature::LiteralChoice, 12)
        {
            let first = self.dice.below(2).into();
            return Some(build::conditional(self.condition(), build::int(first), build::int(1 - first)));
        }
        let implicit = ty.num().filter(|num| !num.is_matrix() && !num.is_thin() && self.dice.chance(15));
        let Some(to) = implicit else { return self.expression(ty, depth).map(bare) };
        let shape = match to.shape.components() {
            length @ ..4 if self.wants(Feature::Truncation, 30) => Shape::Vector(length as u8 + 1),
            _ if self.dice.chance(15) => Shape::Scalar,
            _ => to.shape,
        };
        let scalar = self.draw_scalar(shape, |_| true)?;
        let range = if to.scalar == Scalar::Bool { Range::BIT } else { to.range.whole().meet(Range::of(scalar)) };
        Some(self.value(Num { scalar, shape, range }, depth).expr)
    }

    fn enum_value(&mut self, ty: &Ty, enumeration: &Enumeration) -> Expr {
        if let Some(copy) = self.dice.chance(40).then(|| self.copied(ty)).flatten() {
            copy
        } else if self.frame.views.is_empty() || self.dice.chance(40) {
            build::name(self.dice.pick(&enumeration.enumerators))
        } else {
            build::cast(ty.name(), self.value(enumeration.number, 0).expr)
        }
    }

    fn copied(&mut self, ty: &Ty) -> Option<Expr> {
        let place = self.find(Usage::Read, |found| ty.holds(found))?;
        Some(self.load(&place))
    }

    fn splat_cast(&mut self, ty: &Ty) -> Option<Expr> {
        let facts = Some(ty.facts()).filter(|facts| !facts.has(Contents::ENUM))?;
        let scalar = self.draw_scalar(Shape::Scalar, |scalar| scalar.bytes() == 4)?;
        let range = facts.meet.meet(Range::modest(scalar)).meet(Range::of(scalar));
        let value = self.value(Num { scalar, shape: Shape::Scalar, range }, 0);
        Some(build::cast(self.spell(ty), value.expr))
    }

    fn flat_cast(&mut self, ty: &Ty) -> Option<Expr> {
        let may_drop = self.has(LossyFlatCast);
        let is_source = |found: &Ty| !ty.holds(found) && found.facts().scalars > 1 && flattens_to(found, ty, may_drop);
        let place = self.find_in(Usage::Read, is_plain, is_source)?;
        Some(build::cast(self.spell(ty), self.load(&place)))
    }

    /// A vector or matrix from the leading scalars of a struct or an array, or from the other of the two.
    pub(super) fn flattened(&mut self, want: &Want) -> Option<Value> {
        let (to, may_drop) = (self.storable(want.num), self.has(LossyFlatCast));
        let is_source = |found: &Ty| {
            let is_other = found.num().is_some_and(|num| {
                num.is_matrix() != to.is_matrix() && num.shape.components() == 4 && to.shape.components() == 4
            });
            (found.is_aggregate() || is_other) && flattens_to(found, &to.into(), may_drop)
        };
        let place = self.find_in(Usage::Read, is_plain, is_source)?;
        let num = if to.scalar == Scalar::Bool { to } else { to.within(place.ty.facts().hull) };
        Some(Value { expr: build::cast(Ty::Num(num).name(), self.load(&place)), num })
    }

    /// An array type that something in scope can be flattened to, and the cast.
    pub fn flatten_somehow(&mut self) -> Option<(Ty, Expr)> {
        let is_source = |ty: &Ty| ty.is_aggregate() && ty.facts().scalars <= 12 && !ty.facts().has(Contents::ENUM);
        let place = self.find_in(Usage::Read, is_plain, is_source)?;
        let facts = place.ty.facts();
        let scalar = self.draw_scalar(Shape::Scalar, |scalar| scalar != Scalar::Bool && facts.hull.fits(scalar))?;
        let range =
            if scalar.is_float() { facts.hull.hull(Range::BYTE) } else { facts.hull.hull(Range::BYTE).bitwise() };
        let length = facts.scalars - if self.has(LossyFlatCast) { self.dice.below(facts.scalars) } else { 0 };
        let ty = Ty::array(Num { scalar, shape: Shape::Scalar, range }.into(), length);
        range.fits(scalar).then(|| (ty.clone(), build::cast(ty.name(), self.load(&place))))
    }

    fn base_of_derived(&mut self, ty: &Ty) -> Option<Expr> {
        let base = ty.record()?;
        let derives = |found: &Ty| found.record().is_some_and(|record| record.lineage().skip(1).any(|it| it == base));
        let place = self.find_in(Usage::Read, is_plain, derives)?;
        Some(build::cast(ty.name(), self.load(&place)))
    }

    fn either(&mut self, ty: &Ty) -> Option<Expr> {
        ty.record()?;
        let [then, otherwise] = [(); 2].map(|()| self.find_in(Usage::Read, is_plain, |found| ty.holds(found)));
        let (then, otherwise) = (then?, otherwise?);
        Some(build::conditional(self.condition(), self.load(&then), self.load(&otherwise)))
    }

    /// `pass<S>(s)`: one template for many types.
    fn through_template(&mut self, ty: &Ty) -> Option<Expr> {
        let value = self.copied(ty).filter(|_| !ty.is_array())?;
        Some(build::call(build::template(&self.identity_template(), vec![ty.argument()]), vec![value]))
    }

    /// What may follow `=` in a declaration.
    pub fn initializer(&mut self, ty: &Ty, depth: u32) -> Option<Expr> {
        let list_percent = match ty {
            _ if ty.is_aggregate() => 30,
            Ty::Num(num) if num.shape != Shape::Scalar => 12,
            _ => 0,
        };
        let prefers_list = list_percent > 0 && self.wants(Feature::InitializerList, list_percent);
        let plain = (!prefers_list).then(|| self.assignable(ty, depth)).flatten();
        plain.or_else(|| self.has(Feature::InitializerList).then(|| self.list(ty)))
    }

    pub fn list(&mut self, ty: &Ty) -> Expr {
        if !ty.facts().has(Contents::ENUM) && self.wants(Feature::FlatInitializer, 35) {
            let mut leaves = Vec::new();
            collect_leaves(ty, &mut leaves);
            return build::list(self.flat_elements(&leaves));
        }
        let mut elements = Vec::new();
        match ty {
            Ty::Array(element, length) => elements.extend((0..*length).map(|_| self.element(element))),
            Ty::Record(record) => {
                let inherited = record.base.as_ref().map_or(0, |base| base.fields.len());
                elements.extend(record.base.clone().map(|base| self.element(&Ty::Record(base))));
                elements.extend(record.fields[inherited..].iter().map(|field| self.element(&field.ty)));
            }
            Ty::Num(num) => {
                let (count, part) = match num.shape {
                    Shape::Matrix(rows, columns) => (rows.into(), Shape::Vector(columns)),
                    shape => (shape.components(), Shape::Scalar),
                };
                elements.extend((0..count).map(|_| self.element(&num.shaped(part).into())));
            }
            Ty::Enum(_) => elements.push(self.element(ty)),
        }
        build::list(elements)
    }

    fn element(&mut self, ty: &Ty) -> Expr {
        let is_nested = ty.is_aggregate() && self.dice.chance(40);
        let copy = |g: &mut Generator| match ty.is_aggregate() {
            true => g.find_in(Usage::Read, is_plain, |found| ty.holds(found)).map(|place| g.load(&place)),
            false => g.expression(ty, 0).map(bare),
        };
        (!is_nested).then(|| copy(self)).flatten().unwrap_or_else(|| self.list(ty))
    }

    /// Values whose scalars, end to end, convert to `leaves`. Some are grouped in braces that mean nothing.
    fn flat_elements(&mut self, mut leaves: &[Num]) -> Vec<Expr> {
        let mut elements = Vec::new();
        while let Some(&first) = leaves.first() {
            let found = self.dice.chance(60).then(|| self.find_run(leaves)).flatten();
            leaves = &leaves[found.as_ref().map_or(1, |place| place.ty.facts().scalars as usize)..];
            let element = match found {
                Some(place) => self.load(&place),
                None => bare(self.value(first, 0).expr),
            };
            match elements.pop_if(|_| self.dice.chance(10)) {
                Some(Expr { kind: ExprKind::List(mut group), .. }) => {
                    group.push(element);
                    elements.push(build::list(group));
                }
                Some(last) => elements.push(build::list(vec![last, element])),
                None => elements.push(element),
            }
        }
        elements
    }

    /// A place with several scalars that convert to the first of `leaves`.
    fn find_run(&mut self, leaves: &[Num]) -> Option<Place> {
        let converts_matrices = self.has(Feature::MatrixOperator);
        self.find_in(Usage::Read, is_plain, |ty| {
            let facts = ty.facts();
            let is_other_matrix = ty.num().is_some_and(|num| num.is_matrix() && num.scalar != leaves[0].scalar);
            let takes = |leaf: &Num| leaf.scalar == Scalar::Bool || leaf.range.contains(facts.hull);
            let run = leaves.get(..facts.scalars as usize);
            facts.scalars > 1
                && (converts_matrices || !is_other_matrix)
                && !facts.has(Contents::ENUM)
                && run.is_some_and(|run| run.iter().all(takes))
        })
    }
}

fn collect_leaves(ty: &Ty, leaves: &mut Vec<Num>) {
    match ty {
        Ty::Array(element, length) => (0..*length).for_each(|_| collect_leaves(element, leaves)),
        Ty::Record(record) => record.fields.iter().for_each(|field| collect_leaves(&field.ty, leaves)),
        _ => leaves
            .extend(ty.leaf().iter().flat_map(|num| vec![num.shaped(Shape::Scalar); num.shape.components() as usize])),
    }
}
