//! Structs and classes: their members, bases, bit-fields and template parameters.

use std::rc::Rc;

use hlslsmith_hlsl::features::{Feature, Role};
use hlslsmith_hlsl::library::ClassId;
use hlslsmith_hlsl::syntax::ast::{Item, Modifier, Path, Struct, TemplateArgument, TemplateParameter, Variable};
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::types::{Bits, Orientation, Scalar, Shape};

use super::{Contents, Facts, Field, Num, Record, Ty, type_parameter};
use crate::module::qualified;
use crate::range::Range;
use crate::state::Generator;

/// A member as it is declared.
#[derive(Clone)]
struct Member {
    ty: Ty,
    bits: Option<Bits>,
    orientation: Option<Orientation>,
    offset: Option<u32>,
}

impl Member {
    fn of(ty: Ty) -> Member {
        Member { ty, bits: None, orientation: None, offset: None }
    }
}

impl Generator {
    pub(super) fn draw_record(&mut self) {
        let (number, is_in_namespace) = (self.module.records.len(), self.wants(Feature::Namespace, 35));
        let borrowed = self.builtin_name().filter(|_| is_in_namespace);
        let name = borrowed.map_or_else(|| self.fresh("S"), String::from);
        let last = self.palette.records.last().filter(|base| base.is_open && !base.facts.has(Contents::OFFSETS));
        let base = last.cloned().filter(|base| base.facts.scalars < 16 && self.wants(Feature::Inheritance, 50));
        let mut members = self.draw_members(base.as_ref().map_or(0, |base| base.facts.scalars));
        if base.is_none() && members.iter().all(|it| it.bits.is_none()) && self.wants(Feature::ExplicitOffset, 25) {
            self.draw_offsets(&mut members);
        }
        let mut declaration = Struct {
            is_class: self.wants(Feature::Class, 40),
            name: name.as_str().into(),
            base: base.as_ref().map(|base| base.name.clone().into()),
            ..Struct::default()
        };
        let mut variables: Vec<Variable> =
            members.iter().enumerate().map(|(at, member)| self.member_variable(member, number, at)).collect();
        let mut path = qualified(&name, is_in_namespace);
        let full_name = path.to_string();
        let generic = members.iter().position(|member| member.bits.is_none() && member.orientation.is_none());
        let mut twin = None;
        if let Some(at) = generic.filter(|_| self.wants(Feature::StructTemplate, 35)) {
            declaration.template = Some(parameterize(&mut variables[at], &members[at].ty));
            twin = self.draw_twin(&members, at).map(|members| (instance(&path, &members[at].ty), members));
            path = instance(&path, &members[at].ty);
        } else if is_in_namespace && borrowed.is_none() && self.wants(Feature::Using, 40) {
            self.module.declare(number + 1, Item::Using(path));
            path = name.as_str().into();
        }
        let (is_template, is_open) = (declaration.template.is_some(), twin.is_none());
        for (name, members) in twin.into_iter().chain([(path, members)]) {
            let (fields, facts) = lay_out(number, base.as_deref(), &members);
            let (full_name, base) = (full_name.clone(), base.clone());
            let record = Record { number, name, full_name, is_template, is_open, base, fields, facts };
            self.palette.records.push(Rc::new(record));
        }
        declaration.members = Some(variables.into_iter().map(Item::from).collect());
        self.module.records.push((declaration, is_in_namespace));
    }

