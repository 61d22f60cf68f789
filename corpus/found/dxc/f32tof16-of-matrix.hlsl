// DXC 1.9.2607: crash
// `f32tof16` of a matrix.
// Signature: assertion `vector_type && "Trying to get the vector element count, but the type is not a vector"` in GetVectorComponentCount
// Priority: 3
// Confirmed: its assertion
RWStructuredBuffer<uint> result;
[numthreads(1, 1, 1)]
void main() { result[0] = f32tof16((float2x2)1)[0][0]; }
