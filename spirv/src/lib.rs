//! A validator, an executor and a Vulkan runner for SPIR-V.
