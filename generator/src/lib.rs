//! The shader generator.
