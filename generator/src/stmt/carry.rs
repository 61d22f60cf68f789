//! Resources and pointers as values: held in locals, arrays and structs, passed through functions, chosen at run time.

use std::rc::Rc;

use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::syntax::ast::{Attribute, Expr, ExprKind, StmtKind, Struct, TypeName, Variable};
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::types::{Shape, Space};

use crate::memory::{device_pointer, lies_as_alone, starts_with_same_layout};
use crate::place::{Borrow, Constness, HandleKind, Objects, Place, Rights, Root, Usage, View};
use crate::state::Generator;
use crate::types::{Contents, Num, Ty};

impl Generator {
    pub(super) fn carry_resource(&mut self, in_struct: bool) -> Option<()> {
        let is_resource = |view: &View| view.kind().is_some_and(HandleKind::is_resource);
        let mut borrow = self.borrow_handle(is_resource)?;
        let is_alone = self.grid.invocations() == 1;
        if is_alone
            && self.wants(Feature::ResourceChoice, 30)
            && let Some(other) = self.borrow_like(&borrow.view)
        {
            self.choose_between(&mut borrow, other)?;
        } else if self.has_all(&[Feature::ResourceParameter, Feature::ResourceVariable]) && self.dice.chance(25) {
            borrow.expr = self.through_function(&borrow);
        } else if self.wants(Feature::Function, 15) && self.is_top_level() && self.is_global_handle(&borrow) {
            borrow.expr = self.through_getter(&borrow);
            if self.dice.chance(50) {
                // The call itself is the root of the places.
                let (name, object) = (self.fresh("h"), self.local_object());
                let view = self.bring_into_scope(borrow.held_in(borrow.expr.clone(), object, &name)).view;
                self.exercise(&view);
                return Some(());
            }
        } else if self.wants(Feature::SpelledType, 25) {
            borrow.expr = self.through_spelled_image(&borrow);
        }
        let view = self.hold(borrow, in_struct, Vec::new());
        self.exercise(&view);
        Some(())
    }

    pub(super) fn carry_pointer(&mut self) -> Option<()> {
        let chooses = self.wants(Feature::PointerChoice, 35);
        let (mut borrow, origin) = self.borrow_pointer(|view| !chooses || can_vary(view), |_| true)?;
        if chooses {
            let is_same = |view: &View| std::ptr::eq(view, &*origin.view);
            let (other, _) = self.borrow_pointer(is_same, |ty| *ty == origin.ty)?;
            self.choose_between(&mut borrow, other)?;
        } else if self.wants(Feature::PointerParameter, 20) {
            borrow.expr = self.through_function(&borrow);
        }
        let view = self.hold(borrow, false, Vec::new());
        self.exercise(&view);
        if origin.view.rights != Rights::Read {
            // What was stored through the pointer is read by name.
            self.frame.recent.retain(|recent| !Rc::ptr_eq(&recent.place.view, &view) || view.is_output);
            self.remember(origin);
        }
        Some(())
    }

    pub(super) fn carry_address(&mut self) -> Option<()> {
        let borrow = self.borrow_handle(|view| view.kind() == Some(HandleKind::Address))?;
        let in_struct = self.wants(Feature::Struct, 30);
        let view = self.hold(borrow, in_struct, Vec::new());
        self.exercise(&view);
        Some(())
    }

    /// A device pointer is `restrict`, so its copy lives in a block in which the original is out of reach.
    pub(super) fn carry_device_pointer(&mut self) -> Option<()> {
        let untouched = Objects::GLOBALS.without(self.memory.pointed_to);
        let is_device = |view: &View| view.kind() == Some(HandleKind::Device) && untouched.contains(view.object);
        let mut borrow = self.can_nest().then(|| self.borrow_handle(is_device)).flatten()?;
        self.memory.held |= borrow.view.object;
        if self.wants(Feature::PointerCast, 50) {
            self.cast_pointer(&mut borrow);
        } else if self.wants(Feature::AddrOf, 60) {
            self.point_inside(&mut borrow);
        } else if self.dice.chance(20) {
            borrow.expr = build::call(borrow.type_name().path, vec![build::cast(build::ty("uint64_t"), borrow.expr)]);
        } else if self.wants(Feature::Function, 20) {
            borrow.expr = self.through_function(&borrow);
        }
        self.borrowing(borrow.view.object, |g, object| {
            borrow.view.object = object;
            if g.wants(Feature::AliasedPointer, 50) {
                let aliased = vec![build::attribute("vk::aliased_pointer", Vec::new())];
                let first = g.hold(borrow, false, aliased.clone());
                let copy = Borrow { expr: Place::whole(&first).handle(), view: View::clone(&first) };
                let second = g.hold(copy, false, aliased);
                [&first, &second, &first].into_iter().for_each(|view| g.exercise(view));
            } else {
                let in_struct = g.wants(Feature::Struct, 25);
                let view = g.hold(borrow, in_struct, Vec::new());
                g.exercise(&view);
                g.body();
            }
        });
        Some(())
    }

