//! Places: which memory is in scope, what this thread may do with it, and the chains of steps into it.
//!
//! A [`View`] is in scope only while all of it is initialised and its [`Rights`] hold, so any [`Place`] found in one is
//! safe to use.

mod access;
mod borrow;
mod find;
mod index;

use std::ops::{BitAnd, BitOr, BitOrAssign};
use std::rc::Rc;

use hlslsmith_hlsl::layout::{Layout, Parts};
use hlslsmith_hlsl::syntax::ast::{Expr, TypeName};
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::types::{Shape, Space};

pub use access::{apply, word_stride};
pub use borrow::Borrow;
pub use find::{Usage, is_pointee};

use crate::dice::mix;
use crate::state::Generator;
use crate::stmt::Atomic;
use crate::types::{Field, Ty, vector_or_scalar};

/// A set of variables and resources. Where numbers run out they share the last, which only makes them seem to overlap.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Objects(u128);

impl Objects {
    pub const NONE: Objects = Objects(0);
    /// The thread's number, which functions that need it take as a parameter.
    pub const THREAD: Objects = Objects(1);
    /// The output buffers of [`crate::observe`], and all other state that no view shows.
    pub const SINKS: Objects = Objects(2);
    pub const GLOBALS: Objects = Objects(u64::MAX as u128);

    pub fn global(number: u32) -> Objects {
        Objects(1 << (2 + number).min(63))
    }

    fn local(number: u32) -> Objects {
        Objects(1 << (64 + number).min(127))
    }

    /// All that was in scope when there were this many locals.
    pub fn outside(locals: u32) -> Objects {
        Objects(Objects::local(locals).0 - 1)
    }

    pub fn without(self, other: Objects) -> Objects {
        Objects(self.0 & !other.0)
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn meets(self, other: Objects) -> bool {
        self.0 & other.0 != 0
    }

    pub fn contains(self, other: Objects) -> bool {
        other.0 & !self.0 == 0
    }
}

impl BitOr for Objects {
    type Output = Objects;
    fn bitor(self, other: Objects) -> Objects {
        Objects(self.0 | other.0)
    }
}

impl BitOrAssign for Objects {
    fn bitor_assign(&mut self, other: Objects) {
        self.0 |= other.0;
    }
}

impl BitAnd for Objects {
    type Output = Objects;
    fn bitand(self, other: Objects) -> Objects {
        Objects(self.0 & other.0)
    }
}

/// What this thread may do without a race.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rights {
    Read,
    /// Anything: no other thread touches it.
    Own,
    /// Other threads apply this atomic too, so it is the only access, and its old value is ignored.
    Tally(Atomic),
}

/// What the language allows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Constness {
    Mutable,
    /// Memory that cannot be stored to, on which methods need not be `const`.
    ReadOnly,
    /// Declared `const`.
    Const,
}

/// Memory that is in scope.
#[derive(Clone)]
pub struct View {
    pub root: Root,
    /// The elements of a buffer, the axes of an image and an array of handles each appear as an array.
    pub ty: Ty,
    pub space: Space,
    pub rights: Rights,
    pub constness: Constness,
    pub object: Objects,
    /// What else is read to get there.
    pub through: Objects,
    /// The thread sees only a part of the array at this depth, which starts at this `uint`.
    pub window: Option<(usize, Expr)>,
    /// Whether what is stored there is seen with no further statement.
    pub is_output: bool,
    /// Whether functions can name it.
    pub is_global: bool,
    /// How likely it is to be chosen. At zero only a borrow reaches it.
    pub weight: u32,
    /// Stands for its name in the dice, so that one more view does not change which of the others is drawn.
    pub key: u64,
}

#[derive(Clone)]
pub enum Root {
    Variable(Expr),
    This,
    Handle(Handle),
}

