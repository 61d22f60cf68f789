//! The command line, as a user sees it: a module per subcommand.

mod basics;
mod support;
