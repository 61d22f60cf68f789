//! New statements, made of the variables that are in scope.

use hlslsmith_hlsl::library::{ClassId, Form, Instance, Signature, signatures};
use hlslsmith_hlsl::program::Direction;
use hlslsmith_hlsl::syntax::ast::StmtKind;
use hlslsmith_hlsl::types::{Resource, Scalar, Shape, Type, Types};

use super::expressions::{COMPOUND_OPERATORS, OPERATORS};
use crate::editor::Editor;
use crate::survey::Context;

/// Those with one, two and three operands that the checker types by hand. The library's table has the others.
pub(super) const INTRINSICS: [&[&str]; 3] = [
    &[
        "abs",
        "sign",
        "all",
        "any",
        "countbits",
        "reversebits",
        "firstbithigh",
        "firstbitlow",
        "asuint",
        "asint",
        "asfloat",
        "saturate",
        "floor",
        "ceil",
        "round",
        "trunc",
        "frac",
        "sqrt",
        "rsqrt",
        "rcp",
        "isnan",
        "isinf",
        "isfinite",
        "transpose",
        "determinant",
        "length",
        "normalize",
        "f32tof16",
        "f16tof32",
        "degrees",
        "log10",
    ],
    &[
        "min", "max", "dot", "mul", "step", "pow", "fmod", "and", "or", "cross", "distance", "ldexp", "atan2",
        "asdouble",
    ],
    &["clamp", "mad", "lerp", "select", "smoothstep", "fma"],
];
pub(super) const ATOMICS: &[&str] = &[
    "InterlockedAdd",
    "InterlockedAnd",
    "InterlockedMax",
    "InterlockedMin",
    "InterlockedXor",
    "InterlockedExchange",
    "InterlockedCompareStore",
];

/// Some code, with its type.
type Typed = (String, Type);

fn types<'a>(editor: &Editor<'a>) -> Option<&'a Types> {
    editor.survey.shader.program().map(|program| &program.types)
}

/// A variable in scope, or a part of one, whose type `fits`.
pub(super) fn any_place(editor: &mut Editor, context: Context, fits: impl Fn(Type) -> bool) -> Option<Typed> {
    let scope: Vec<_> = editor.survey.in_scope(context).take(64).collect();
    for _ in 0..8 {
        let &(variable, _) = editor.pick(&scope)?;
        let Some(ty) = editor.survey.type_of(variable) else {
            if types(editor).is_none() {
                return Some((variable.name.text.to_string(), Type::Void));
            }
            continue;
        };
        let subscripts = if matches!(ty, Type::Resource(_)) { variable.ty.dimensions.len() } else { 0 };
        let mut place = Some((format!("{}{}", variable.name.text, "[0]".repeat(subscripts)), ty));
        let mut fitting = Vec::new();
        while let Some(whole) = place {
            place = part_of(editor, &whole, context).filter(|_| fitting.len() < 5);
            fitting.extend(fits(whole.1).then_some(whole));
        }
        if let Some(place) = editor.pick(fitting) {
            return Some(place);
        }
    }
    None
}

fn part_of(editor: &mut Editor, (text, ty): &Typed, context: Context) -> Option<Typed> {
    let types = types(editor)?;
    let index = |editor: &mut Editor, length: u32| {
        let is_integer = |(it, _): &(&_, _)| matches!(editor.survey.type_of(it), Some(Type::INT | Type::UINT));
        let integers: Vec<_> = editor.survey.in_scope(context).take(64).filter(is_integer).collect();
        match editor.pick(integers).filter(|_| editor.chance(40)) {
            Some((variable, _)) => format!("(uint){} % {length}", variable.name.text),
            None => editor.rng.u32(..length).to_string(),
        }
    };
    let member = |editor: &mut Editor, id| {
        let member = editor.pick(&types.structs[id].members)?;
        Some(match editor.pick(&member.bit_fields) {
            Some(field) => (format!("{text}.{}", field.name), field.ty),
            None if member.is_base => (format!("(({}){text})", member.name), member.ty),
            None => (format!("{text}.{}", member.name), member.ty),
        })
    };
    Some(match *ty {
        Type::Array(element, length) => (format!("{text}[{}]", index(editor, length)), types[element]),
        Type::Struct(id) | Type::Resource(Resource::Constant(id)) => member(editor, id)?,
        Type::Resource(Resource::Structured { element, .. }) => {
            (format!("{text}[{}]", index(editor, 2)), types[element])
        }
        Type::Resource(Resource::Image(image)) => (format!("{text}[(uint{})0]", image.dimension.rank()), image.texel()),
        Type::DevicePointer(target, _) => (format!("{text}.Get()"), types[target]),
        Type::Numeric(scalar, Shape::Matrix(rows, columns)) if editor.chance(30) => {
            (format!("{text}._m{}0_m0{}", rows - 1, columns - 1), Type::vector_or_scalar(scalar, 2))
        }
        Type::Numeric(scalar, Shape::Matrix(rows, columns)) => {
            (format!("{text}[{}]", index(editor, rows.into())), Type::Numeric(scalar, Shape::Vector(columns)))
        }
        Type::Numeric(scalar, Shape::Vector(length)) if editor.chance(50) => {
            let mut letters = ['x', 'y', 'z', 'w'][..length.into()].to_vec();
            editor.rng.shuffle(&mut letters);
            let count = editor.rng.u8(1..=length);
            (format!("{text}.{}", String::from_iter(&letters[..count.into()])), Type::vector_or_scalar(scalar, count))
        }
        Type::Numeric(scalar, Shape::Vector(length)) => {
            (format!("{text}[{}]", index(editor, length.into())), Type::scalar(scalar))
        }
        _ => return None,
    })
}

