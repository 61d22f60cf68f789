// DXC 1.9.2607: invalid
// An `RWBuffer<double>` gives an image of a type that Vulkan lacks, and no error.
// Signature: image: OpTypeImage: Vulkan samples N-bit floats and N or N-bit integers
// Priority: 2
// Confirmed: spirv-val
RWBuffer<double> wide;
[numthreads(1, 1, 1)]
void main() {}
