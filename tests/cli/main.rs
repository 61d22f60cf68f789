//! The command line, as a user sees it: a module per subcommand.

mod basics;
mod check;
mod compile;
mod fuzz;
mod hostile;
mod inputs;
mod library;
mod real;
mod reduce;
mod report;
mod support;
mod workers;
