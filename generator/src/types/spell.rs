//! How types are written.

use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::syntax::ast::{Alias, Expr, TemplateArgument, TemplateParameter, Text, TypeName, Variable};
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::types::Shape;

use super::{Num, Ty};
use crate::state::Generator;

/// `float3x2`.
pub fn numeric_name(num: Num) -> Text {
    let mut name = Text::new(num.scalar.name());
    match num.shape {
        Shape::Scalar => {}
        Shape::Vector(length) => name.push(char::from(b'0' + length)),
        Shape::Matrix(rows, columns) => name.extend([b'0' + rows, b'x', b'0' + columns].map(char::from)),
    }
    name
}

/// `typename T`.
pub fn type_parameter(name: &str) -> TemplateParameter {
    TemplateParameter { name: name.into(), ty: None, default: None, template: None }
}

impl Ty {
    /// The plainest spelling.
    pub fn name(&self) -> TypeName {
        match self {
            Ty::Num(num) => build::ty(&numeric_name(*num)),
            Ty::Enum(enumeration) => enumeration.name.clone().into(),
            Ty::Array(element, length) => build::array(element.name(), *length),
            Ty::Record(record) => record.name.clone().into(),
        }
    }

    pub fn argument(&self) -> TemplateArgument {
        TemplateArgument::Type(self.name())
    }
}

impl Generator {
    /// Whether declarations that mention `ty` can stand above the current function.
    pub fn sees(&self, ty: &Ty) -> bool {
        ty.facts().level <= self.frame.level
    }

    pub fn has_aliases(&self) -> bool {
        self.has(Feature::Alias) || self.has(Feature::Using)
    }

    /// Any spelling.
    pub fn spell(&mut self, ty: &Ty) -> TypeName {
        match ty {
            _ if self.sees(ty) && (self.wants(Feature::Alias, 6) || self.wants(Feature::Using, 6)) => {
                self.alias(ty.name(), ty.facts().level)
            }
            Ty::Array(element, length) if self.sees(ty) && self.wants(Feature::AliasTemplate, 20) => {
                let name = self.helper("Several", "array alias".into(), 0, |name| {
                    let size = TemplateParameter { ty: Some(build::ty("uint")), ..type_parameter("N") };
                    let ty = TypeName { dimensions: vec![Some(build::name("N"))], ..build::ty("T") };
                    Alias { template: Some(vec![type_parameter("T"), size]), name: name.into(), ty, ..Alias::default() }
                        .into()
                });
                build::template(&name, vec![element.argument(), number(*length)]).into()
            }
            _ if self.sees(ty) && !ty.is_array() && self.wants(Feature::AliasTemplate, 8) => {
                let name = self.helper("Same", "identity alias".into(), 0, |name| {
                    let template = Some(vec![type_parameter("T")]);
                    Alias { template, name: name.into(), ty: build::ty("T"), ..Alias::default() }.into()
                });
                build::template(&name, vec![ty.argument()]).into()
            }
            Ty::Num(num) if num.shape != Shape::Scalar && self.dice.chance(4) => self.generic_name(*num),
            _ => ty.name(),
        }
    }

    /// `vector<float, 3>`, or the same through an alias template.
    fn generic_name(&mut self, num: Num) -> TypeName {
        let scalar = Ty::Num(num.shaped(Shape::Scalar)).argument();
        match num.shape {
            Shape::Matrix(rows, columns) => {
                build::template("matrix", vec![scalar, number(rows.into()), number(columns.into())]).into()
            }
            shape if self.has(Feature::AliasTemplate) => {
                let length = shape.components();
                let name = self.helper("Vec", format!("vector alias {length}"), 0, |name| {
                    let ty = build::template("vector", vec![TemplateArgument::Type(build::ty("T")), number(length)]);
                    let template = Some(vec![type_parameter("T")]);
                    Alias { template, name: name.into(), ty: ty.into(), ..Alias::default() }.into()
                });
                build::template(&name, vec![scalar]).into()
            }
            shape => build::template("vector", vec![scalar, number(shape.components())]).into(),
        }
    }

    /// Another name for `ty`, whose declaration needs `level` structs. The case must have aliases.
    pub fn alias(&mut self, ty: TypeName, level: usize) -> TypeName {
        let is_typedef = !self.has(Feature::Using) || (self.has(Feature::Alias) && self.dice.chance(50));
        let key = format!("alias {ty}");
        build::ty(
            &self.helper("Type", key, level, |name| {
                Alias { is_typedef, name: name.into(), ty, ..Alias::default() }.into()
            }),
        )
    }

    /// Whether a function can be declared to return `ty`: an array needs an alias.
    pub fn can_return(&self, ty: &Ty) -> bool {
        !ty.is_aggregate() || (self.has(Feature::AggregateCopy) && (!ty.is_array() || self.has_aliases()))
    }

    pub fn result_name(&mut self, ty: &Ty) -> TypeName {
        if ty.is_array() { self.alias(ty.name(), ty.facts().level) } else { ty.name() }
    }

    pub fn variable(&mut self, ty: &Ty, name: &str, initializer: Option<Expr>) -> Variable {
        build::variable(self.spell(ty), name, initializer)
    }
}

fn number(value: u32) -> TemplateArgument {
    TemplateArgument::Value(build::int(value.into()))
}
