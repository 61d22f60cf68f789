// DXC 1.9.2607: invalid
// A rasterizer-ordered view in a compute shader brings an execution mode of pixel shaders.
// Signature: Execution mode can only be used with the Fragment execution model.: OpExecutionMode
// Priority: 2
// Confirmed: spirv-val
// hlslsmith: stage library
RasterizerOrderedBuffer<uint> ordered;
[shader("compute")]
[numthreads(1, 1, 1)]
void main() { ordered[1]; }
