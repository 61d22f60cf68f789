//! Changes what a declaration says beside its type, and where a variable lives.

use hlslsmith_hlsl::library::{FORMATS, SEMANTICS};
use hlslsmith_hlsl::syntax::ast::Modifier::{self, *};
use hlslsmith_hlsl::syntax::ast::{Attribute, Expr, Item, StmtKind, Variable};
use hlslsmith_hlsl::syntax::build;

use crate::editor::{Editor, verbatim};
use crate::survey::Role;

pub(super) fn qualifier(editor: &mut Editor) -> Option<()> {
    let &(variable, context) = editor.pick(&editor.survey.variables)?;
    let choices: &[Modifier] = match context.role {
        _ if variable.semantic.is_some() && editor.chance(60) => {
            &[NoInterpolation, NoPerspective, Linear, Centroid, Sample, Precise]
        }
        Role::Global => &[Static, Const, Uniform, Extern, Precise, GloballyCoherent, RowMajor, ColumnMajor],
        Role::Constant | Role::Member => &[Static, Const, Precise, RowMajor, ColumnMajor, GloballyCoherent],
        Role::Parameter => &[Out, InOut, InOut, Const, Uniform, Precise, RowMajor, GloballyCoherent],
        Role::Local => &[Static, Const, Precise, RowMajor, ColumnMajor, GloballyCoherent],
    };
    let modifier = editor.one_of(choices);
    let rivals = [&[In, Out, InOut][..], &[RowMajor, ColumnMajor]].into_iter().find(|all| all.contains(&modifier));
    editor.change_variable(variable, |it| {
        it.modifiers.retain(|other| !rivals.unwrap_or(&[modifier]).contains(other));
        it.modifiers.extend((!variable.modifiers.contains(&modifier)).then_some(modifier));
    });
    Some(())
}

/// Declarations of a variable `@` of the type `$`, each with the way to name it then. `#` is a new name.
const HOMES: &[(&str, &str)] = &[
    ("static $ @;", "@"),
    ("groupshared $ @;", "@"),
    ("$ @;", "@"),
    ("cbuffer # { $ @; }", "@"),
    ("tbuffer # { $ @; }", "@"),
    ("struct # { $ value; }; ConstantBuffer<#> @;", "@.value"),
    ("struct # { $ value; }; TextureBuffer<#> @;", "@.value"),
    ("struct # { $ value; }; [[vk::push_constant]] # @;", "@.value"),
    ("struct # { $ value; }; RWStructuredBuffer<#> @;", "@[1].value"),
    ("RWStructuredBuffer<$> @;", "@[1]"),
    ("RWStructuredBuffer<$> @[2];", "@[1][0]"),
    ("StructuredBuffer<$> @;", "@[1]"),
    ("ByteAddressBuffer @;", "@.Load<$>(16)"),
    ("RWBuffer<$> @;", "@[1]"),
    ("RWTexture2D<$> @;", "@[uint2(1, 0)]"),
    ("struct # { $ value; }; cbuffer #_ { vk::BufferPointer<#> @; }", "@.Get().value"),
    ("cbuffer # { uint64_t @; }", "vk::RawBufferLoad<$>(@)"),
];

pub(super) fn address_space(editor: &mut Editor) -> Option<()> {
    let is_movable = |(variable, context): &&(&Variable, crate::survey::Context)| {
        context.role != Role::Member && !context.is_pinned && !variable.name.text.is_empty()
    };
    let &(variable, context) = editor.pick(editor.survey.variables.iter().filter(is_movable))?;
    let uses = Vec::from_iter(editor.survey.uses(variable)?.into_iter().map(|(expr, _)| expr));
    (!uses.is_empty()).then_some(())?;
    let (name, holder, (home, access)) = (editor.fresh("moved"), editor.fresh("Home"), editor.one_of(HOMES));
    let ty = match variable.ty.dimensions.is_empty() {
        true => format!("{} ", variable.ty),
        false => {
            let alias = editor.fresh("Row");
            editor.declare(context, format!("typedef {}", bare(variable, &alias)));
            alias
        }
    };
    let spell = |text: &str| text.replace('@', &name).replace('#', &holder).replace('$', &ty);
    editor.declare(context, spell(home));
    editor.replace_exprs(&uses, |_| spell(access));
    // The old variable stays, so that its value can be stored in the new home.
    let declaration = editor.survey.stmts.iter().find(
        |(stmt, _)| matches!(&stmt.kind, StmtKind::Item(Item::Variable(it)) if it.name.span == variable.name.span),
    );
    if let Some((stmt, _)) = declaration.filter(|_| variable.initializer.is_some() && editor.chance(60)) {
        editor.replace_stmt(stmt, &format!("{stmt} {} = {};", spell(access), variable.name.text));
    }
    Some(())
}

