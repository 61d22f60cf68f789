//! The front end, from outside.

mod case;
mod check;
mod syntax;