/// A value that leads to memory, and can itself be copied.
#[derive(Clone)]
pub struct Handle {
    pub kind: HandleKind,
    pub ty: TypeName,
    /// How many structs `ty` needs.
    pub level: usize,
    pub expr: Expr,
    pub table: Option<Table>,
    /// Of an element of a byte-address buffer.
    pub layout: Option<Rc<Layout>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum HandleKind {
    ConstantBuffer,
    Structured,
    Bytes,
    /// `(RW)Buffer`.
    Typed,
    /// With its rank.
    Texture(usize),
    /// A logical pointer of inline SPIR-V.
    Pointer,
    /// `vk::BufferPointer`.
    Device,
    /// A `uint64_t` for `vk::RawBufferLoad`.
    Address,
}

/// How the first step picks a handle from an array of them.
#[derive(Clone)]
pub enum Table {
    /// `table[i]`.
    Elements,
    /// `table[i].member`.
    Members(String),
    /// `Type(table[i])`.
    Addresses,
}

impl HandleKind {
    pub fn is_resource(self) -> bool {
        !matches!(self, HandleKind::Pointer | HandleKind::Device | HandleKind::Address)
    }
}

fn key_of(name: &str) -> u64 {
    name.bytes().fold(0, |key, byte| mix(key ^ u64::from(byte)))
}

impl View {
    /// A variable that this thread owns.
    pub fn variable(name: &str, ty: Ty, space: Space, object: Objects) -> View {
        View {
            root: Root::Variable(build::name(name)),
            ty,
            space,
            rights: Rights::Own,
            constness: Constness::Mutable,
            object,
            through: Objects::NONE,
            window: None,
            is_output: false,
            is_global: Objects::GLOBALS.contains(object),
            weight: 4,
            key: key_of(name),
        }
    }

    pub fn read_only(self, constness: Constness) -> View {
        View { rights: Rights::Read, constness, ..self }
    }

    pub fn handle(&self) -> Option<&Handle> {
        if let Root::Handle(handle) = &self.root { Some(handle) } else { None }
    }

    pub fn kind(&self) -> Option<HandleKind> {
        self.handle().map(|handle| handle.kind)
    }

    /// How many steps pick the handle.
    pub fn table_steps(&self) -> usize {
        usize::from(self.handle().is_some_and(|handle| handle.table.is_some()))
    }

    /// How many steps lead to something that has an HLSL type.
    pub fn least_steps(&self) -> usize {
        self.table_steps()
            + match self.kind() {
                Some(HandleKind::Structured | HandleKind::Bytes | HandleKind::Typed) => 1,
                Some(HandleKind::Texture(rank)) => rank,
                Some(_) => 0,
                None => usize::from(self.window.is_some()),
            }
    }

    /// Whether its places are l-values, rather than what load and store functions take.
    pub fn has_lvalues(&self) -> bool {
        !matches!(self.kind(), Some(HandleKind::Bytes | HandleKind::Address | HandleKind::Pointer))
    }

    pub fn has_layout(&self) -> bool {
        matches!(self.space, Space::Uniform | Space::PushConstant | Space::StorageBuffer | Space::Device)
    }

    /// Whether atomics work there.
    pub fn is_shared(&self) -> bool {
        matches!(self.space, Space::Workgroup | Space::StorageBuffer | Space::Device | Space::Image)
    }
}

#[derive(Clone)]
pub struct Place {
    pub view: Rc<View>,
    pub steps: Vec<Step>,
    pub ty: Ty,
    /// What is read to get there: by the view, and by computed indices.
    pub through: Objects,
}

#[derive(Clone)]
pub struct Step {
    pub from: Ty,
    pub kind: StepKind,
}

#[derive(Clone)]
pub enum StepKind {
    /// By position in [`crate::types::Record::fields`].
    Field(usize),
    /// Within the window, and with its start added.
    Index { known: Option<u32>, expr: Expr },
    /// Components by name, as flattened positions. The flag picks the other alphabet: `rgba`, or `_11` for `_m00`.
    Named(Vec<u8>, bool),
}

impl Step {
    pub fn field(&self) -> Option<&Field> {
        if let StepKind::Field(position) = self.kind { Some(&self.from.record()?.fields[position]) } else { None }
    }

    /// Where the field that it names lies in a struct with this layout, and how. Any other step stays where it is.
    pub fn field_in<'a>(&self, layout: &'a Layout) -> (u32, &'a Layout) {
        self.field().iter().flat_map(|field| &field.chain).fold((0, layout), |(start, layout), &member| {
            let Parts::Struct(members) = &layout.parts else { unreachable!("a layout follows its type") };
            let (offset, inner) = &members[member as usize];
            (start + offset, inner)
        })
    }

    pub fn is_computed(&self) -> bool {
        matches!(self.kind, StepKind::Index { known: None, .. })
    }

    /// Which one part of its type this is, if that is known.
    fn position(&self) -> Option<usize> {
        match &self.kind {
            StepKind::Field(position) => Some(*position),
            StepKind::Index { known, .. } => known.map(|index| index as usize),
            StepKind::Named(parts, _) if parts.len() == 1 && !self.from.num()?.is_matrix() => Some(parts[0].into()),
            StepKind::Named(..) => None,
        }
    }