/// The declaration of `name` with the type of `variable`, and nothing else.
pub(super) fn bare(variable: &Variable, name: &str) -> Item {
    build::variable(variable.ty.clone(), name, None).into()
}

/// Moves any variable into a struct of its own: a resource, a stage input, a constant.
pub(super) fn wrapper(editor: &mut Editor) -> Option<()> {
    let &(variable, context) = editor.pick(editor.survey.variables.iter().filter(|(_, it)| !it.is_pinned))?;
    let uses = editor.survey.exprs.iter().map(|&(expr, _)| expr);
    let uses: Vec<&Expr> = uses.filter(|expr| super::expressions::names(expr, variable)).collect();
    let is_outer = |modifier: &Modifier| {
        matches!(modifier, Static | Const | GroupShared | Uniform | Extern | In | Out | InOut | Payload)
    };
    let (outer, modifiers): (Vec<_>, Vec<_>) = variable.modifiers.iter().copied().partition(is_outer);
    let moves_attributes = variable.semantic.is_some();
    let member = Item::from(Variable {
        modifiers,
        attributes: if moves_attributes { variable.attributes.clone() } else { Vec::new() },
        semantic: variable.semantic.clone(),
        ..build::variable(variable.ty.clone(), "inner", None)
    });
    let name = editor.fresh("Wrapper");
    let (declaration, access) = match editor.rng.u32(..4) {
        0 => (format!("struct {name}_ {{ {member} }}; struct {name} : {name}_ {{}};"), "inner"),
        1 => (format!("struct {name}_ {{ {member} }}; struct {name} {{ {name}_ all[1]; }};"), "all[0].inner"),
        _ => (format!("struct {name} {{ {member} }};"), "inner"),
    };
    editor.declare(context, declaration);
    editor.replace_exprs(&uses, |expr| format!("{expr}.{access}"));
    editor.change_variable(variable, |it| {
        (it.ty, it.modifiers, it.semantic) = (build::ty(&name), outer.clone(), None);
        it.initializer = it.initializer.take().map(|value| build::list(vec![value]));
        it.attributes.retain(|_| !moves_attributes);
    });
    Some(())
}

/// Each with its arguments, in which `N` stands for a small number.
type Attributes = &'static [(&'static str, &'static str)];

const OF_GLOBALS: Attributes = &[
    ("vk::binding", "2N"),
    ("vk::binding", "N, 1N"),
    ("vk::counter_binding", "4N"),
    ("vk::combinedImageSampler", ""),
    ("vk::input_attachment_index", "N"),
    ("vk::push_constant", ""),
    ("vk::shader_record_ext", ""),
    ("vk::shader_record_nv", ""),
    ("vk::constant_id", "1N"),
    ("vk::image_format", "FORMAT"),
    ("vk::aliased_pointer", ""),
];
const OF_STAGE_DATA: Attributes = &[
    ("vk::location", "1N"),
    ("vk::index", "1"),
    ("vk::builtin", "\"PointSize\""),
    ("vk::builtin", "\"HelperInvocation\""),
    ("vk::builtin", "\"DrawIndex\""),
    ("vk::builtin", "\"DeviceIndex\""),
    ("vk::builtin", "\"BaseVertex\""),
];
const OF_MEMBERS: Attributes = &[("vk::offset", "256"), ("vk::offset", "16 * N"), ("vk::aliased_pointer", "")];
const OF_FUNCTIONS: Attributes = &[
    ("noinline", ""),
    ("earlydepthstencil", ""),
    ("vk::post_depth_coverage", ""),
    ("vk::early_and_late_tests", ""),
    ("vk::depth_unchanged", ""),
    ("vk::stencil_ref_unchanged_front", ""),
    ("WaveSize", "32"),
    ("WaveOpsIncludeHelperLanes", ""),
    ("instance", "2"),
];
const OF_LOOPS: Attributes = &[("unroll", ""), ("unroll", "2"), ("loop", ""), ("fastopt", "")];
const OF_BRANCHES: Attributes = &[("branch", ""), ("flatten", "")];
const OF_SWITCHES: Attributes = &[("branch", ""), ("flatten", ""), ("forcecase", ""), ("call", "")];

