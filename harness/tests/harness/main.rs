//! The harness through its public interface: a module per topic.