    /// Now and then, the name of a built-in class that the case has no other use for.
    fn builtin_name(&mut self) -> Option<&'static str> {
        let is_free = |class: &ClassId| {
            !self.has(class.feature)
                && Role::Extended.features().contains(class.feature)
                && class.name.starts_with(char::is_uppercase)
                && self.module.records.iter().all(|(record, _)| record.name.text != class.name)
        };
        let free: Vec<ClassId> = ClassId::all().filter(|_| self.has(Feature::BuiltinName)).filter(is_free).collect();
        self.dice.pick_from(free.into_iter()).filter(|_| self.wants(Feature::BuiltinName, 70)).map(|class| class.name)
    }

    fn draw_members(&mut self, inherited: u32) -> Vec<Member> {
        let (mut members, mut scalars) = (Vec::<Member>::new(), inherited);
        let record_percent = if self.has(Feature::NestedStruct) { 40 } else { 0 };
        for _ in 0..self.dice.between(2, 4) {
            let room = self.most_scalars().saturating_sub(scalars);
            let drawn = self.node(|g| {
                if members.iter().all(|member| member.bits.is_none()) && g.wants(Feature::BitField, 20) {
                    return g.draw_bit_fields();
                }
                let ty = g.draw_type(record_percent, |_, ty| ty.facts().scalars <= room);
                vec![g.draw_orientation(ty.unwrap_or(Num::uint().into()))]
            });
            scalars += drawn.iter().map(|member| member.ty.facts().scalars).sum::<u32>();
            members.extend(drawn);
        }
        members
    }

    fn draw_orientation(&mut self, ty: Ty) -> Member {
        let orientation = match ty.innermost().num().filter(|num| num.is_matrix()) {
            Some(num) if !num.scalar.is_float() => {
                let percent = if self.has(Feature::ColumnIntMatrix) { 40 } else { 90 };
                self.wants(Feature::Orientation, percent).then_some(Orientation::RowMajor)
            }
            Some(_) if self.wants(Feature::Orientation, 60) => {
                Some(self.dice.pick(&[Orientation::RowMajor, Orientation::RowMajor, Orientation::ColumnMajor]))
            }
            _ => None,
        };
        Member { orientation, ..Member::of(ty) }
    }

    /// One word of bit-fields. Where they may have to be initialised one by one, they leave no bit undefined.
    fn draw_bit_fields(&mut self) -> Vec<Member> {
        let scalar = self.draw_scalar(Shape::Scalar, Scalar::is_integer).unwrap_or(Scalar::U32);
        let fills_word = !self.has_all(&[Feature::InitializerList, Feature::AggregateCopy]) || self.dice.chance(50);
        let (count, mut offset) = (self.dice.between(2, 3), 0);
        let mut field = |left: u32| {
            let room = scalar.bits() - offset - 2 * left;
            let width = if left == 0 && fills_word { room } else { self.dice.between(2, room.min(13)) };
            let range = if scalar.is_signed() { Range::signed(width) } else { Range::unsigned(width) };
            let bits = Some(Bits { offset: offset as u8, width: width as u8 });
            offset += width;
            Member { bits, ..Member::of(Num { scalar, shape: Shape::Scalar, range }.into()) }
        };
        (0..count).rev().map(&mut field).collect()
    }

    /// Offsets that every layout rule accepts, with gaps.
    fn draw_offsets(&mut self, members: &mut [Member]) {
        let mut end = 0;
        for member in members {
            let (offset, next) = self.draw_offset(&member.ty, end);
            (member.offset, end) = (Some(offset), next);
        }
    }

    /// An offset for a `ty` at or after `start`, and the start of the row after it.
    pub fn draw_offset(&mut self, ty: &Ty, start: u32) -> (u32, u32) {
        let facts = ty.facts();
        let row = (start + 16 * self.dice.below(2)).next_multiple_of(4 * facts.alignment.max(4));
        let is_word = facts.alignment == 4 && ty.leaf().is_some_and(|num| num.shape == Shape::Scalar);
        (row + if is_word { 4 * self.dice.below(4) } else { 0 }, row + facts.size_bound)
    }

    fn member_variable(&mut self, member: &Member, record: usize, position: usize) -> Variable {
        self.frame.level = record;
        let spelled = if member.orientation.is_some() { member.ty.name() } else { self.spell(&member.ty) };
        // An instruction may decorate a member too, and must not say the same again.
        let may_decorate = member.bits.is_none() && !self.has(Feature::TypeId) && self.dice.chance(30);
        let decoration = may_decorate.then(|| self.memory_decoration()).flatten();
        let offset = member.offset.map(|offset| build::attribute("vk::offset", vec![build::int(offset.into())]));
        Variable {
            attributes: offset.into_iter().chain(decoration).collect(),
            modifiers: member.orientation.map(keyword).into_iter().collect(),
            bit_width: member.bits.map(|bits| build::int(bits.width.into())),
            ..build::variable(spelled, &field_name(record, position), None)
        }
    }

    /// The members of a second instance of a template, in which the one at `generic` has another type.
    fn draw_twin(&mut self, members: &[Member], generic: usize) -> Option<Vec<Member>> {
        let (first, leaf) = (&members[generic], self.draw_leaf());
        let is_new = |ty: &Ty| !ty.is_array() && ty.name() != leaf.name();
        let ty = match &first.ty {
            _ if first.offset.is_some() || self.dice.chance(50) => return None,
            Ty::Array(element, length) if is_new(element) => Ty::array(leaf, *length),
            ty if is_new(ty) => leaf,
            _ => return None,
        };
        let mut twin = members.to_vec();
        twin[generic] = Member::of(ty);
        Some(twin)
    }
}