fn drawn(editor: &mut Editor, choices: Attributes) -> Attribute {
    let ((name, arguments), number) = (editor.one_of(choices), editor.rng.u32(..8).to_string());
    let format = format!("\"{}\"", FORMATS[editor.rng.usize(..FORMATS.len())].name);
    let arguments = if arguments.starts_with('"') { arguments.into() } else { arguments.replace('N', &number) };
    let argument = (!arguments.is_empty()).then(|| build::name(verbatim(&arguments.replace("FORMAT", &format))));
    build::attribute(name, argument.into_iter().collect())
}

/// Takes out the attribute of that name if there is one, and else adds it.
fn toggle(attributes: &mut Vec<Attribute>, attribute: &Attribute) {
    let count = attributes.len();
    attributes.retain(|other| other.name.text != attribute.name.text);
    if attributes.len() == count {
        // Those in double brackets come first.
        attributes.insert(if attribute.name.text.contains("::") { 0 } else { count }, attribute.clone());
    }
}

pub(super) fn attribute(editor: &mut Editor) -> Option<()> {
    match editor.rng.u32(..10) {
        0 | 1 => {
            let &(function, _) = editor.pick(&editor.survey.functions)?;
            let attribute = drawn(editor, OF_FUNCTIONS);
            editor.change_function(function, |function| toggle(&mut function.attributes, &attribute));
        }
        2 => {
            let (stmt, choices) = editor.pick(editor.survey.stmts.iter().filter_map(|&(stmt, _)| match stmt.kind {
                StmtKind::For { .. } | StmtKind::While { .. } | StmtKind::DoWhile { .. } => Some((stmt, OF_LOOPS)),
                StmtKind::If { .. } => Some((stmt, OF_BRANCHES)),
                StmtKind::Switch { .. } => Some((stmt, OF_SWITCHES)),
                _ => None,
            }))?;
            let mut changed = stmt.clone();
            changed.attributes = vec![drawn(editor, choices)];
            editor.replace_stmt(stmt, &changed.to_string());
        }
        _ => {
            let &(variable, context) =
                editor.pick(editor.survey.variables.iter().filter(|it| it.1.role != Role::Local))?;
            let attribute = match (editor.pick(&variable.attributes), context.role) {
                (Some(own), _) if editor.chance(30) => own.clone(),
                _ if variable.semantic.is_some() => drawn(editor, OF_STAGE_DATA),
                (_, Role::Global) => drawn(editor, OF_GLOBALS),
                _ => drawn(editor, OF_MEMBERS),
            };
            editor.change_variable(variable, |variable| toggle(&mut variable.attributes, &attribute));
        }
    }
    Some(())
}

pub(super) fn semantic(editor: &mut Editor) -> Option<()> {
    let &(variable, _) = editor.pick(editor.survey.variables.iter().filter(|(it, _)| it.semantic.is_some()))?;
    let semantic = &SEMANTICS[editor.rng.usize(..SEMANTICS.len())];
    let name = format!("{}{}", if editor.chance(20) { "OTHER" } else { semantic.name }, editor.one_of(&["", "", "1"]));
    let ty = editor.pick(semantic.types).filter(|_| editor.chance(60)).map(|ty| build::ty(ty));
    editor.require_model(6);
    editor.change_variable(variable, |it| {
        (it.semantic, it.ty) = (Some(name.as_str().into()), ty.clone().unwrap_or(variable.ty.clone()));
    });
    Some(())
}
