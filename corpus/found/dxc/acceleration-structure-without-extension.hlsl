// DXC 1.9.2607: invalid
// Where no ray-tracing extension is allowed, an acceleration structure is emitted with no capability and no error.
// Signature: capability: OpTypeAccelerationStructureKHR: it needs the capability RayTracingNV
// Priority: 3
// Confirmed: spirv-val
// hlslsmith: flags -fspv-extension=SPV_KHR_multiview
RaytracingAccelerationStructure scene;
[numthreads(1, 1, 1)]
void main() {}
