// DXC 1.9.2607: invalid
// A local copy of an acceleration structure is stored to, and is not legalised.
// Signature: Cannot store to OpTypeImage, OpTypeSampler, OpTypeSampledImage, or OpTypeAccelerationStructureKHR objects: OpStore
// Priority: 2
// Confirmed: spirv-val
// hlslsmith: stage pixel
RaytracingAccelerationStructure b;
[[vk::stencil_ref_less_equal_front]]
void main() {
  RaytracingAccelerationStructure v = b;
}
