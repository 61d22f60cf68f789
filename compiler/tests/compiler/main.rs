//! HLSL in, properties of the module out. Every module made here is also validated.

mod limits;
mod operations;
mod optimizer;
mod pointers;
mod support;
mod targets;
