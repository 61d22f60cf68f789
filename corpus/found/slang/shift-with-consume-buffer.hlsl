// Slang 2026.14.1: crash
// `-fvk-u-shift` with a consume buffer among other resources.
// Signature: SIGSEGV in Slang::_maybeApplyHLSLToVulkanShifts < Slang::generateParameterBindings < Slang::TargetProgram::getOrCreateLayout
// Priority: 2
// Confirmed: its crash
// hlslsmith: flags -fvk-u-shift 24 2
RWTexture2D<int> b;
ConsumeStructuredBuffer<int> c;
RWStructuredBuffer<int> d;
[[vk::binding(4)]] SamplerState e;
RWStructuredBuffer<int> b2;
[numthreads(1, 1, 1)]
void main() {}
