// Slang 2026.14.1: invalid
// A specialisation constant is narrowed by an operation that SPIR-V 1.3 lacks.
// Signature: Prior to SPIR-V N, specialization constant operation UConvert requires Kernel capability or extension SPV_AMD_gpu_shader: OpSpecConstantOp
// Priority: 2
// Confirmed: spirv-val
// hlslsmith: flags -enable-16bit-types -fspv-target-env=vulkan1.1
[[vk::constant_id(0)]] uint b = 0;
RWStructuredBuffer<int> c;
void f(uint16_t q) { c[0] = 0; }
[numthreads(1, 1, 1)]
void main() { f(b); }
