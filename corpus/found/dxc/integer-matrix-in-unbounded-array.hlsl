// DXC 1.9.2607: wrong-code
// In an unbounded array of buffers a column-major matrix of integers is read row by row, where it is refused in any other buffer.
// Signature: values differ with int-matrix, column-int-matrix, resource-array
// Priority: 1
// Confirmed: its documented layout rule
// hlslsmith: input matrices[0] = [1, 2, 3, 4]
[[vk::binding(0)]] RWStructuredBuffer<int> result;
[[vk::binding(1)]] StructuredBuffer<int2x2> matrices[];
[numthreads(1, 1, 1)]
void main() { result[0] = matrices[0][0][0][1]; }