    fn target(&self) -> Ty {
        match (&self.from, &self.kind) {
            (Ty::Record(record), StepKind::Field(position)) => record.fields[*position].ty.clone(),
            (Ty::Array(element, _), _) => Ty::clone(element),
            (Ty::Num(num), StepKind::Named(parts, _)) => num.shaped(vector_or_scalar(parts.len() as u32)).into(),
            (Ty::Num(num), _) => match num.shape {
                Shape::Matrix(_, columns) => num.shaped(Shape::Vector(columns)).into(),
                _ => num.shaped(Shape::Scalar).into(),
            },
            _ => unreachable!("steps are made to suit their types"),
        }
    }
}

impl Place {
    pub fn whole(view: &Rc<View>) -> Place {
        Place { view: view.clone(), steps: Vec::new(), ty: view.ty.clone(), through: view.through }
    }

    pub fn step(mut self, kind: StepKind) -> Place {
        let step = Step { from: self.ty, kind };
        self.ty = step.target();
        self.steps.push(step);
        self
    }

    /// The place that the first `steps` lead to.
    pub fn prefix(mut self, steps: usize) -> Place {
        if let Some(step) = self.steps.drain(steps.min(self.steps.len())..).next() {
            self.ty = step.from;
        }
        if !self.steps.iter().any(Step::is_computed) {
            self.through = self.view.through;
        }
        self
    }

    /// The longest prefix with no computed index.
    pub fn fixed_prefix(self) -> Place {
        let steps = self.steps.iter().take_while(|step| !step.is_computed()).count();
        self.prefix(steps)
    }

    /// The type after the first `steps`.
    pub fn type_after(&self, steps: usize) -> &Ty {
        self.steps.get(steps).map_or(&self.ty, |step| &step.from)
    }

    pub fn objects(&self) -> Objects {
        self.view.object | self.through
    }

    pub fn is_bit_field(&self) -> bool {
        self.steps.last().and_then(Step::field).is_some_and(|field| field.bits.is_some())
    }

    pub fn is_swizzle(&self) -> bool {
        matches!(self.steps.last(), Some(Step { kind: StepKind::Named(parts, _), .. }) if parts.len() > 1)
    }

    pub fn is_matrix_swizzle(&self) -> bool {
        let mut swizzles = self.steps.iter().rev().take_while(|step| matches!(step.kind, StepKind::Named(..)));
        self.is_swizzle() && swizzles.any(|step| step.from.num().is_some_and(|num| num.is_matrix()))
    }

    /// False only if the two are surely apart.
    pub fn may_overlap(&self, other: &Place) -> bool {
        let pairs =
            self.steps.iter().zip(&other.steps).map(|(mine, theirs)| (mine, mine.position(), theirs.position()));
        let mut comparable =
            pairs.take_while(|(step, mine, theirs)| step.from.is_aggregate() || mine.and(*theirs).is_some());
        self.view.object.meets(other.view.object)
            && !(Rc::ptr_eq(&self.view, &other.view)
                && comparable.any(|(_, mine, theirs)| mine.zip(theirs).is_some_and(|(mine, theirs)| mine != theirs)))
    }

    /// Whether `other` is written as this place, or as a part of it.
    pub fn covers(&self, other: &Place) -> bool {
        let same = |(mine, theirs): (&Step, &Step)| match (&mine.kind, &theirs.kind) {
            (StepKind::Index { expr, .. }, StepKind::Index { expr: other, .. }) => expr == other,
            (StepKind::Named(parts, _), StepKind::Named(others, _)) => parts == others,
            _ => mine.position().is_some() && mine.position() == theirs.position(),
        };
        Rc::ptr_eq(&self.view, &other.view)
            && self.steps.len() <= other.steps.len()
            && self.steps.iter().zip(&other.steps).all(same)
    }
}

impl Generator {
    /// A number for a new local, good until the end of the block.
    pub fn local_object(&mut self) -> Objects {
        self.frame.locals += 1;
        Objects::local(self.frame.locals - 1)
    }

    /// A new local variable, not yet in scope.
    pub fn local(&mut self, name: &str, ty: Ty) -> View {
        View::variable(name, ty, Space::Function, self.local_object())
    }

    pub fn bring_into_scope(&mut self, view: impl Into<Rc<View>>) -> Place {
        let view = view.into();
        let place = Place::whole(&view);
        self.frame.views.push(view);
        place
    }
}
