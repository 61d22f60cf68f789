//! Functions and calls.
//!
//! `this` is a reference, and SPIR-V lets few pointers be passed. So a method is compiled once for each path to its
//! object, and takes the path's operands as values. An `out` parameter is a variable that each caller owns.

use hlslsmith_hlsl::program::{self, Argument, Direction, Place};
use hlslsmith_hlsl::types::Type;
use rspirv::spirv::Op;

use super::location::{Location, Path};
use super::variables::Home;
use super::{Frame, Lowerer};
use crate::ir::{Function, FunctionId, Operand, Statement, TyId, Value};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Instance {
    pub source: program::FunctionId,
    pub this: Option<Path>,
}

impl Lowerer<'_> {
    /// The function for an instance that takes these arguments. Its body is lowered later.
    pub(super) fn instance(&mut self, instance: Instance, arguments: &[Value]) -> FunctionId {
        if let Some(&known) = self.instances.get(&instance) {
            return known;
        }
        let source = &self.program.functions[instance.source];
        let types: Vec<TyId> = arguments.iter().map(|&argument| self.ty(argument)).collect();
        let parameters = types.into_iter().map(|ty| self.module.values.fresh(ty)).collect();
        let (name, result) = (source.name.clone(), self.plain(source.result));
        let id = self.module.functions.push(Function { name, parameters, result, owned: Vec::new(), body: Vec::new() });
        self.instances.insert(instance.clone(), id);
        self.pending.push((instance, id));
        id
    }

    pub(super) fn function(&mut self, instance: Instance, id: FunctionId) {
        let source = &self.program.functions[instance.source];
        let (inputs, outputs): (Vec<program::Parameter>, Vec<_>) =
            source.parameters.iter().partition(|parameter| parameter.direction == Direction::In);
        let mut operands = self.module.functions[id].parameters.clone();
        let arguments = operands.split_off(operands.len() - inputs.len());
        let this =
            instance.this.zip(source.this).map(|(path, (ty, _))| Location { path, operands: operands.into(), ty });
        self.frame = Frame { source: instance.source, this, owned: Vec::new(), aliases: Vec::new() };
        self.span = source.span;
        self.spend(source.locals.len());
        for (local, _) in source.locals.iter().filter(|&(local, _)| outputs.iter().all(|output| output.local != local))
        {
            self.own(Home::Local(instance.source, local));
        }
        for (parameter, argument) in inputs.iter().zip(arguments) {
            let variable = self.access(Home::Local(instance.source, parameter.local));
            self.write(variable, argument);
        }
        if instance.source == self.program.entry.function {
            self.zero_statics();
        }
        self.statements(&source.body);
        if !self.block.last().is_some_and(Statement::is_jump) {
            let result = self.module.functions[id].result;
            let value = (source.result != Type::Void).then(|| self.module.undefined(result));
            self.push(Statement::Return(value));
        }
        let function = &mut self.module.functions[id];
        function.body = std::mem::take(&mut self.block);
        function.owned = std::mem::take(&mut self.frame.owned);
    }

    pub(super) fn call(&mut self, source: program::FunctionId, this: Option<&Place>, arguments: &[Argument]) -> Value {
        let callee = &self.program.functions[source];
        let (this, mut values) = match this.map(|place| self.location(place)) {
            Some(Location { path, operands, .. }) => (Some(path), operands),
            None => (None, Default::default()),
        };
        let mut copies = Vec::new();
        for (argument, parameter) in arguments.iter().zip(&callee.parameters) {
            match argument {
                Argument::Value(expr) => values.push(self.value(expr)),
                Argument::Place(place) => copies.push((self.lvalue(place), place.ty, parameter)),
            }
        }
        // An argument may call the same function, so its parameters are filled only once all have been evaluated.
        for (lvalue, ty, parameter) in &copies {
            let variable = self.own(Home::Local(source, parameter.local));
            if parameter.direction == Direction::InOut {
                let value = self.get(lvalue);
                let value = self.convert(value, *ty, callee.locals[parameter.local].ty);
                self.write(variable, value);
            }
        }
        let function = self.instance(Instance { source, this }, &values);
        let operands = [Operand::Function(function)].into_iter().chain(values.into_iter().map(Operand::Value));
        let result = self.perform(Op::FunctionCall, Some(self.module.functions[function].result), operands);
        for (lvalue, ty, parameter) in &copies {
            let variable = self.access(Home::Local(source, parameter.local));
            let value = self.read(variable);
            let value = self.convert(value, callee.locals[parameter.local].ty, *ty);
            self.set(lvalue, value);
        }
        result
    }
}
