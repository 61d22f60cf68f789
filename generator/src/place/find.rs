//! Finding a place of the right type that may be used in a given way. Deep chains are preferred, and so are places
//! that were written a moment ago. A search emits nothing, so its result may be thrown away.

use std::rc::Rc;

use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::types::{Shape, Space};

use super::{HandleKind, Place, Rights, Root, StepKind, View};
use crate::dice::mix;
use crate::state::Generator;
use crate::types::{Contents, Num, Ty};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Usage {
    Read,
    Write,
    /// For an `out` or `inout` parameter.
    Argument,
    /// To call a method on, with whatever rights it has; as are the next two.
    Receiver,
    /// To point at.
    Address,
    /// As the target of an atomic, in any space.
    Atomic,
}

/// Which steps a search may take in one view, and where it may stop.
struct Walk<'a> {
    accepts: &'a dyn Fn(&Ty) -> bool,
    least_steps: usize,
    most_steps: usize,
    stops_at_aggregates: bool,
    stops_at_arrays: bool,
    /// At something that a pointer into this view can name.
    needs_pointee: bool,
    has_layout: bool,
    bit_fields: bool,
    components: bool,
    matrices: bool,
    swizzles: bool,
    row_swizzles: bool,
    matrix_swizzles: bool,
    /// A swizzle may name a component twice.
    repeats: bool,
}

const PART_SHAPES: [Shape; 4] = [Shape::Scalar, Shape::Vector(2), Shape::Vector(3), Shape::Vector(4)];

impl Walk<'_> {
    fn reaches(&self, ty: &Ty, depth: usize) -> bool {
        self.stops(ty, depth) || self.continues(ty, depth)
    }

    /// Whether the walk can take over after so many of the steps of `place`. Inside a matrix it would not know a row.
    fn resumes(&self, place: &Place, steps: usize) -> bool {
        let is_in_matrix =
            place.steps[..steps].last().is_some_and(|step| step.from.num().is_some_and(|num| num.is_matrix()));
        (self.row_swizzles || !is_in_matrix) && self.reaches(place.type_after(steps), steps)
    }

    fn stops(&self, ty: &Ty, depth: usize) -> bool {
        depth >= self.least_steps
            && (self.stops_at_aggregates || !ty.is_aggregate())
            && (self.stops_at_arrays || !ty.is_array())
            && (self.accepts)(ty)
            && (!self.needs_pointee || is_pointee(ty, self.has_layout))
    }

    fn continues(&self, ty: &Ty, depth: usize) -> bool {
        depth < self.most_steps
            && match ty {
                Ty::Array(element, _) => self.reaches(element, depth + 1),
                Ty::Record(record) => (0..record.fields.len()).any(|field| self.enters(ty, field, depth)),
                Ty::Num(num) => self.parts(*num, depth).next().is_some(),
                Ty::Enum(_) => false,
            }
    }

    fn enters(&self, record: &Ty, field: usize, depth: usize) -> bool {
        let field = &record.record().expect("only a struct has fields").fields[field];
        (self.bit_fields || field.bits.is_none()) && self.reaches(&field.ty, depth + 1)
    }

    /// The shapes of the acceptable parts of a vector or matrix.
    fn parts(&self, num: Num, depth: usize) -> impl Iterator<Item = Shape> + Clone {
        let is_open = self.components
            && (self.matrices || !num.is_matrix())
            && (!self.needs_pointee || is_chainable(num, self.has_layout));
        let is_reachable = move |part: Shape| match (num.shape, part) {
            (Shape::Scalar, _) => false,
            (_, Shape::Scalar) => true,
            (Shape::Matrix(_, columns), _) => self.lies_in_row(columns, part) || self.can_gather(num, part),
            (whole, _) => self.can_swizzle(whole.components(), part),
        };
        let shapes = PART_SHAPES.into_iter().take(if is_open { PART_SHAPES.len() } else { 0 });
        shapes.filter(move |&part| is_reachable(part) && self.stops(&num.shaped(part).into(), depth + 1))
    }

    fn can_swizzle(&self, components: u32, part: Shape) -> bool {
        self.swizzles && (self.repeats || part.components() <= components)
    }

    fn lies_in_row(&self, columns: u8, part: Shape) -> bool {
        part == Shape::Scalar
            || part == Shape::Vector(columns)
            || self.row_swizzles && self.can_swizzle(columns.into(), part)
    }

    fn can_gather(&self, matrix: Num, part: Shape) -> bool {
        self.matrix_swizzles && self.can_swizzle(matrix.shape.components(), part)
    }
}