fn is_number(ty: Type) -> bool {
    ty.numeric().is_some()
}

/// A value that converts to `ty`.
fn value(editor: &mut Editor, context: Context, ty: Type) -> String {
    let name = types(editor).map_or_else(String::new, |types| types.name(ty));
    let shape = |ty: Type| ty.numeric().map(|(_, shape)| shape);
    let converts =
        |other: Type| other == ty || is_number(ty) && [shape(ty), Some(Shape::Scalar)].contains(&shape(other));
    match any_place(editor, context, converts).filter(|_| editor.chance(80)) {
        Some((text, other)) if other == ty || editor.chance(50) => text,
        Some((text, _)) => format!("({name}){text}"),
        None => format!("({name}){}", editor.rng.u32(..4)),
    }
}

pub(super) fn condition(editor: &mut Editor, context: Context) -> String {
    any_place(editor, context, |ty| matches!(ty, Type::Numeric(_, Shape::Scalar)))
        .map_or("true".into(), |(text, _)| format!("({text} != 0)"))
}

/// Makes a statement that uses `place`.
type Shaper = fn(&mut Editor, Context, &Typed) -> Option<String>;

const STATEMENTS: &[Shaper] = &[assign, update, call, call, copy, convert, atomic, library_call, library_call];

fn assign(editor: &mut Editor, context: Context, (place, ty): &Typed) -> Option<String> {
    let [first, second] = [(); 2].map(|()| value(editor, context, *ty));
    Some(match editor.rng.u32(..3) {
        0 => format!("{place} = {} ? {first} : {second};", condition(editor, context)),
        1 if is_number(*ty) => format!("{place} = {first} {} {second};", editor.one_of(OPERATORS)),
        _ => format!("{place} = {first};"),
    })
}

fn update(editor: &mut Editor, context: Context, (place, ty): &Typed) -> Option<String> {
    let (operator, operand) = (editor.one_of(&OPERATORS[..COMPOUND_OPERATORS]), value(editor, context, *ty));
    is_number(*ty)
        .then(|| if editor.chance(20) { format!("{place}++;") } else { format!("{place} {operator}= {operand};") })
}

fn call(editor: &mut Editor, context: Context, (place, ty): &Typed) -> Option<String> {
    let count = editor.one_of(&[0, 0, 1, 1, 2]);
    let others = String::from_iter((0..count).map(|_| format!(", {}", value(editor, context, *ty))));
    let call = format!("{}({place}{others})", editor.one_of(INTRINSICS[count]));
    is_number(*ty).then(|| kept(editor, context, &call))
}

/// A statement that stores a number somewhere, or else only computes it.
fn kept(editor: &mut Editor, context: Context, number: &str) -> String {
    let is_scalar = |ty| matches!(ty, Type::Numeric(_, Shape::Scalar));
    match any_place(editor, context, is_scalar).filter(|_| editor.chance(60)).zip(types(editor)) {
        Some(((place, ty), types)) => format!("{place} = ({}){number};", types.name(ty)),
        None => format!("{number};"),
    }
}

/// Into a local, and perhaps back.
fn copy(editor: &mut Editor, _: Context, (place, ty): &Typed) -> Option<String> {
    let (name, local) = (types(editor)?.name(*ty), editor.fresh("copy"));
    let (element, bounds) = name.split_at(name.find('[').unwrap_or(name.len()));
    let form = editor.one_of(&[
        "$T $L$B = $P;",
        "$T $L$B = $P; $P = $L;",
        "$T $L$B = { $P };",
        "$T $L[2]$B = { $P, $P }; $P = $L[1];",
        "static $T $L$B = $P;",
        "struct $L_ { $T m$B; }; $L_ $L = { $P }; $P = $L.m;",
    ]);
    Some(form.replace("$T", element).replace("$L", &local).replace("$B", bounds).replace("$P", place))
}