    /// Emits a block in which `lent` is hidden. `build` is given the object that stands for it there.
    pub fn borrowing(&mut self, lent: Objects, build: impl FnOnce(&mut Generator, Objects)) {
        let body = self.hiding(lent, |g| {
            g.block(|g| {
                let object = g.local_object();
                build(g, object);
            })
        });
        self.frame.reads |= lent;
        if self.frame.has_effects {
            self.frame.writes |= lent;
        }
        self.emit(StmtKind::Block(body));
    }

    /// To the base of a struct, or to what it starts with.
    fn cast_pointer(&mut self, borrow: &mut Borrow) {
        let (function, to) = match &borrow.view.ty {
            Ty::Record(record) if record.base.is_some() => {
                ("vk::static_pointer_cast", record.base.clone().map(Ty::Record))
            }
            Ty::Record(record) if !record.facts.has(Contents::OFFSETS) => {
                let is_plain = |ty: &Ty| ty.record().is_some() || ty.num().is_some_and(|num| !num.is_matrix());
                let first = Some(&record.fields[0]).filter(|field| field.bits.is_none() && is_plain(&field.ty));
                ("vk::reinterpret_pointer_cast", first.map(|field| field.ty.clone()))
            }
            ty => {
                let first = ty.num().filter(|num| !num.is_matrix()).map(|num| num.shaped(Shape::Scalar).into());
                ("vk::reinterpret_pointer_cast", first)
            }
        };
        let to = to.filter(|to| starts_with_same_layout(&borrow.view.ty, to, &self.options));
        let to = to.unwrap_or_else(|| borrow.view.ty.clone());
        // Compilers differ on the default alignment, so only one that is written out is known not to be raised.
        let has_alignment = borrow.type_name().path.last().arguments.as_ref().is_some_and(|all| all.len() > 1);
        let ty = device_pointer(to.name(), has_alignment.then(|| to.facts().alignment));
        let arguments = ty.path.last().arguments.clone().unwrap_or_default();
        borrow.expr = build::call(build::template(function, arguments), vec![borrow.expr.clone()]);
        if let Root::Handle(handle) = &mut borrow.view.root {
            handle.ty = ty;
        }
        borrow.view.ty = to;
    }

    /// To a part of what the pointer leads to, if that lies there as it would by itself.
    fn point_inside(&mut self, borrow: &mut Borrow) -> Option<()> {
        let whole = Place::whole(&Rc::new(borrow.held_in(borrow.expr.clone(), Objects::NONE, "")));
        let is_plain = |ty: &Ty| !ty.facts().has(Contents::BOOL) && !ty.facts().has(Contents::OFFSETS);
        let is_compound =
            |ty: &Ty| is_plain(ty) && *ty != whole.ty && (ty.is_array() || ty.facts().has(Contents::MATRIX));
        let compound =
            self.dice.chance(70).then(|| self.find_inside(whole.clone(), Usage::Address, is_compound)).flatten();
        let part = compound.or_else(|| self.find_inside(whole, Usage::Address, is_plain));
        let mut part = part?;
        if part.ty.num().is_some_and(|num| num.is_matrix())
            && !part.ty.facts().has(Contents::INT_MATRIX)
            && self.dice.chance(50)
        {
            part = self.subscript(part);
        }
        lies_as_alone(&part, &self.options).then_some(())?;
        borrow.expr = build::call("vk::addrof", vec![self.lvalue(&part)]);
        if let Root::Handle(handle) = &mut borrow.view.root {
            handle.ty = device_pointer(part.ty.name(), Some(part.ty.facts().alignment));
        }
        borrow.view.ty = part.ty;
        Some(())
    }