/// Whether a spelled pointer can name `ty`. A bool in a buffer is a word, and a thin shape is some other type.
pub fn is_pointee(ty: &Ty, has_layout: bool) -> bool {
    ty.innermost().num().is_none_or(|num| is_chainable(num, has_layout))
        && !(has_layout && ty.facts().has(Contents::BOOL) && ty.innermost().record().is_none())
}

/// Whether HLSL's indices are those of the SPIR-V type.
fn is_chainable(num: Num, has_layout: bool) -> bool {
    let may_be_transposed = has_layout && num.is_matrix() && !num.scalar.is_float();
    !num.is_thin() && !may_be_transposed
}

impl Generator {
    pub fn find(&mut self, usage: Usage, accepts: impl Fn(&Ty) -> bool) -> Option<Place> {
        self.search(usage, &|_| true, &accepts)
    }

    pub fn find_in(
        &mut self,
        usage: Usage,
        within: impl Fn(&View) -> bool,
        accepts: impl Fn(&Ty) -> bool,
    ) -> Option<Place> {
        self.search(usage, &within, &accepts)
    }

    /// A part of `place`, or the whole.
    pub fn find_inside(&mut self, place: Place, usage: Usage, accepts: impl Fn(&Ty) -> bool) -> Option<Place> {
        let walk = self.walk(&place.view, usage, &accepts);
        if self.is_indivisible(&place) {
            return walk.stops(&place.ty, place.steps.len()).then_some(place);
        }
        walk.resumes(&place, place.steps.len()).then(|| self.descend(place, &walk))
    }

    /// Whether the case lacks the feature to name a part of `place`.
    pub fn is_indivisible(&self, place: &Place) -> bool {
        place.is_matrix_swizzle() && !self.has(Feature::MatrixSwizzlePart)
    }

    fn search(&mut self, usage: Usage, within: &dyn Fn(&View) -> bool, accepts: &dyn Fn(&Ty) -> bool) -> Option<Place> {
        let hidden = self.frame.hidden;
        let skips_texels = usage == Usage::Argument && !self.has(Feature::TexelArgument);
        let is_usable = |view: &View| {
            let is_visible = view.weight > 0 && !hidden.meets(view.object | view.through);
            is_visible && usage.suits(view) && !(skips_texels && view.space == Space::Image) && within(view)
        };
        let recent_percent = if usage == Usage::Read && !self.frame.is_steering { 55 } else { 20 };
        if self.dice.chance(recent_percent)
            && let Some(place) = self.near_recent(usage, &is_usable, accepts)
        {
            return Some(place);
        }
        let salt = self.dice.bits();
        let mut best: Option<(u64, &Rc<View>, Walk)> = None;
        for view in &self.frame.views {
            let rank = (mix(salt ^ view.key) >> 8) / u64::from(view.weight.max(1));
            if best.as_ref().is_none_or(|&(lowest, ..)| rank < lowest) && is_usable(view) {
                let walk = self.walk(view, usage, accepts);
                if walk.reaches(&view.ty, 0) {
                    best = Some((rank, view, walk));
                }
            }
        }
        let (place, walk) = best.map(|(_, view, walk)| (Place::whole(view), walk))?;
        Some(self.descend(place, &walk))
    }

