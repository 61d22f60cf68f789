//! The front end, from outside.

mod check;
