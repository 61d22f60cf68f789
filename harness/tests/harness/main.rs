//! The harness through its public interface: a module per topic.

mod broad_bugs;
mod campaign;
mod found;
mod interface;
mod layers;
mod layouts;
mod offload;
mod oracles;
mod pointer_rules;
mod probes;
mod stand_in;
mod steering;
mod support;
mod values;
