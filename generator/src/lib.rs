//! The shader generator: any bytes to a fully defined case.

mod config;

use arbitrary::Unstructured;
pub use config::{Config, DrawnFlags, Weights};

/// How many random bytes a campaign should give [`generate`]. Further bytes are ignored.
pub const INPUT_BYTES: usize = 1024;

/// The text of a case, header included.
pub fn generate(bytes: &mut Unstructured, _config: &Config) -> String {
    let value: u32 = bytes.arbitrary().unwrap_or(0);
    format!(
        "[[vk::binding(0)]] RWStructuredBuffer<uint> result;\n\n[numthreads(1, 1, 1)]\nvoid main() {{\n  result[0] = {value}u;\n}}\n"
    )
}
