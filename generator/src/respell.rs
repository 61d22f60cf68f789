//! Other ways to declare the same things: a prototype first, a method's body outside its struct, a specialisation.

use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::syntax::ast::{
    Function, Item, Modifier, Name, Segment, Struct, TemplateArgument, TemplateParameter,
};
use hlslsmith_hlsl::syntax::build;

use crate::module::in_namespace;
use crate::state::Generator;
use crate::types::type_parameter;

impl Generator {
    pub fn respell_declarations(&mut self) {
        // A line that is marked for a planted error must not be doubled.
        if self.is_to_have_error() {
            return;
        }
        let (mut functions, mut late) = (Vec::new(), Vec::new());
        for item in std::mem::take(&mut self.module.functions) {
            match item {
                Item::Function(mut function) if can_split(&function) && self.wants(Feature::Prototype, 50) => {
                    functions.push(self.split_off_prototype(&mut function).into());
                    if self.dice.chance(50) { &mut late } else { &mut functions }.push(Item::Function(function));
                }
                Item::Function(mut entry)
                    if entry.name.as_name() == Some("main") && self.wants(Feature::EntryPrototype, 50) =>
                {
                    let prototype = Function { attributes: Vec::new(), ..self.split_off_prototype(&mut entry) };
                    let parameters = entry.parameters.clone();
                    functions.extend([Function { parameters, ..prototype }.into(), Item::Function(entry)]);
                }
                other => functions.push(other),
            }
        }
        self.module.functions = functions.into_iter().chain(late).collect();
        let mut records = std::mem::take(&mut self.module.records);
        for (record, _) in records.iter_mut().filter(|(record, _)| record.template.is_none()) {
            let definitions = self.split_off_methods(record);
            self.module.definitions.push((record.name.text.to_string(), definitions));
        }
        for (number, (record, is_in_namespace)) in records.iter_mut().enumerate() {
            if record.template.is_some() && self.wants(Feature::Specialization, 70) {
                let primary = split_off_primary(record).into();
                self.module.declare(number, if *is_in_namespace { in_namespace(primary) } else { primary });
            }
        }
        self.module.records = records;
    }

    /// Leaves the definition in `function`.
    fn split_off_prototype(&mut self, function: &mut Function) -> Function {
        let body = function.body.take();
        let mut prototype = function.clone();
        function.body = body;
        function.parameters.iter_mut().for_each(|parameter| parameter.initializer = None);
        if self.dice.chance(40) {
            prototype.parameters.iter_mut().for_each(|parameter| parameter.name = Name::default());
        }
        prototype
    }

    fn split_off_methods(&mut self, record: &mut Struct) -> Vec<Item> {
        let mut definitions = Vec::new();
        for member in record.members.iter_mut().flatten() {
            if let Item::Function(method) = member
                && can_split(method)
                && self.wants(Feature::OutOfLine, 50)
            {
                let prototype = self.split_off_prototype(method);
                let mut definition = std::mem::replace(&mut **method, prototype);
                definition.name.segments.insert(0, Segment { name: record.name.clone(), arguments: None });
                definition.modifiers.retain(|&modifier| modifier != Modifier::Static);
                definitions.push(definition.into());
            }
        }
        definitions
    }
}

/// Makes a template the specialisation of one with a further parameter, and gives the declaration of that.
fn split_off_primary(record: &mut Struct) -> Struct {
    let mut parameters = record.template.clone().unwrap_or_default();
    let argument = |parameter: &TemplateParameter| match parameter.ty {
        Some(_) => TemplateArgument::Value(build::name(parameter.name.text.as_str())),
        None => TemplateArgument::Type(build::ty(&parameter.name.text)),
    };
    let zero = TemplateArgument::Value(build::int(0));
    record.specialization = Some(parameters.iter().map(argument).chain([zero.clone()]).collect());
    parameters.push(TemplateParameter { ty: Some(build::ty("int")), default: Some(zero), ..type_parameter("Kind") });
    Struct { template: Some(parameters), is_class: record.is_class, name: record.name.clone(), ..Struct::default() }
}

/// Entry points and templates stay as they are.
fn can_split(function: &Function) -> bool {
    let name = function.name.last().name.text.as_str();
    function.body.is_some()
        && function.template.is_none()
        && function.attributes.is_empty()
        && !["main", "patch"].iter().any(|start| name.starts_with(start))
}