fn keyword(orientation: Orientation) -> Modifier {
    if orientation == Orientation::RowMajor { Modifier::RowMajor } else { Modifier::ColumnMajor }
}

fn field_name(record: usize, position: usize) -> String {
    format!("{}{record}", char::from(b'a' + position as u8))
}

/// Makes the type of `variable` a `T`, or a `T[N]`, and gives the parameters.
fn parameterize(variable: &mut Variable, ty: &Ty) -> Vec<TemplateParameter> {
    variable.ty = build::ty("T");
    let mut parameters = vec![type_parameter("T")];
    if ty.is_array() {
        variable.ty.dimensions.push(Some(build::name("N")));
        parameters.push(TemplateParameter { ty: Some(build::ty("int")), ..type_parameter("N") });
    }
    parameters
}

fn instance(template: &Path, ty: &Ty) -> Path {
    let mut path = template.clone();
    path.last_mut().arguments = Some(match ty {
        Ty::Array(element, length) => vec![element.argument(), TemplateArgument::Value(build::int((*length).into()))],
        _ => vec![ty.argument()],
    });
    path
}

fn lay_out(number: usize, base: Option<&Record>, members: &[Member]) -> (Vec<Field>, Facts) {
    let inherit = |field: &Field| Field { chain: [&[0], field.chain.as_slice()].concat(), ..field.clone() };
    let mut fields: Vec<Field> = base.iter().flat_map(|base| &base.fields).map(inherit).collect();
    let empty = Facts {
        scalars: 0,
        level: 0,
        hull: Range::ZERO,
        meet: Range::ANY,
        contents: Contents::default(),
        alignment: 1,
        size_bound: 0,
    };
    let mut all = Facts { level: number + 1, ..base.map_or(empty, |base| base.facts) };
    let mut stored = u32::from(base.is_some());
    for (position, member) in members.iter().enumerate() {
        let facts = member.ty.facts();
        if member.bits.is_none_or(|bits| bits.offset == 0) {
            stored += 1;
            let row = 4 * facts.alignment.max(4);
            all.size_bound = member.offset.map_or(all.size_bound.next_multiple_of(row), |offset| offset / 16 * 16);
            all.size_bound += facts.size_bound;
        }
        let is_marked = member.orientation == Some(Orientation::RowMajor);
        let contents = if is_marked { facts.contents.without(Contents::UNMARKED_INT_MATRIX) } else { facts.contents };
        all.contents = (all.contents.with(contents, true))
            .with(Contents::BIT_FIELD, member.bits.is_some())
            .with(Contents::OFFSETS, member.offset.is_some());
        all.scalars += facts.scalars;
        all.hull = all.hull.hull(facts.hull);
        all.meet = all.meet.meet(facts.meet);
        all.alignment = all.alignment.max(facts.alignment);
        let (name, ty) = (field_name(number, position), member.ty.clone());
        fields.push(Field { name, ty, bits: member.bits, chain: vec![stored - 1], orientation: member.orientation });
    }
    all.size_bound = all.size_bound.next_multiple_of(4 * all.alignment.max(4));
    (fields, all)
}
