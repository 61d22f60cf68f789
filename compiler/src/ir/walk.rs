//! Walks over statements and the values that they use.

use super::{Base, Block, Instruction, Operand, Statement, Value};

impl Statement {
    /// The blocks directly inside, in order.
    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = &Block> {
        let (pair, cases): (_, &[_]) = match self {
            Statement::If { then: first, otherwise: second, .. }
            | Statement::Loop { body: first, step: second, .. } => (Some([first, second]), &[]),
            Statement::Switch { cases, .. } => (None, cases),
            _ => (None, &[]),
        };
        pair.into_iter().flatten().chain(cases.iter().map(|case| &case.body))
    }

    pub fn blocks_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut Block> {
        let (pair, cases): (_, &mut [_]) = match self {
            Statement::If { then: first, otherwise: second, .. }
            | Statement::Loop { body: first, step: second, .. } => (Some([first, second]), &mut []),
            Statement::Switch { cases, .. } => (None, cases),
            _ => (None, &mut []),
        };
        pair.into_iter().flatten().chain(cases.iter_mut().map(|case| &mut case.body))
    }

    /// Visits the values that the statement itself uses, but not those of the blocks inside it.
    pub fn each_use(&mut self, mut visit: impl FnMut(&mut Value)) {
        match self {
            Statement::Instruction(instruction) => instruction.each_use(visit),
            Statement::If { condition: value, .. }
            | Statement::Switch { selector: value, .. }
            | Statement::Loop { repeat_while: Some(value), .. }
            | Statement::Return(Some(value)) => visit(value),
            _ => {}
        }
    }

    /// Whether what follows it in its block is never reached.
    pub fn is_jump(&self) -> bool {
        matches!(self, Statement::Break | Statement::Continue | Statement::Return(_) | Statement::Stop(_))
    }

    /// Whether `test` holds for it or for a statement inside it.
    pub fn contains(&self, test: &impl Fn(&Statement) -> bool) -> bool {
        test(self) || self.blocks().flatten().any(|inner| inner.contains(test))
    }
}

impl Instruction {
    fn each_use(&mut self, mut visit: impl FnMut(&mut Value)) {
        for operand in &mut self.operands {
            match operand {
                Operand::Value(value) => visit(value),
                Operand::Pointer(access) => {
                    if let Base::Address(address) = &mut access.base {
                        visit(address);
                    }
                    access.indices.iter_mut().for_each(&mut visit);
                }
                _ => {}
            }
        }
    }
}

pub fn each_instruction<'a>(block: &'a [Statement], visit: &mut impl FnMut(&'a Instruction)) {
    for statement in block {
        match statement {
            Statement::Instruction(instruction) => visit(instruction),
            _ => statement.blocks().for_each(|inner| each_instruction(inner, visit)),
        }
    }
}
