//! Mutations that keep the meaning: a place is reached through inline SPIR-V.

use hlslsmith_hlsl::program::{Place, PlaceKind};
use hlslsmith_hlsl::syntax::ast::{Expr, ExprKind};
use hlslsmith_hlsl::types::{Scalar, Shape, Space, Type};

use super::detours::{any_assignment, any_read, has_effects, mentions, spelling};
use crate::editor::Editor;
use crate::survey::{Context, Role};

const LOAD: u32 = 61;
const STORE: u32 = 62;
const ACCESS_CHAIN: u32 = 65;
const COPY_OBJECT: u32 = 83;

/// Whether every compiler holds the place as the very type that it has in HLSL, and has a pointer to it.
fn is_addressable(place: &Place) -> bool {
    let is_word =
        matches!(place.ty, Type::Numeric(Scalar::I32 | Scalar::U32 | Scalar::F32, Shape::Scalar | Shape::Vector(2..)));
    is_word && has_pointer(place)
}

fn has_pointer(place: &Place) -> bool {
    match &place.kind {
        PlaceKind::Local(_) | PlaceKind::Global(_) => {
            matches!(place.space, Space::Function | Space::Private | Space::Workgroup)
        }
        PlaceKind::Element { .. } => true,
        PlaceKind::Member(base, _) => has_pointer(base),
        PlaceKind::Index(base, _) => matches!(base.ty, Type::Array(..)) && has_pointer(base),
        _ => false,
    }
}

/// Inline SPIR-V must name a type exactly, and the checker does not tell `half` and `min16float` from `float`.
fn has_exact_types(editor: &Editor) -> bool {
    !["half", "min1", "SpirvType", "ext_storage_class"].iter().any(|word| editor.survey.shader.code.contains(word))
}

fn instruction(opcode: u32, declaration: &str) -> String {
    format!("[[vk::ext_instruction({opcode})]] {declaration};")
}

/// A read or an assignment whose place `fits`. `pointer` gives the type of a parameter that takes the place, and the
/// argument for it.
fn redirect(
    editor: &mut Editor,
    fits: impl Fn(&Expr, &Place) -> bool,
    pointer: impl Fn(&mut Editor, Context, &Expr, &Place) -> Option<[String; 2]>,
) -> Option<()> {
    has_exact_types(editor).then_some(())?;
    if editor.chance(50) {
        let ((expr, context), place) = any_read(editor, fits)?;
        let ([parameter, argument], name) = (pointer(editor, context, expr, place)?, editor.fresh("load"));
        editor
            .declare(context, instruction(LOAD, &format!("{} {name}({parameter} place)", spelling(editor, place.ty)?)));
        editor.replace_expr(expr, &format!("{name}({argument})"));
    } else {
        let it = any_assignment(editor, |it| fits(it.target, it.place))?;
        let ([parameter, argument], name) = (pointer(editor, it.context, it.target, it.place)?, editor.fresh("store"));
        let ty = spelling(editor, it.place.ty)?;
        editor.declare(it.context, instruction(STORE, &format!("void {name}({parameter} place, {ty} value)")));
        editor.replace_stmt(it.stmt, &format!("{name}({argument}, ({ty})({}));", it.value));
    }
    Some(())
}

pub(super) fn through_pointer(editor: &mut Editor) -> Option<()> {
    redirect(
        editor,
        |_, place| is_addressable(place),
        |editor, _, expr, place| {
            Some([format!("[[vk::ext_reference]] {}", spelling(editor, place.ty)?), expr.to_string()])
        },
    )
}

/// The last step to the place is an `OpAccessChain` of the shader's own.
pub(super) fn through_chain(editor: &mut Editor) -> Option<()> {
    let fits = |expr: &Expr, place: &Place| {
        // In a buffer the struct would have a layout, and so be another type.
        place.space != Space::StorageBuffer && !has_effects(expr) && last_step(expr, place).is_some()
    };
    redirect(editor, fits, |editor, context, expr, place| {
        let (object, base, index) = last_step(expr, place)?;
        // An `inout` parameter may stand for memory of another class.
        let is_parameter =
            editor.survey.in_scope(context).any(|(it, at)| at.role == Role::Parameter && mentions(expr, it));
        (!is_parameter).then_some(())?;
        let (alias, address, chain) = (editor.fresh("Pointer"), editor.fresh("address"), editor.fresh("chain"));
        let class = format!("vk::Literal<vk::integral_constant<uint, {}> >", place.space.storage_class() as u32);
        let (whole, part) = (spelling(editor, base.ty)?, spelling(editor, place.ty)?);
        let declarations = [
            format!("template <typename T> using {alias} = vk::SpirvOpaqueType<32, {class}, T>;"),
            instruction(COPY_OBJECT, &format!("{alias}<{whole} > {address}([[vk::ext_reference]] {whole} whole)")),
            instruction(ACCESS_CHAIN, &format!("{alias}<{part}> {chain}({alias}<{whole} > base, uint index)")),
        ];
        editor.declare(context, declarations.join("\n"));
        Some([format!("{alias}<{part}>"), format!("{chain}({address}({object}), {index})")])
    })
}

/// The struct or vector that the place is a direct part of, as written and as a place, and the index into it.
fn last_step<'a>(expr: &'a Expr, place: &'a Place) -> Option<(&'a Expr, &'a Place, String)> {
    let (object, base, index) = match (&expr.kind, &place.kind) {
        (ExprKind::Member(object, _), PlaceKind::Member(base, member)) if is_addressable(place) => {
            (object, base, member.to_string())
        }
        (ExprKind::Member(object, letter), PlaceKind::Index(base, _)) if is_addressable(base) => {
            let letter = letter.as_name()?;
            (object, base, ["xyzw", "rgba"].iter().find_map(|letters| letters.find(letter))?.to_string())
        }
        (ExprKind::Index(object, index), PlaceKind::Index(base, _)) if is_addressable(base) => {
            (object, base, format!("(uint)({index})"))
        }
        _ => return None,
    };
    // An inherited member is a step further away, and a swizzle is no place of its own.
    let is_direct =
        base.span == object.span && !matches!(&base.kind, PlaceKind::Member(whole, _) if whole.span == base.span);
    is_direct.then_some((object, base, index))
}
