//! The harness through its public interface: a module per topic.

mod campaign;
mod stand_in;
mod offload;
mod pointer_rules;
mod layouts;
mod oracles;
mod probes;
mod support;