    /// A place that was written of late, a part of it, or a neighbour.
    fn near_recent(
        &mut self,
        usage: Usage,
        is_usable: &dyn Fn(&View) -> bool,
        accepts: &dyn Fn(&Ty) -> bool,
    ) -> Option<Place> {
        let (skipped, is_neighbour) = (self.dice.below(2) as usize, self.dice.chance(15) || usage == Usage::Write);
        let wants_unread = usage == Usage::Read && self.dice.chance(70);
        let latest = self.frame.recent.iter().rev().filter(|recent| recent.is_unread || !wants_unread);
        let (place, steps, walk) = latest.skip(skipped).take(4).find_map(|recent| {
            let place = &recent.place;
            if !is_usable(&place.view) || self.frame.hidden.meets(place.through) {
                return None;
            }
            let walk = self.walk(&place.view, usage, accepts);
            // Steps into a number or a bit-field suit reading, but maybe no other use.
            let plain = place.steps.iter().take_while(|step| step.from.is_aggregate()).count();
            let plain = plain - usize::from(place.is_bit_field());
            let kept = if usage == Usage::Read { place.steps.len() } else { plain.min(walk.most_steps) };
            let steps_back = is_neighbour
                || (usage == Usage::Read && self.is_indivisible(place) && !walk.stops(&place.ty, place.steps.len()));
            let kept = kept.saturating_sub(usize::from(steps_back));
            let steps = (kept.saturating_sub(1)..=kept).rev().find(|&at| walk.resumes(place, at))?;
            Some((place, steps, walk))
        })?;
        let place = place.clone().prefix(steps);
        if !is_neighbour && walk.stops(&place.ty, steps) { Some(place) } else { Some(self.descend(place, &walk)) }
    }

