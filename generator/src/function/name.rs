//! How a finished function is declared: as an overload, a template, an operator, a static method, in a namespace.

use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::syntax::ast::{BinaryOp, Expr, ExprKind, Function, Item, Modifier};
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::types::Shape;

use super::{Callable, Form, Parameter, Plan};
use crate::module::{in_namespace, qualified};
use crate::place::Objects;
use crate::state::Generator;
use crate::types::{Ty, type_parameter};

const BINARY_OPERATORS: [BinaryOp; 5] =
    [BinaryOp::Add, BinaryOp::Subtract, BinaryOp::Multiply, BinaryOp::BitXor, BinaryOp::Less];

pub(super) fn operator_call(symbol: &str, object: Expr, mut arguments: Vec<Expr>) -> Expr {
    match BINARY_OPERATORS.into_iter().find(|op| op.symbol() == symbol) {
        Some(op) => build::binary(op, object, arguments.remove(0)),
        None if symbol == "[]" => build::index(object, arguments.remove(0)),
        None => ExprKind::Call(Box::new(object), arguments).into(),
    }
}

impl Callable {
    pub fn is_method(&self) -> bool {
        self.receiver.is_some()
    }

    fn arity(&self) -> usize {
        self.parameters.len() + usize::from(self.reads.meets(Objects::THREAD))
    }

    /// Whether exact arguments tell the two apart.
    fn differs_from(&self, other: &Callable) -> bool {
        let last = |callable: &Callable| match callable.parameters.last() {
            Some(Parameter::In(Ty::Num(num))) if !num.is_thin() => Some((num.scalar, num.shape)),
            _ => None,
        };
        self.arity() != other.arity() || last(self).zip(last(other)).is_some_and(|(mine, theirs)| mine != theirs)
    }

    fn is_sibling_of(&self, other: &Callable) -> bool {
        match (&self.receiver, &other.receiver) {
            (Some(mine), Some(theirs)) => mine.record == theirs.record,
            (mine, theirs) => mine.is_none() && theirs.is_none(),
        }
    }
}

impl Generator {
    pub(super) fn name_and_declare(&mut self, plan: &Plan, callable: &mut Callable, mut function: Function) {
        let operator = self.free_operator(callable).filter(|_| plan.is_operator);
        let is_plain = operator.is_none() && plan.owner.is_none();
        let template_argument = if is_plain { self.make_template(callable, &mut function) } else { None };
        let is_in_namespace = is_plain && plan.receiver.is_none() && self.wants(Feature::Namespace, 30);
        callable.is_exact =
            is_plain && !is_in_namespace && !plan.converts && callable.defaults == 0 && function.template.is_none();
        let name = match operator {
            Some(symbol) => format!("operator{symbol}"),
            None => self
                .overloaded_name(callable)
                .unwrap_or_else(|| self.fresh(if plan.receiver.is_some() { "op" } else { "fn" })),
        };
        let mut path = qualified(&name, is_in_namespace);
        path.last_mut().arguments = template_argument.map(|ty| vec![ty.argument()]);
        function.name = name.as_str().into();
        if let Some(owner) = &plan.owner {
            function.modifiers.push(Modifier::Static);
            path.segments.insert_many(0, owner.name.segments.clone());
        }
        callable.form = match operator {
            Some(symbol) => Form::Operator(symbol),
            None if plan.receiver.is_some() => Form::Method(path),
            None => Form::Free(path),
        };
        let item: Item = if is_in_namespace { in_namespace(function.into()) } else { function.into() };
        if plan.receiver.is_some() || plan.owner.is_some() {
            self.module.records[plan.level].0.members.get_or_insert_default().push(item);
        } else if plan.level < self.module.records.len() {
            self.module.declare(plan.level, item);
        } else {
            self.module.functions.push(item);
        }
    }

    /// Each is overloaded once in a case, so that no struct hides its base's.
    fn free_operator(&mut self, callable: &Callable) -> Option<&'static str> {
        let takes_index =
            matches!(callable.parameters.as_slice(), [Parameter::In(Ty::Num(num))] if num.shape == Shape::Scalar);
        let symbols =
            BINARY_OPERATORS.map(BinaryOp::symbol).into_iter().chain(["()"]).chain(takes_index.then_some("[]"));
        let is_free = |&symbol: &&'static str| self.callables.iter().all(|other| other.form != Form::Operator(symbol));
        self.dice.pick_from(symbols.filter(is_free))
    }

    /// Turns the type of one parameter into `U`. Gives that type, unless it is left to be deduced.
    fn make_template(&mut self, callable: &mut Callable, function: &mut Function) -> Option<Ty> {
        let is_deducible = |parameter: &Parameter| match parameter {
            Parameter::In(ty) => ty.leaf().is_some_and(|num| !num.is_thin()),
            _ => false,
        };
        // In another template, a method with template arguments would need the keyword `template`.
        let (position, ty) =
            callable.parameters.iter().enumerate().find_map(|(position, parameter)| match parameter {
                _ if callable.receiver.is_some() && !is_deducible(parameter) => None,
                Parameter::In(ty) | Parameter::InOut(ty) | Parameter::Out(ty) if !ty.is_array() => Some((position, ty)),
                _ => None,
            })?;
        let variable = &mut function.parameters[position + usize::from(callable.reads.meets(Objects::THREAD))];
        // DXC instantiates no template that returns an array.
        let can_be_generic = variable.initializer.is_none() && !callable.result.as_ref().is_some_and(Ty::is_array);
        if !can_be_generic || !self.wants(Feature::FunctionTemplate, 30) {
            return None;
        }
        variable.ty = build::ty("U");
        if callable.result.as_ref() == Some(ty) {
            function.result = build::ty("U");
        }
        function.template = Some(vec![type_parameter("U")]);
        callable.is_deduced =
            is_deducible(&callable.parameters[position]) && (callable.receiver.is_some() || self.dice.chance(50));
        (!callable.is_deduced).then(|| ty.clone())
    }

    fn overloaded_name(&mut self, callable: &Callable) -> Option<String> {
        let can_share = |first: &&std::rc::Rc<Callable>| {
            let mut namesakes = self.callables.iter().filter(|other| other.form == first.form);
            first.is_exact && first.is_sibling_of(callable) && namesakes.all(|other| other.differs_from(callable))
        };
        let name = match &self.callables.iter().find(can_share)?.form {
            Form::Free(path) | Form::Method(path) => path.last().name.text.clone(),
            Form::Operator(_) => return None,
        };
        (callable.is_exact && self.wants(Feature::Overload, 70)).then(|| name.into())
    }
}
