//! Inlining, callees first: of a function with one call, and of small ones.
//!
//! A copy keeps the callee's variables: no function is recursive, so two copies are never in progress at once.

use hlslsmith_hlsl::types::Scalar;
use rustc_hash::FxHashMap;

use crate::ir::{
    Access, Block, Case, FunctionId, Instruction, Module, Operand, Statement, Ty, TyId, Value, VariableId,
    each_instruction,
};

/// Statements that inlining may copy in all. Without a bound, calls that double at each level would never end.
const GROWTH: usize = 200_000;
/// Well below SPIR-V's limit on the nesting of control flow.
const DEPTH: usize = 500;

/// A function that is to be inlined.
#[derive(Clone, Copy)]
struct Candidate {
    /// Statements that a copy adds to the module; `None` for a body that is moved to its only call.
    growth: Option<usize>,
    depth: usize,
    /// Whether it has a `Return` other than its last statement.
    returns_early: bool,
}

impl Candidate {
    fn of(body: &Block, calls: usize, small: usize) -> Option<Candidate> {
        let mut survey = Survey::default();
        survey.add(body, 1);
        let growth = (calls > 1).then_some(survey.size);
        let returns_early = survey.returns > usize::from(body.last().is_some_and(is_return));
        // The step of a loop may call a function that ends the thread, but may not end it itself.
        let is_fit = !survey.stops && growth.is_none_or(|growth| growth <= small);
        is_fit.then_some(Candidate { growth, depth: survey.depth, returns_early })
    }
}

/// Of the statements of a body, at any depth.
#[derive(Default)]
struct Survey {
    size: usize,
    depth: usize,
    returns: usize,
    stops: bool,
}

impl Survey {
    fn add(&mut self, block: &[Statement], depth: usize) {
        (self.size, self.depth) = (self.size + block.len(), self.depth.max(depth));
        for statement in block {
            match statement {
                Statement::Instruction(_) => {}
                Statement::Return(_) => self.returns += 1,
                Statement::Stop(_) => self.stops = true,
                _ => statement.blocks().for_each(|inner| self.add(inner, depth + 1)),
            }
        }
    }
}

struct Inliner<'a> {
    module: &'a mut Module,
    chosen: FxHashMap<FunctionId, Candidate>,
    growth_left: usize,
    /// What the function being rewritten has taken over from its callees.
    adopted: Vec<VariableId>,
    /// By value: what stands for it in the latest copy of its function.
    renamed: Vec<Option<Value>>,
}

pub(super) fn run(module: &mut Module, small: usize) {
    let mut calls: FxHashMap<FunctionId, usize> = FxHashMap::default();
    for &function in &module.order {
        each_instruction(&module.functions[function].body, &mut |instruction| {
            instruction.callee().into_iter().for_each(|callee| *calls.entry(callee).or_default() += 1);
        });
    }
    let mut inliner =
        Inliner { module, chosen: FxHashMap::default(), growth_left: GROWTH, adopted: Vec::new(), renamed: Vec::new() };
    for id in inliner.module.order.clone() {
        let mut body = std::mem::take(&mut inliner.module.functions[id].body);
        inliner.expand_calls(&mut body, 0);
        inliner.chosen.extend(calls.get(&id).and_then(|&calls| Some((id, Candidate::of(&body, calls, small)?))));
        let function = &mut inliner.module.functions[id];
        function.body = body;
        function.owned.append(&mut inliner.adopted);
        function.owned.sort();
        function.owned.dedup();
    }
}

fn is_return(statement: &Statement) -> bool {
    matches!(statement, Statement::Return(_))
}