    fn is_global_handle(&self, borrow: &Borrow) -> bool {
        self.has(Feature::ResourceVariable) && borrow.view.is_global && matches!(borrow.expr.kind, ExprKind::Path(_))
    }

    /// The handle as the result of a function that names it.
    fn through_getter(&mut self, borrow: &Borrow) -> Expr {
        let (name, body) = (self.fresh("get"), vec![StmtKind::Return(Some(borrow.expr.clone())).into()]);
        self.module.functions.push(build::function(borrow.type_name(), &name, Vec::new(), body).into());
        build::call(name.as_str(), Vec::new())
    }

    fn choose_between(&mut self, borrow: &mut Borrow, other: Borrow) -> Option<()> {
        let uses_operator = self.wants(Feature::Conditional, 50);
        if !uses_operator && !self.has(Feature::Branch) {
            return None;
        }
        let (first, condition) = (borrow.expr.clone(), self.condition());
        borrow.view.object |= other.view.object;
        if uses_operator {
            borrow.expr = build::conditional(condition, first, other.expr);
            return Some(());
        }
        let name = self.fresh("chosen");
        self.emit(build::variable(borrow.type_name(), &name, Some(first)));
        borrow.expr = build::name(name.as_str());
        let then = vec![build::assign(borrow.expr.clone(), other.expr).into()];
        self.emit(StmtKind::If { condition, then, otherwise: Vec::new() });
        Some(())
    }

    /// The handle as the result of a function that takes it.
    fn through_function(&mut self, borrow: &Borrow) -> Expr {
        let (ty, level) = (borrow.type_name(), borrow.level());
        let name = match self.wants(Feature::FunctionTemplate, 40) {
            true => self.identity_template(),
            false => self.helper("same", format!("identity {ty}"), level, |name| {
                let body = vec![StmtKind::Return(Some(build::name("value"))).into()];
                build::function(ty.clone(), name, vec![build::variable(ty.clone(), "value", None)], body).into()
            }),
        };
        build::call(name.as_str(), vec![borrow.expr.clone()])
    }

    /// Puts the handle in a local, or somewhere inside one, and brings the view through it into scope.
    fn hold(&mut self, borrow: Borrow, in_struct: bool, attributes: Vec<Attribute>) -> Rc<View> {
        let (name, object) = (self.fresh("h"), self.local_object());
        // A device pointer has no default constructor.
        let is_device = borrow.view.kind() == Some(HandleKind::Device);
        let can_wrap = attributes.is_empty() && borrow.view.kind() != Some(HandleKind::Pointer);
        let wraps = if can_wrap { self.draw_wrappers(in_struct) } else { Vec::new() };
        let ty = wraps.iter().rev().fold(borrow.type_name(), |inner, wrap| self.wrap(inner, *wrap, borrow.level()));
        let mut path = inside(&name, &wraps);
        if wraps.is_empty() && (is_device || self.dice.chance(80)) {
            self.emit(Variable { attributes, ..build::variable(ty, &name, Some(borrow.expr.clone())) });
        } else if !wraps.is_empty() && !wraps.contains(&Wrapper::Derived) && self.wants(Feature::HandleInitializer, 60)
        {
            let list = wraps.iter().rev().fold(borrow.expr.clone(), |inner, wrap| {
                build::list(match wrap {
                    Wrapper::Array(_) => vec![inner.clone(), inner],
                    Wrapper::Struct { is_first: true } => vec![inner, build::uint(7)],
                    _ => vec![build::uint(7), inner],
                })
            });
            self.emit(build::variable(ty, &name, Some(list)));
        } else {
            self.emit(build::variable(ty.clone(), &name, None));
            self.fill_holder(build::name(name.as_str()), &wraps, &borrow.expr, object);
            if !wraps.is_empty() && self.wants(Feature::AggregateCopy, 35) {
                let copy = self.fresh("h");
                self.emit(build::variable(ty, &copy, Some(build::name(name.as_str()))));
                path = inside(&copy, &wraps);
            }
        }
        self.bring_into_scope(borrow.held_in(path, object, &name)).view
    }

