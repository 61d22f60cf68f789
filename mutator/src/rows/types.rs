//! Changes the types that a shader names.

use hlslsmith_hlsl::library::{ClassId, Content};
use hlslsmith_hlsl::syntax::ast::{Item, Path, TypeName};
use hlslsmith_hlsl::syntax::{build, numeric_type_name};

use crate::editor::{Editor, verbatim};
use crate::survey::Context;

pub(super) const SCALARS: &[&str] = &[
    "bool",
    "bool",
    "int",
    "uint",
    "float",
    "half",
    "double",
    "int64_t",
    "uint64_t",
    "int16_t",
    "uint16_t",
    "float16_t",
    "min16float",
    "min16int",
    "min16uint",
];
pub(super) const SHAPES: &[&str] =
    &["", "", "1", "2", "3", "4", "1x1", "1x3", "3x1", "4x1", "1x4", "2x2", "2x3", "3x2", "3x3", "4x4"];

pub(super) fn scalar(editor: &mut Editor) -> Option<()> {
    let new = editor.one_of(SCALARS);
    respell_number(editor, |_, shape| format!("{new}{shape}"))
}

pub(super) fn shape(editor: &mut Editor) -> Option<()> {
    let new = editor.one_of(SHAPES);
    respell_number(editor, |scalar, _| format!("{scalar}{new}"))
}

fn respell_number(editor: &mut Editor, respell: impl Fn(&str, &str) -> String) -> Option<()> {
    let number = |&(ty, _): &(&TypeName, Context)| ty.path.as_name().and_then(numeric_type_name).is_some();
    let (ty, _) = editor.pick(editor.survey.type_names.iter().copied().filter(number))?;
    let name = ty.path.as_name()?;
    let (scalar, shape) = name.split_at(numeric_type_name(name)?.0.len());
    retype(editor, &ty.path, &respell(scalar, shape));
    Some(())
}

/// At this one place, or wherever the shader names that type.
fn retype(editor: &mut Editor, old: &Path, new: &str) {
    let is_everywhere = editor.chance(40) && old.as_name().is_some();
    editor.require_types(new);
    editor.change_paths(|path| {
        if path.span() == old.span() || is_everywhere && path.as_name() == old.as_name() {
            *path = verbatim(new);
        }
    });
}

/// Any type that can be named in `context`, which may have to be declared first.
pub(super) fn any_type(editor: &mut Editor, context: Context) -> String {
    let (name, number) = (editor.fresh("Kind"), format!("{}{}", editor.one_of(SCALARS), editor.one_of(SHAPES)));
    editor.require_types(&number);
    let earlier = editor.survey.structs.iter().filter(|(_, declared)| declared.item < context.item);
    let known = editor.pick(earlier).map_or(number.clone(), |(record, _)| record.name.text.to_string());
    let integer = editor.one_of(&["int", "uint", "uint64_t"]);
    let declaration = match editor.rng.u32(..14) {
        0 => format!("enum {name} {{ {name}_a, {name}_b }};"),
        1 => format!("enum class {name} : {integer} {{ a, b = 3 }};"),
        2 => format!("struct {name} {{}};"),
        3 => format!("struct {name} {{ {number} first; {known} second; }};"),
        4 => format!("struct {name} {{ {integer} low : 3; {integer} high : 9; }};"),
        5 => format!("typedef {known} {name}[{}];", editor.rng.u32(1..4)),
        6 => format!("typedef {number} {name}[2];"),
        7 => return format!("vk::BufferPointer<{known} >"),
        8 | 9 => return any_resource(editor, &known),
        10 | 11 => return known,
        _ => return number,
    };
    editor.declare(context, declaration);
    name
}

fn any_resource(editor: &mut Editor, element: &str) -> String {
    let class = editor.pick(ClassId::all().filter(|class| class.binding.is_some())).expect("there are resources");
    match class.content {
        Content::Data => format!("{}<{element} >", class.name),
        _ => class.name.into(),
    }
}