    fn walk<'a>(&self, view: &View, usage: Usage, accepts: &'a dyn Fn(&Ty) -> bool) -> Walk<'a> {
        let (kind, is_read) = (view.kind(), usage == Usage::Read);
        let is_pointer = kind == Some(HandleKind::Pointer);
        let is_texel = view.space == Space::Image;
        let is_free = is_read || (view.has_lvalues() && matches!(usage, Usage::Write | Usage::Argument));
        let components = match usage {
            Usage::Argument => self.has(Feature::OutComponent),
            Usage::Atomic => self.has(Feature::ComponentAtomic) && !is_texel,
            _ => true,
        } && (is_read || !is_texel || self.has(Feature::TexelPart));
        let is_closed = (is_pointer && !self.has(Feature::ManualChain)) || kind == Some(HandleKind::Address);
        let takes_whole = usage != Usage::Address && self.has(Feature::WholeConstantBuffer);
        let whole_constants = usize::from(kind == Some(HandleKind::ConstantBuffer) && !takes_whole);
        let moves_whole = matches!(usage, Usage::Read | Usage::Write | Usage::Argument);
        let whole_object = usize::from(matches!(view.root, Root::This) && moves_whole && !self.has(Feature::OwnType));
        Walk {
            accepts,
            least_steps: view.least_steps() + whole_constants + whole_object,
            most_steps: if is_closed && !is_read { view.least_steps() } else { usize::MAX },
            stops_at_aggregates: !moves_whole || self.has(Feature::AggregateCopy),
            stops_at_arrays: !is_pointer || !moves_whole || self.has_aliases(),
            needs_pointee: is_pointer || usage == Usage::Address,
            has_layout: view.has_layout(),
            bit_fields: is_free && !is_pointer && usage != Usage::Argument,
            components,
            matrices: usage != Usage::Atomic && (is_read || kind != Some(HandleKind::Bytes)),
            swizzles: is_free && self.has(if is_read { Feature::Swizzle } else { Feature::SwizzleStore }),
            row_swizzles: self.has(Feature::RowSwizzle),
            matrix_swizzles: is_free && self.has(Feature::MatrixSwizzle),
            repeats: is_read,
        }
    }

    /// Takes steps from a place from which `walk` reaches a stop.
    fn descend(&mut self, mut place: Place, walk: &Walk) -> Place {
        loop {
            let depth = place.steps.len();
            let stop_percent = if place.ty.is_aggregate() { 45 } else { 65 };
            if walk.stops(&place.ty, depth) && (self.dice.chance(stop_percent) || !walk.continues(&place.ty, depth)) {
                return place;
            }
            place = match &place.ty {
                Ty::Record(record) => {
                    let weight = |field: usize| match walk.enters(&place.ty, field, depth) {
                        true => 1 + 2 * u32::from(record.fields[field].ty.is_aggregate()),
                        false => 0,
                    };
                    let weights: Vec<u32> = (0..record.fields.len()).map(weight).collect();
                    let field = self.dice.weighted(&weights).expect("the walk continues into some field");
                    place.step(StepKind::Field(field))
                }
                Ty::Num(num) => {
                    let part = self.dice.pick_from(walk.parts(*num, depth)).expect("the walk continues into some part");
                    return self.take_part(place, part, walk);
                }
                _ => self.subscript(place),
            };
        }
    }

    /// Steps into a vector or matrix, to a part of this shape.
    fn take_part(&mut self, mut place: Place, part: Shape, walk: &Walk) -> Place {
        let num = place.ty.num().expect("only a number has components");
        if let Shape::Matrix(_, columns) = num.shape {
            let in_row = walk.lies_in_row(columns, part);
            let by_name = if part == Shape::Scalar { walk.matrix_swizzles } else { walk.can_gather(num, part) };
            if !by_name || (in_row && !self.wants(Feature::MatrixSwizzle, 45)) {
                place = self.subscript(place);
                return match part {
                    _ if part == Shape::Vector(columns) => place,
                    _ if walk.row_swizzles => self.take_part(place, part, walk),
                    _ => self.subscript(place),
                };
            }
        }
        let length = num.shape.components();
        let detours = walk.swizzles && length > 1 && (!num.is_matrix() || self.has(Feature::MatrixSwizzlePart));
        if part == Shape::Scalar && detours && self.wants(Feature::SwizzleIndex, 20) {
            let count = self.dice.between(2, length.min(4));
            place = self.name_components(place, count, false);
            return self.subscript(place);
        }
        let can_subscript = !num.is_matrix() && (!place.is_swizzle() || self.has(Feature::SwizzleIndex));
        if part == Shape::Scalar && can_subscript && self.dice.chance(50) {
            return self.subscript(place);
        }
        if detours && part.components() <= length && self.dice.chance(8) {
            let count = self.dice.between(part.components().max(2), length.min(4));
            place = self.name_components(place, count, false);
        }
        self.name_components(place, part.components(), walk.repeats)
    }

    fn name_components(&mut self, place: Place, count: u32, may_repeat: bool) -> Place {
        let length = place.ty.facts().scalars;
        let kind = self.draw_swizzle(length, count, may_repeat);
        place.step(kind)
    }

    /// `count` of `length` components.
    pub fn draw_swizzle(&mut self, length: u32, count: u32, may_repeat: bool) -> StepKind {
        let mut left: Vec<u8> = (0..length as u8).collect();
        let repeats = count > length || (may_repeat && self.dice.chance(30));
        let mut next = || {
            let at = self.dice.below(left.len() as u32) as usize;
            if repeats { left[at] } else { left.swap_remove(at) }
        };
        let parts = (0..count).map(|_| next()).collect();
        StepKind::Named(parts, self.dice.chance(20))
    }
}

impl Usage {
    fn suits(self, view: &View) -> bool {
        match self {
            Usage::Read => !matches!(view.rights, Rights::Tally(_)),
            Usage::Write => view.rights == Rights::Own,
            Usage::Argument => view.rights == Rights::Own && view.has_lvalues(),
            Usage::Receiver => view.has_lvalues(),
            Usage::Address => view.has_lvalues() || view.kind() == Some(HandleKind::Pointer),
            Usage::Atomic => view.kind() != Some(HandleKind::Address),
        }
    }
}
