//! The built-in HLSL-to-SPIR-V compiler.
