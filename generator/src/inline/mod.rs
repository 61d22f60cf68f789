//! Inline SPIR-V: bodiless functions that stand for instructions, declared as they are needed.

mod arithmetic;
mod atomic;
mod implied;
mod pointer;
mod spelled;

use hlslsmith_hlsl::syntax::ast::{Attribute, Expr, Function, TemplateArgument, TypeName, Variable};
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::types::Space;
use spirv::{Capability, GlslStd450Op, Op};

use crate::state::Generator;
use crate::types::type_parameter;

/// The signature of a function that stands for an instruction.
struct Signature {
    op: Op,
    /// For `OpExtInst`.
    extended: Option<GlslStd450Op>,
    /// What its name starts with.
    prefix: &'static str,
    /// The names of its template's type parameters.
    generics: Vec<&'static str>,
    result: TypeName,
    parameters: Vec<Variable>,
    /// Capabilities and extensions.
    needs: Vec<Attribute>,
    /// How many structs its types need.
    level: usize,
}

impl Signature {
    fn new(op: Op, prefix: &'static str, result: TypeName, parameters: Vec<Variable>, level: usize) -> Signature {
        Signature { op, extended: None, prefix, generics: Vec::new(), result, parameters, needs: Vec::new(), level }
    }
}

fn parameter(ty: TypeName, name: &str) -> Variable {
    build::variable(ty, name, None)
}

fn with_attribute(attribute: &str, variable: Variable) -> Variable {
    Variable { attributes: vec![build::attribute(attribute, Vec::new())], ..variable }
}

fn number(value: u32) -> Expr {
    build::int(value.into())
}

fn capability(capability: Capability) -> Attribute {
    build::attribute("vk::ext_capability", vec![number(capability as u32)])
}

pub fn storage_class(space: Space) -> Attribute {
    build::attribute("vk::ext_storage_class", vec![number(space.storage_class() as u32)])
}

fn extension(name: &str) -> Attribute {
    build::attribute("vk::ext_extension", vec![build::string(name)])
}

/// `vk::Literal<vk::integral_constant<uint, value>>`.
fn literal_operand(value: Expr) -> TemplateArgument {
    let constant = build::template(
        "vk::integral_constant",
        vec![TemplateArgument::Type(build::ty("uint")), TemplateArgument::Value(value)],
    );
    TemplateArgument::Type(build::template("vk::Literal", vec![TemplateArgument::Type(constant.into())]).into())
}

fn opaque_type(op: Op, operands: impl IntoIterator<Item = TemplateArgument>) -> TypeName {
    let opcode = TemplateArgument::Value(number(op as u32));
    build::template("vk::SpirvOpaqueType", [opcode].into_iter().chain(operands).collect()).into()
}

impl Generator {
    /// A call of the instruction, with its first template argument if that cannot be deduced.
    fn instruction_call(&mut self, signature: Signature, explicit: Option<TypeName>, arguments: Vec<Expr>) -> Expr {
        let Signature { op, extended, prefix, generics, result, parameters, mut needs, level } = signature;
        let mut key = format!("{op:?} {extended:?} {result} {}", needs.len());
        for parameter in &parameters {
            key += &format!(", {} {}", parameter.attributes.len(), parameter.ty);
        }
        let name = self.helper(prefix, key, level, |name| {
            let which =
                extended.map_or(vec![number(op as u32)], |op| vec![number(op as u32), build::string("GLSL.std.450")]);
            needs.push(build::attribute("vk::ext_instruction", which));
            let template = (!generics.is_empty()).then(|| generics.into_iter().map(type_parameter).collect());
            Function { template, attributes: needs, result, name: name.into(), parameters, ..Function::default() }
                .into()
        });
        match explicit {
            Some(ty) => build::call(build::template(&name, vec![TemplateArgument::Type(ty)]), arguments),
            None => build::call(name.as_str(), arguments),
        }
    }
}
