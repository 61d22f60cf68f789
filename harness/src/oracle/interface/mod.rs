//! Holds a valid module to the interface that its source demands. It asks only for what an application or a driver
//! depends on, so nothing is asked of a variable that no code uses.

mod demands;
mod inline_stores;
mod resources;
mod stage;

use hlslsmith_hlsl::program::Program;
use hlslsmith_spirv::Binary;
use hlslsmith_spirv::interface::Variable;
use hlslsmith_spirv::words::Decoration;

use crate::model::{Evaluation, Failure, Lapse, Outcome};
use crate::target::dialect::Dialect;

/// `Err` with the first fault.
type Checked = Result<(), Box<Evaluation>>;

/// `wrong-interface`, if the module has such a fault; or `valid`, if our inputs would not fit it.
pub(crate) fn interface_fault(module: &Binary, program: &Program, dialect: &Dialect) -> Option<Evaluation> {
    let interface = module.interface().ok()?;
    // Values are compared by DXC's locations. In the core language every target is held to those.
    let follows_rule = !dialect.own_bindings || program.extended.is_none();
    let checked = resources::check(&interface, program, dialect)
        .and_then(|()| stage::check(&interface, program, dialect, follows_rule));
    let has_own_locations =
        || !follows_rule && program.unrun.is_none() && stage::check(&interface, program, dialect, true).is_err();
    let reason = "the target numbers locations in its own way";
    checked
        .err()
        .map(|fault| *fault)
        .or_else(|| has_own_locations().then(|| Evaluation::new(Outcome::Valid { reason: reason.into() }, reason)))
}

fn fault(lapse: Lapse, instruction: Option<usize>, detail: String) -> Checked {
    Err(Box::new(Evaluation { instruction, ..Evaluation::failed(Failure::WrongInterface(lapse), detail) }))
}

/// A variable of the module, under its name in the source.
#[derive(Clone, Copy)]
struct Named<'a> {
    variable: Variable<'a>,
    name: &'a str,
}

impl Named<'_> {
    fn wrong(self, what: &'static str, found: impl std::fmt::Display, wanted: impl std::fmt::Display) -> Checked {
        fault(
            Lapse::Wrong(what),
            Some(self.variable.index()),
            format!("`{}` has {what} {found}, not {wanted}", self.name),
        )
    }

    fn missing(self, what: &'static str) -> Checked {
        fault(Lapse::Missing(what), Some(self.variable.index()), format!("`{}` lacks {what}", self.name))
    }

    /// The decoration, which is called `what`, must have this operand.
    fn has_number(self, decoration: Decoration, what: &'static str, wanted: u32) -> Checked {
        match self.variable.decoration(decoration) {
            None => self.missing(what),
            Some(found) if found != wanted => self.wrong(what, found, wanted),
            Some(_) => Ok(()),
        }
    }

    /// The decoration must be there if and only if it `is_wanted`.
    fn has_if(self, decoration: Decoration, what: &'static str, is_wanted: bool) -> Checked {
        match (self.variable.decoration(decoration).is_some(), is_wanted) {
            (false, true) => self.missing(what),
            (true, false) => {
                let detail = format!("`{}` has {what}, which the source does not ask for", self.name);
                fault(Lapse::Wrong(what), Some(self.variable.index()), detail)
            }
            _ => Ok(()),
        }
    }

    /// Every way to compute what is stored in it must be precise.
    fn is_fed_precisely(self) -> Checked {
        self.variable.contractible_source().map_or(Ok(()), |at| {
            let detail = format!(
                "a precise value that is stored in `{}` comes from an operation without NoContraction",
                self.name
            );
            fault(Lapse::Missing("NoContraction"), Some(at), detail)
        })
    }
}

/// Several things in the source may share a place in the interface. The module need only fit one of them.
fn fits_any<T>(candidates: impl IntoIterator<Item = T>, check: impl Fn(T) -> Checked) -> Checked {
    let mut results = candidates.into_iter().map(check);
    let first = results.next().unwrap_or(Ok(()));
    first.or_else(|fault| results.find(Result::is_ok).unwrap_or(Err(fault)))
}