fn convert(editor: &mut Editor, context: Context, (place, ty): &Typed) -> Option<String> {
    let (source, _) = any_place(editor, context, |ty| !matches!(ty, Type::Resource(_)))?;
    Some(format!("{place} = ({}){source};", types(editor)?.name(*ty)))
}

fn atomic(editor: &mut Editor, context: Context, _: &Typed) -> Option<String> {
    let is_integer = |ty| matches!(ty, Type::Numeric(scalar, Shape::Scalar) if scalar.is_integer());
    let [(place, ty), (old, _)] = [any_place(editor, context, is_integer)?, any_place(editor, context, is_integer)?];
    Some(format!("{}({place}, {}, {old});", editor.one_of(ATOMICS), value(editor, context, ty)))
}

/// A method of a resource, or a function of a number, from the library's table.
fn library_call(editor: &mut Editor, context: Context, (place, ty): &Typed) -> Option<String> {
    let (types, stage) = (types(editor)?, editor.survey.shader.options.stage);
    let (class, element) = match *ty {
        Type::Resource(resource @ (Resource::Object { element, .. } | Resource::Structured { element, .. })) => {
            (Some(ClassId::of(resource)), types[element])
        }
        Type::Resource(resource @ Resource::Image(image)) => (Some(ClassId::of(resource)), image.texel()),
        Type::Resource(Resource::ByteAddress { .. }) => {
            let (other, ty) = any_place(editor, context, |ty| !matches!(ty, Type::Resource(_)))?;
            let load = format!("{other} = {place}.Load<{} >(16);", types.name(ty));
            return Some(editor.one_of(&[load, format!("{place}.Store(16, {other});")]));
        }
        _ => (None, *ty),
    };
    let is_callable = |it: &&Signature| {
        it.belongs_to(class) && it.stages.contains(stage) && !it.is_placed && it.name.starts_with(char::is_alphabetic)
    };
    let signature = editor.pick(signatures().iter().filter(is_callable))?;
    let (scalar, shape) = element.numeric().unwrap_or((Scalar::F32, Shape::Scalar));
    let instance = Instance { class, texel: scalar, scalar, shape };
    let (mut locals, mut arguments) = (String::new(), Vec::new());
    for parameter in signature.parameters(class) {
        if parameter.is_optional && editor.chance(50) {
            break;
        }
        let ty = parameter.form.number(&instance).map_or(element, |(scalar, shape)| Type::Numeric(scalar, shape));
        arguments.push(match parameter.form {
            Form::Object(wanted) => {
                let is_wanted = |ty| matches!(ty, Type::Resource(resource) if ClassId::of(resource) == wanted);
                any_place(editor, context, is_wanted)?.0
            }
            _ if parameter.is_constant || parameter.limit.is_some() => format!("({})1", types.name(ty)),
            _ if parameter.direction == Direction::In => value(editor, context, ty),
            _ => {
                let local = format!("{}_{}", editor.fresh("result"), arguments.len());
                locals += &format!("{} {local} = 0; ", types.name(ty));
                local
            }
        });
    }
    editor.require_model(signature.since.max(6));
    let object = class.map_or_else(String::new, |_| format!("{place}."));
    let call = format!("{object}{}({})", signature.name, arguments.join(", "));
    Some(locals + &if signature.result == Form::Void { call + ";" } else { kept(editor, context, &call) })
}

pub(super) fn insert(editor: &mut Editor) -> Option<()> {
    types(editor)?;
    let &(stmt, context) = editor.pick(&editor.survey.stmts)?;
    let (place, shaper) = (any_place(editor, context, |_| true)?, editor.one_of(STATEMENTS));
    let (new, test) = (shaper(editor, context, &place)?, condition(editor, context));
    let text = match editor.rng.u32(..10) {
        0 => format!("if ({test}) {{ {new} }}"),
        1 => format!("for (int {0} = 0; {0} < 2; {0}++) {{ if ({test}) continue; {new} }}", editor.fresh("trip")),
        2 => format!("switch ((int){test}) {{ case 0: {{ {new} }} default: break; }}"),
        _ => format!("{{ {new} }}"),
    };
    editor.insert_before(stmt, &text);
    Some(())
}

pub(super) fn delete(editor: &mut Editor) -> Option<()> {
    let is_needed = |kind: &StmtKind| matches!(kind, StmtKind::Item(_) | StmtKind::Return(_));
    let (stmt, _) = editor.pick(editor.survey.stmts.iter().filter(|(stmt, _)| !is_needed(&stmt.kind)))?;
    editor.replace_stmt(stmt, "");
    Some(())
}