    fn draw_wrappers(&mut self, in_struct: bool) -> Vec<Wrapper> {
        let mut wraps = Vec::new();
        let arrays = self.has_all(&[Feature::Array, Feature::ResourceVariable]);
        if arrays && self.dice.chance(30) {
            wraps.push(Wrapper::Array(self.dice.below(2)));
        }
        if in_struct {
            let depth = 1 + u32::from(wraps.is_empty() && self.wants(Feature::NestedStruct, 30));
            wraps.extend((0..depth).map(|_| match self.wants(Feature::Inheritance, 40) {
                true => Wrapper::Derived,
                false => Wrapper::Struct { is_first: self.dice.chance(50) },
            }));
        }
        wraps
    }

    fn wrap(&mut self, inner: TypeName, wrap: Wrapper, level: usize) -> TypeName {
        let is_first = match wrap {
            Wrapper::Array(_) => return build::array(inner, 2),
            Wrapper::Struct { is_first } => is_first,
            Wrapper::Derived => {
                let base = self.holder(format!("base {inner}"), level, None, vec![build::variable(inner, HELD, None)]);
                return self.holder(
                    format!("derived {base}"),
                    level,
                    Some(base),
                    vec![build::variable(build::ty("uint"), TAG, None)],
                );
            }
        };
        let (key, mut members) =
            (format!("holder {inner} {is_first}"), vec![build::variable(build::ty("uint"), TAG, None)]);
        members.insert(usize::from(!is_first), build::variable(inner, HELD, None));
        self.holder(key, level, None, members)
    }

    fn holder(&mut self, key: String, level: usize, base: Option<TypeName>, members: Vec<Variable>) -> TypeName {
        let members = Some(members.into_iter().map(Into::into).collect());
        let holder = |name: &str| Struct { name: name.into(), base, members, ..Struct::default() };
        if !self.wants(Feature::NestedStruct, 25) {
            return build::ty(&self.helper("Holder", key, level, |name| holder(name).into()));
        }
        let outer = self.helper("Outer", format!("outer {key}"), level, |name| {
            Struct { name: name.into(), members: Some(vec![holder("Inner").into()]), ..Struct::default() }.into()
        });
        build::ty(&format!("{outer}::Inner"))
    }

    /// Every part is stored to, so that the whole may be copied.
    fn fill_holder(&mut self, holder: Expr, wraps: &[Wrapper], handle: &Expr, object: Objects) {
        match wraps.split_first() {
            None => self.emit(build::assign(holder, handle.clone())),
            Some((Wrapper::Array(_), rest)) => {
                (0..2).for_each(|at| {
                    self.fill_holder(build::index(holder.clone(), build::int(at)), rest, handle, object)
                });
            }
            Some((Wrapper::Struct { .. } | Wrapper::Derived, rest)) => {
                let (tag, value) = (build::member(holder.clone(), TAG), self.value(Num::uint(), 0).expr);
                self.emit(build::assign(tag.clone(), value));
                let view = View {
                    root: Root::Variable(tag),
                    ..View::variable(TAG, Num::uint().into(), Space::Function, object)
                };
                let tag = self.bring_into_scope(view.read_only(Constness::Mutable));
                self.remember(tag);
                self.fill_holder(build::member(holder, HELD), rest, handle, object);
            }
        }
    }
}

/// Variable pointers exist for two spaces, within one object, and never near a matrix.
fn can_vary(view: &View) -> bool {
    matches!(view.space, Space::Workgroup | Space::StorageBuffer)
        && view.is_global
        && !view.ty.facts().has(Contents::MATRIX)
        && view.table_steps() == 0
}

const HELD: &str = "held";
const TAG: &str = "tag";

/// A layer round a handle.
#[derive(Clone, Copy, PartialEq)]
enum Wrapper {
    /// A struct that inherits it.
    Derived,
    /// Of two, with the element that is used.
    Array(u32),
    Struct {
        is_first: bool,
    },
}

fn inside(name: &str, wraps: &[Wrapper]) -> Expr {
    wraps.iter().fold(build::name(name), |outer, wrap| match wrap {
        Wrapper::Array(used) => build::index(outer, build::int((*used).into())),
        Wrapper::Struct { .. } | Wrapper::Derived => build::member(outer, HELD),
    })
}
