// DXC 1.9.2607: invalid
// `-Gis` for Vulkan 1.1 brings a capability without its extension.
// Signature: capability: OpCapability: SignedZeroInfNanPreserve needs the extension SPV_KHR_float_controls
// Priority: 3
// Confirmed: spirv-val
// hlslsmith: flags -fspv-target-env=vulkan1.1 -Gis
[numthreads(1, 1, 1)]
void main() {}
