// spirv-opt 2026.4: invalid
// `simplify-instructions` makes a device pointer to an array of row-major matrices, which `spirv-val` refuses.
// Signature: layout-alignment: OpTypeArray: the stride N is not a multiple of N
// Priority: 3
// Confirmed: spirv-val
// hlslsmith: memory heap2 : Q[2]
// hlslsmith: input c = [&heap2]
typedef vk::SpirvOpaqueType<32, vk::Literal<vk::integral_constant<int, 11> >, int> S;
[[vk::ext_instruction(60)]]
S f([[vk::ext_reference]] RWTexture1D<int> p, int q, int p1);
[[vk::ext_instruction(234)]]
int g(S p2, int p3, int p4, int p5);
struct Q { float2x3 n[1]; };
RWTexture1D<int> b;
StructuredBuffer<uint64_t> c;
[numthreads(1, 1, 1)]
void main() { g(f(b, 0, 0), 1, 0, vk::RawBufferLoad<Q>(c[0]).n[0][0].y); }