impl Inliner<'_> {
    fn expand_calls(&mut self, block: &mut Block, depth: usize) {
        if !block.iter().any(|statement| matches!(statement, Statement::Instruction(it) if it.callee().is_some())) {
            return block
                .iter_mut()
                .flat_map(Statement::blocks_mut)
                .for_each(|inner| self.expand_calls(inner, depth + 1));
        }
        for mut statement in std::mem::replace(block, Block::with_capacity(2 * block.len())) {
            if let Statement::Instruction(call) = &statement
                && let Some(callee) = call.callee()
                && let Some(&Candidate { growth, depth: inner, .. }) = self.chosen.get(&callee)
                && let Some(growth_left) = self.growth_left.checked_sub(growth.unwrap_or(0))
                && depth + inner < DEPTH
            {
                self.growth_left = growth_left;
                let body = self.body_for(call, callee, growth.is_some());
                self.expand(call, callee, body, block);
            } else {
                statement.blocks_mut().for_each(|inner| self.expand_calls(inner, depth + 1));
                block.push(statement);
            }
        }
    }

    /// The callee's body with the arguments of `call` for its parameters. Unless it `is_copied`, the callee loses it.
    fn body_for(&mut self, call: &Instruction, callee: FunctionId, is_copied: bool) -> Block {
        self.renamed.resize(self.module.values.count(), None);
        let callee = &mut self.module.functions[callee];
        let arguments = call.operands.iter().filter_map(|operand| match *operand {
            Operand::Value(value) => Some(value),
            _ => None,
        });
        callee
            .parameters
            .iter()
            .zip(arguments)
            .for_each(|(parameter, value)| self.renamed[parameter.index()] = Some(value));
        let mut body = if is_copied { callee.body.clone() } else { std::mem::take(&mut callee.body) };
        self.rename(&mut body, is_copied);
        body
    }

    fn expand(&mut self, call: &Instruction, id: FunctionId, mut body: Block, block: &mut Block) {
        let callee = &self.module.functions[id];
        let ty = callee.result;
        self.adopted.extend(&callee.owned);

        let mut exit = Exit { result: (self.module.types[ty] != Ty::Void).then(|| self.local(ty)), flag: None };
        if let Some(Statement::Return(value)) = body.pop_if(|last| is_return(last)) {
            body.extend(exit.keep(value));
        }
        if self.chosen[&id].returns_early {
            self.replace_returns(&mut body, &mut exit, false);
            let (unset, selector) = (self.module.scalar(Scalar::Bool, 0), self.module.uint(0));
            block.extend(exit.flag.map(|flag| Statement::Instruction(Instruction::store(flag, unset))));
            // A switch of one case is a block that `Break` can leave.
            block
                .push(Statement::Switch { selector, cases: vec![Case { values: Vec::new(), is_default: true, body }] });
        } else {
            block.append(&mut body);
        }
        block.extend(
            call.result.zip(exit.result).map(|(value, from)| Statement::Instruction(Instruction::load(value, from))),
        );
    }

    fn local(&mut self, ty: TyId) -> Access {
        let variable = self.module.new_local("", ty);
        self.adopted.push(variable);
        self.module.whole(variable)
    }

    /// If the block `is_copied`, each result in it gets a value of its own.
    fn rename(&mut self, block: &mut Block, is_copied: bool) {
        for statement in block {
            statement.blocks_mut().for_each(|inner| self.rename(inner, is_copied));
            statement.each_use(|value| *value = self.renamed[value.index()].unwrap_or(*value));
            if let (true, Statement::Instruction(Instruction { result: Some(result), .. })) = (is_copied, statement) {
                let fresh = self.module.values.fresh(self.module.values.ty(*result));
                self.renamed[std::mem::replace(result, fresh).index()] = Some(fresh);
            }
        }
    }

    /// Turns each `Return` into a `Break`. One that `is_nested` in a loop or a switch sets the flag, which is tested
    /// after each of those on its way out.
    fn replace_returns(&mut self, block: &mut Block, exit: &mut Exit, is_nested: bool) -> bool {
        let mut found = false;
        for mut statement in std::mem::take(block) {
            if let Statement::Return(value) = statement {
                block.extend(exit.keep(value));
                if is_nested {
                    let set = self.module.scalar(Scalar::Bool, 1);
                    block.push(Statement::Instruction(Instruction::store(self.flag(exit), set)));
                }
                block.push(Statement::Break);
                return true;
            }
            let catches = matches!(statement, Statement::Loop { .. } | Statement::Switch { .. });
            let inside = statement
                .blocks_mut()
                .filter_map(|inner| self.replace_returns(inner, exit, is_nested || catches).then_some(()));
            let returns = inside.count() > 0;
            found |= returns;
            block.push(statement);
            if returns && catches {
                let flag = self.flag(exit);
                let condition = self.module.values.fresh(flag.ty);
                block.push(Statement::Instruction(Instruction::load(condition, flag)));
                block.push(Statement::If { condition, then: vec![Statement::Break], otherwise: Block::new() });
            }
        }
        found
    }

    fn flag(&mut self, exit: &mut Exit) -> Access {
        let ty = self.module.types.intern(Ty::Scalar(Scalar::Bool));
        exit.flag.get_or_insert_with(|| self.local(ty)).clone()
    }
}

/// The variables through which an inlined body returns.
struct Exit {
    result: Option<Access>,
    flag: Option<Access>,
}

impl Exit {
    fn keep(&self, value: Option<Value>) -> Option<Statement> {
        self.result.clone().zip(value).map(|(to, value)| Statement::Instruction(Instruction::store(to, value)))
    }
}