pub(super) fn other(editor: &mut Editor) -> Option<()> {
    let is_value = |(ty, _): &&(&TypeName, Context)| ty.path.as_name() != Some("void");
    let &(ty, context) = editor.pick(editor.survey.type_names.iter().filter(is_value))?;
    let new = any_type(editor, context);
    retype(editor, &ty.path, &new);
    Some(())
}

/// Mostly to a class that has many of the same methods.
pub(super) fn resource_kind(editor: &mut Editor) -> Option<()> {
    let class_of = |ty: &TypeName| {
        let names = ty.path.segments.iter().map(|segment| segment.name.text.as_str());
        ClassId::named(&Vec::from_iter(names).join("::").replace("RasterizerOrdered", "RW"))
    };
    let (ty, old) = editor.pick(editor.survey.type_names.iter().filter_map(|&(ty, _)| Some((ty, class_of(ty)?))))?;
    let (keeps_content, keeps_image) = (editor.chance(85), editor.chance(50));
    let is_near = |class: &ClassId| {
        class.binding.is_some()
            && (class.content == old.content || !keeps_content)
            && (class.image == old.image || !keeps_image)
    };
    let class = editor.pick(ClassId::all().filter(is_near))?;
    let name = match class.name.strip_prefix("RW") {
        Some(rest) if editor.chance(20) => format!("RasterizerOrdered{rest}"),
        _ if class.name == "ConstantBuffer" && editor.chance(50) => "TextureBuffer".into(),
        _ => class.name.into(),
    };
    editor.change_paths(|path| {
        if path.span() == ty.path.span() {
            let arguments = path.last_mut().arguments.take().filter(|_| class.content != Content::Nothing);
            *path = verbatim(&name);
            path.last_mut().arguments = arguments;
        }
    });
    Some(())
}

/// Makes any variable an array, and uses one element of it.
pub(super) fn array(editor: &mut Editor) -> Option<()> {
    let &(variable, _) = editor.pick(editor.survey.variables.iter().filter(|(it, _)| it.initializer.is_none()))?;
    let (bounds, subscripts): (&[Option<i64>], _) = match editor.rng.u32(..6) {
        0 => (&[None], "[1]"),
        1 => (&[Some(2), Some(3)], "[1][2]"),
        2 => (&[Some(1)], "[0]"),
        _ => (&[Some(2)], "[1]"),
    };
    editor
        .change_variable(variable, |it| drop(it.ty.dimensions.splice(..0, bounds.iter().map(|it| it.map(build::int)))));
    let uses =
        editor.survey.exprs.iter().map(|&(expr, _)| expr).filter(|expr| super::expressions::names(expr, variable));
    editor.replace_exprs(&Vec::from_iter(uses), |expr| format!("{expr}{subscripts}"));
    Some(())
}

/// Gives a struct another member or a base, and so another layout.
pub(super) fn member(editor: &mut Editor) -> Option<()> {
    let &(record, context) = editor.pick(&editor.survey.structs)?;
    let members = record.members.as_ref()?;
    let (ty, name) = (any_type(editor, context), editor.fresh("extra"));
    // Stage data needs a semantic on every member.
    let has_semantics = members.iter().any(|it| matches!(it, Item::Variable(it) if it.semantic.is_some()));
    let mut member = build::variable(verbatim(&ty).into(), &name, None);
    member.semantic = has_semantics.then(|| format!("{}_", name.to_uppercase()).as_str().into());
    member.ty.dimensions.extend(editor.chance(25).then(|| Some(build::int(2))));
    if record.base.is_none() && editor.chance(25) {
        let base = editor.fresh("Base");
        editor.declare(context, format!("struct {base} {{ {} }};", Item::from(member)));
        editor.change_struct(record, |record| record.base = Some(build::ty(&base)));
    } else {
        let at = editor.rng.usize(..=members.len());
        editor.change_struct(record, |it| it.members.iter_mut().for_each(|all| all.insert(at, member.clone().into())));
    }
    Some(())
}
